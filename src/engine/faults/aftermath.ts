// How a conversation goes on after an injected fault. All of it is read from the record, so a fork does the same.

import { isFaulted, isUnansweredWrite, wasAnswered } from '../../record/injected-fault.ts';
import { isAgentCall, type RecordEvent } from '../../record/record.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { buildScript } from '../../scenario/script.ts';
import type { UserSession } from '../../user/user.ts';
import type { GoalTracker } from '../stop-rules.ts';

/**
 * A write whose answer was lost may meet the goal while both sides believe that it failed. The conversation then goes
 * on, so that the agent can still repeat it, and the user is not satisfied before a tool has answered the agent.
 */
export function heldOpenByLostAnswers(goal: GoalTracker, events: readonly RecordEvent[]): GoalTracker {
  function isAgentUnaware(): boolean {
    const last = events.findLast((event) => isUnansweredWrite(event) || (isAgentCall(event) && wasAnswered(event)));
    return last !== undefined && isUnansweredWrite(last);
  }
  return {
    isMet: () => !events.some(isUnansweredWrite) && goal.isMet(),
    isMetInCode: () => !isAgentUnaware() && goal.isMetInCode(),
  };
}

/** The `user_says` of a fault that has fired, until it is said or the agent has made the call again. */
export function findComplaint({ faults = [] }: Scenario, events: readonly RecordEvent[]): string | undefined {
  for (const [at, event] of events.entries()) {
    const text = isFaulted(event) && faults[event.fault.index]?.user_says;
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

/** Says that line at the first turn that has no scripted one. */
export function withComplaints(user: UserSession, scenario: Scenario, events: readonly RecordEvent[]): UserSession {
  const script = buildScript(scenario);
  return {
    ...user,
    async next(view) {
      const text = script.has(view.turn) ? undefined : findComplaint(scenario, events);
      return text === undefined ? user.next(view) : { type: 'say', text, line: { kind: 'fault' } };
    },
  };
}
