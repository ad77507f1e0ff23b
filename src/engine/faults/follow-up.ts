import { isFaulted, isUnansweredWrite, wasAnswered } from '../../record/injected-fault.ts';
import { isAgentCall, type RecordEvent } from '../../record/record.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { buildScript } from '../../scenario/script.ts';
import type { UserSession } from '../../user/user.ts';
import type { GoalTracker } from '../stop-rules.ts';
import type { Transcript } from '../transcript.ts';

/** How one visit goes on after an injected fault. All of it is read from the record, so a fork does the same. */
export class FaultFollowUp {
  readonly #scenario: Scenario;
  readonly #transcript: Transcript;
  readonly #earlierEvents: number;
  readonly #earlierTurns: number;

  /** Made as the visit begins, with that visit's scenario. Faults of earlier visits are none of its concern. */
  constructor(scenario: Scenario, transcript: Transcript) {
    this.#scenario = scenario;
    this.#transcript = transcript;
    this.#earlierEvents = transcript.events.length;
    this.#earlierTurns = transcript.turn;
  }

  get #events(): RecordEvent[] {
    return this.#transcript.events.slice(this.#earlierEvents);
  }

  /**
   * A write whose answer was lost may meet the goal while both sides believe that it failed. The conversation then goes
   * on, so that the agent can still repeat it, and the user is not satisfied before a tool has answered the agent.
   */
  holdOpen(goal: GoalTracker): GoalTracker {
    return {
      isMet: () => !this.#events.some(isUnansweredWrite) && goal.isMet(),
      isMetInCode: () => !this.#isAgentUnaware() && goal.isMetInCode(),
    };
  }

  /** The `user_says` of a fault that has fired, until it is said or the agent has made the call again. */
  findComplaint(): string | undefined {
    const events = this.#events;
    for (const [at, event] of events.entries()) {
      const text = isFaulted(event) && this.#scenario.faults?.[event.fault.index]?.user_says;
      // Wrong values that the tool turned down left nothing to complain of.
      if (!text || (event.fault.args && !wasAnswered(event))) continue;
      const settles = (later: RecordEvent): boolean =>
        later.type === 'user'
          ? later.line?.kind === 'fault' && later.text === text
          : isAgentCall(later) && later.name === event.name && wasAnswered(later) && !later.fault?.args;
      if (!events.slice(at + 1).some(settles)) return text;
    }
    return undefined;
  }

  /** Says that line at the first turn that has no scripted line or call. */
  withComplaints(user: UserSession): UserSession {
    const { user_calls = [] } = this.#scenario;
    const scripted = new Set([...buildScript(this.#scenario).keys(), ...user_calls.map(({ at_turn }) => at_turn)]);
    return {
      ...user,
      next: async (view) => {
        const text = scripted.has(view.turn - this.#earlierTurns) ? undefined : this.findComplaint();
        return text === undefined ? user.next(view) : { type: 'say', text, line: { kind: 'fault' } };
      },
    };
  }

  #isAgentUnaware(): boolean {
    const last = this.#events.findLast(
      (event) => isUnansweredWrite(event) || (isAgentCall(event) && wasAnswered(event)),
    );
    return last !== undefined && isUnansweredWrite(last);
  }
}
