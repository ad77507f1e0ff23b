import type { Middleware, MiddlewareFactory } from '../../engine/middleware.ts';
import { restoreTurns } from '../../engine/restore-turns.ts';
import type { RecordEvent, ToolEvent } from '../../record/record.ts';
import { splitIntoTurns } from '../../record/turns.ts';
import { InfrastructureError } from '../../tools/infrastructure.ts';
import { digest } from '../../util/digest.ts';
import { Fault } from '../../util/fault.ts';
import { isObject, type Json } from '../../util/json.ts';
import { changeAnswers, ownCalls, type Target } from './mutation.ts';

/** The error of a conversation that was ended to keep a call from a live tool. */
export const WITHHELD = 'the faulty agent called a live tool that writes, and the call was withheld';

/** With the write withheld, the backend would fail the scenario whatever the fault. */
function needsLiveWrite({ history, observes }: Target): boolean {
  const { events } = history.input;
  const isOutside = ({ source, read_only }: ToolEvent): boolean =>
    !read_only && source !== 'fixture' && source !== 'reported';
  return observes && (hasOwnWrite(events) || events.some((event) => event.type === 'tool' && isOutside(event)));
}

/** Why a faulty agent cannot be tried on a scenario without a write reaching the outside, if it cannot. */
export function whyUnsafe(target: Target, runsAgent: boolean): string | undefined {
  const { scenario, events } = target.history.input;
  const live = scenario.user_tools?.find((name) => {
    const tool = target.tools[name];
    return tool && 'call' in tool && !tool.readOnly;
  });
  if (live) return `the user's tool ${live} makes a live write`;
  if (!runsAgent) return undefined;
  if (needsLiveWrite(target)) return 'passing takes a live write';
  return scenario.visits?.length && hasOwnWrite(events)
    ? 'the agent has its own tools that write, and its answers cannot be repeated over several visits'
    : undefined;
}

/** A write with a tool that Sparring does not run, and so cannot withhold. */
export function hasOwnWrite(events: readonly RecordEvent[]): boolean {
  return ownCalls(events).some(({ read_only }) => !read_only);
}

/** Gives the recorded answers and calls in place of an agent that has such a write. */
export function repeatAnswers({ history, tools }: Target): MiddlewareFactory {
  return restoreTurns(splitIntoTurns(history.input.events), tools);
}

/** Ends the conversation with the last of those answers, because the next would have to come from the agent. */
export function endAsRecorded({ history }: Target): MiddlewareFactory {
  const lastTurn = history.input.events.findLast(({ type }) => type === 'agent')?.turn;
  return () => changeAnswers((reply, turn) => ({ ...reply, end: turn === lastTurn }));
}

/** Answers each call of a live tool that writes with what that tool gave the unchanged agent. */
export function withholdLiveWrites(target: Target): Middleware {
  return {
    tool(call, next) {
      const { name, args, tool } = call;
      if ('apply' in tool || tool.readOnly) return next(call);
      function apply(): Json {
        const result = standInResult(name, args, target);
        if (result !== undefined) return result;
        // A `Fault` ends this conversation unscored, and is not returned to the agent as the tool's error.
        throw new Fault('infrastructure_error', WITHHELD, {
          cause: new InfrastructureError(),
          errorCode: 'write_withheld',
        });
      }
      return next({ name, args, tool: { apply } });
    },
  };
}

function standInResult(name: string, args: Json, { history, observes }: Target): Json | undefined {
  const calls = observes ? [] : history.calls.filter((call) => call.name === name && !call.wasBlocked);
  const same = calls.find(
    (call) => digest(call.fault?.args ? { ...Object(call.args), ...call.fault.args } : call.args) === digest(args),
  );
  if (same && same.result === undefined) throw new Error(same.error);
  const result = (same ?? calls.find(({ error }) => error === undefined))?.result;
  if (same || !isObject(result) || !isObject(args)) return result;
  return Object.fromEntries(Object.entries(result).map(([key, value]) => [key, args[key] ?? value]));
}
