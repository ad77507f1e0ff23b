import type { StoredRun } from '../../store/stored-run.ts';
import { type Cost, costOf } from '../cost/cost.ts';
import { type FailureGroup, failureGroupsOf } from './failures.ts';
import { profileOf, type TurnProfile } from './turn-profile.ts';

/** Where and why a run's conversations went wrong, and what they cost. */
export interface Diagnosis {
  failureGroups: FailureGroup[];
  perTurn: TurnProfile;
  cost: Cost;
}

export function diagnosisOf(run: StoredRun): Diagnosis {
  return {
    failureGroups: failureGroupsOf(run.results()),
    perTurn: profileOf(run),
    cost: costOf(run.results(), run.manifest),
  };
}
