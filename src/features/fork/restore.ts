import type { MiddlewareFactory } from '../../engine/middleware.ts';
import { type ConversationRecord, isAgentCall, type RecordEvent, type ToolEvent } from '../../record/record.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import type { Tools } from '../../tools/tool.ts';
import { callsThisTurn } from '../../user/user.ts';
import { InputError } from '../../util/errors.ts';
import { Fault } from '../../util/fault.ts';
import type { TurnFingerprint } from './path.ts';

/** A call of one of the agent's own tools, which only the agent can make again. */
export function unrestorableWrite(turns: readonly RecordEvent[][], tools: Tools): ToolEvent | undefined {
  const isOwn = ({ name, source }: ToolEvent): boolean =>
    source === 'reported' || (source !== 'fixture' && !Object.hasOwn(tools, name));
  const calls = turns.flat().filter(isAgentCall);
  return calls.find((call) => !call.read_only && isOwn(call));
}

/** The recorded message is said, so it does not matter that the user could not have answered. */
function ignoreUserFault(error: unknown): void {
  if (!(error instanceof Fault && error.ending === 'simulator_error')) throw error;
}

export function hasVisits({ events }: ConversationRecord): boolean {
  return events.some(({ visit }) => visit);
}

/** A record that was imported may hold visits, or calls by the user, for which its scenario has no place. */
export function checkRepeatable(
  record: ConversationRecord,
  { id, visits = [], user_tools }: Scenario,
  walk?: boolean,
): void {
  for (const event of record.events) {
    if (event.type === 'tool' && event.by === 'user' && !user_tools?.includes(event.name)) {
      throw new InputError(
        `The user called ${event.name}, which a fork cannot repeat: it is not among the user_tools of ${id}.`,
      );
    }
    if (event.visit && event.visit > visits.length + 1) {
      throw new InputError(
        `The user came back for visit ${event.visit}, which a fork cannot repeat: ${id} has no such visit.`,
      );
    }
  }
  if (walk === false && hasVisits(record)) {
    throw new InputError(
      `${id} has later visits, and a record cannot restore what the agent keeps between them. Leave out --no-walk.`,
    );
  }
}

interface ReplayedTurns {
  /** The recorded turns, from 0 up to the one at which the branches fork. */
  turns: readonly RecordEvent[][];
  path: readonly TurnFingerprint[];
  /** Replaces the last of those messages. */
  say?: string;
  followsRules: boolean;
}

/** Repeats the recorded user's messages and goal checks up to the fork, with no model call. */
export function replayUserTurns({ turns, path, say, followsRules }: ReplayedTurns): MiddlewareFactory {
  const forkTurn = turns.length - 1;
  return ({ masker }) => ({
    async user(view, next) {
      const recorded = turns[view.turn]?.find((event) => event.type === 'user');
      if (!recorded) return next(view);
      // The recorded user left this visit without a word.
      if ((recorded.visit ?? 1) > (view.visit ?? 1)) return { type: 'leave' };
      const calls = turns[view.turn - 1]?.filter((event) => event.type === 'tool').filter(({ by }) => by === 'user');
      const call = calls?.[callsThisTurn(view).length];
      if (call) return { type: 'call', name: call.name, args: call.args };
      // The rule-based user has to see every turn, to know which rules it has used up.
      if (followsRules) await Promise.resolve(next(view)).catch(ignoreUserFault);
      if (view.turn === forkTurn && say !== undefined) return { type: 'say', text: say };
      // A volatile value, such as a booking reference, becomes this branch's own.
      const text = masker.fillVolatile(path[view.turn]?.user ?? '') ?? recorded.text;
      const { line, leaving, act } = recorded;
      return { type: 'say', text, source: line ? 'scripted' : 'replayed', line, leaving, act };
    },
    goalCheck({ turn }, next) {
      if (turn >= forkTurn) return next({ turn });
      const { met = false, reason } = turns[turn]?.find((event) => event.type === 'goal_check') ?? {};
      return { type: 'goal_check', turn, met, reason };
    },
  });
}
