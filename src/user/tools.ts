import type { ToolEvent } from '../record/record.ts';
import { describeValue, spoken } from '../scenario/describe.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { openBriefs } from './brief.ts';
import { readPlainly } from './reading.ts';
import type { UserAction, UserCall, UserOptions, UserSession, UserView } from './user.ts';
import { callsThisTurn } from './user.ts';

export type Report = Extract<UserAction, { type: 'say' }>;

/** How one kind of simulated user works its tools. */
export interface ToolPlayer {
  /** The next call that the agent's answer asks for, after those that were `made` in this turn. */
  nextCall(view: UserView, made: readonly ToolEvent[]): Promise<UserCall | undefined>;
  report(view: UserView, made: readonly ToolEvent[]): Promise<Report>;
}

/** Makes the scenario's fixed calls before the message of their turn. */
export function withScriptedCalls(user: UserSession, { user_calls }: Scenario): UserSession {
  if (!user_calls) return user;
  return {
    ...user,
    async next(view) {
      const due = user_calls.filter(({ at_turn }) => at_turn === view.turn)[callsThisTurn(view).length];
      return due ? { type: 'call', name: due.call, args: due.args } : user.next(view);
    },
  };
}

/** Has the user do what the agent asks of its tools, and tell what it saw. Unasked, it calls nothing. */
export function withTools(user: UserSession, options: UserOptions, createPlayer: () => ToolPlayer): UserSession {
  const { scenario, facts, now } = options;
  if (!scenario.user_tools?.length) return user;
  const player = createPlayer();
  const briefAt = openBriefs(scenario, facts, now);
  return {
    ...user,
    async next(view) {
      const made = callsThisTurn(view);
      const isScripted = scenario.user_calls?.some(({ at_turn }) => at_turn === view.turn);
      const call = view.turn > 1 && !isScripted ? await player.nextCall(view, made) : undefined;
      if (call) return call;
      if (made.length === 0 || view.turn === 1) return user.next(view);
      const report = await player.report(view, made);
      // The same answer may also ask for one of the user's facts. An authored reply has no act, and is said as it is.
      const { request, isPlain } = readPlainly(view.messages, briefAt(view.turn));
      const rest = report.act && request === 'detail' && isPlain ? await user.next(view) : undefined;
      if (rest?.type !== 'say' || rest.leaving) return report;
      return { ...report, text: `${report.text}\n${rest.text}`, act: rest.act };
    },
  };
}

/** What a call showed the user. Empty if it showed nothing. */
export function shownBy({ result = null, error }: ToolEvent): string {
  if (error !== undefined) return `it did not work: ${error}`;
  return result === null ? '' : describeValue(result);
}

/** "restart router: lights green". */
export function describeUse(call: ToolEvent): string {
  const given = describeValue(call.args);
  return `${spoken(call.name)}${given && ` (${given})`}: ${shownBy(call) || 'done'}`;
}

/** Gives every result word for word, so that the agent is never misled by its simulated user. */
export function reportByTemplate(made: readonly ToolEvent[]): Report {
  const text = `ok, i did that. ${made.map(describeUse).join('\n')}`;
  return { type: 'say', text, source: 'rule', act: { kind: 'inform', request: 'detail' } };
}
