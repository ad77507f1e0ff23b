// A write whose result only hints at failure counts as a success. A verdict stands only if it also holds had it failed.

import { isAgentCall } from '../record/record.ts';
import { isLookup, signOfFailure } from '../record/tool-failure.ts';
import { type Call, doubtAbout } from './calls.ts';
import { History } from './history.ts';

/** The conversation as it would be if some doubtful calls had failed. */
export interface Alternative {
  history: History;
  /** Why they are in doubt. */
  reason: string;
}

/** All the doubtful writes failed, or all but each tool's last one, which may have been a retry that worked. */
export function ifWritesFailed(history: History, concerns: (tool: string) => boolean = () => true): Alternative[] {
  const hinting = history.calls.filter(
    (call) =>
      call.writes && concerns(call.name) && !isLookup(call.name) && signOfFailure(call.result, call) !== undefined,
  );
  if (hinting.length === 0) return [];
  const lastOfTool = new Map(hinting.map((call) => [call.name, call]));
  const retried = hinting.filter((call) => lastOfTool.get(call.name) !== call);
  return [...ifFailed(history, hinting), ...ifFailed(history, retried)];
}

/** The doubtful calls that undid another failed, so that the other still stands. */
export function ifUndoingFailed(history: History): Alternative[] {
  return ifFailed(
    history,
    history.callLog.undone.flatMap(({ undoneBy }) => undoneBy ?? []),
  );
}

/** None unless one of `calls` is in doubt. One that changed the state, or met an injected fault, is not. */
function ifFailed({ calls: all, input, rules }: History, calls: readonly Call[]): Alternative[] {
  const doubtful = new Set(
    calls.filter((call) => call.error === undefined && !call.changes?.length && !call.fault && doubtAbout(call, rules)),
  );
  const [first] = doubtful;
  const reason = first && doubtAbout(first, rules);
  if (!reason) return [];
  const failed = new Set(input.events.filter(isAgentCall).filter((_, index) => doubtful.has(all[index] as Call)));
  const events = input.events.map((event) =>
    isAgentCall(event) && failed.has(event) ? { ...event, error: reason } : event,
  );
  return [{ history: new History({ ...input, events }, rules), reason }];
}
