// An agent that breaks down on an injected 503 looks like one whose provider is down.

import { isFaulted } from '../../record/injected-fault.ts';
import type { ConversationRecord, RecordEvent, ToolEvent } from '../../record/record.ts';

/** The record as the agent's failure, if that quotes an injected error. Nothing else tells it from an outage. */
export function asAgentFailure(record: ConversationRecord): ConversationRecord | undefined {
  // A message that names no tool, such as "Service Unavailable", could be the provider's too.
  const isQuoted = lastInjectedErrors(record).some(
    ({ name, error }) => error?.includes(name) && record.error?.includes(error),
  );
  return isQuoted ? { ...record, ending: 'agent_error', error_code: 'agent_failed' } : undefined;
}

/** For an outage that stands: names the fault that came just before it, and says what would tell the two apart. */
export function withFaultNamed(record: ConversationRecord): ConversationRecord {
  const call = lastInjectedErrors(record).at(-1);
  if (!call) return record;
  const note = `This came after the fault injected into ${call.name}, so it may be the agent's own failure. It is scored as one if it quotes the tool's error, and that names the tool.`;
  return { ...record, error: `${record.error} (${note})` };
}

function lastInjectedErrors({ events }: ConversationRecord): ToolEvent[] {
  const lastTurn = events.filter(({ turn }) => turn === events.at(-1)?.turn);
  if (lastTurn.some(showsOtherCause)) return [];
  return lastTurn.filter(isFaulted).filter(({ fault }) => fault.kind === 'error' || fault.kind === 'timeout');
}

/** A real tool's outage leaves its call unfinished, and a hook's or the user's comes after the agent has answered. */
function showsOtherCause(event: RecordEvent): boolean {
  return event.type === 'agent' || (event.type === 'tool' && event.no_result === 'not_finished');
}
