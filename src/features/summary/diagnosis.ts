import type { StoredRun } from '../../store/stored-run.ts';
import { type Cost, computeCost } from '../cost/cost.ts';
import { type FailureGroup, groupFailures } from './failures.ts';
import { computeTurnProfile, type TurnProfile } from './turn-profile.ts';

/** Where and why a run's conversations went wrong, and what they cost. */
export interface Diagnosis {
  failureGroups: FailureGroup[];
  perTurn: TurnProfile;
  cost: Cost;
}

export function diagnose(run: StoredRun): Diagnosis {
  return {
    failureGroups: groupFailures(run.results()),
    perTurn: computeTurnProfile(run),
    cost: computeCost(run.results(), run.manifest),
  };
}
