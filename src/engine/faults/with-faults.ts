import type { Scenario } from '../../scenario/scenario.ts';
import type { UserSession } from '../../user/user.ts';
import type { GoalTracker, TurnLimits } from '../stop-rules.ts';
import type { Transcript } from '../transcript.ts';
import { Aftermath } from './aftermath.ts';

interface Visit {
  user: UserSession;
  goal: GoalTracker;
  limits: TurnLimits;
}

/** Has a visit that is about to begin go on after an injected fault, for as long as the fault calls for. */
export function withFaults(visit: Visit, scenario: Scenario, transcript: Transcript): Visit {
  if (!scenario.faults) return visit;
  const followUp = new Aftermath(scenario, transcript);
  return {
    user: followUp.withComplaints(visit.user),
    goal: followUp.holdOpen(visit.goal),
    limits: { ...visit.limits, userInsists: () => followUp.findComplaint() !== undefined },
  };
}
