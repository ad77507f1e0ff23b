import type { StoredRun } from '../store/stored-run.ts';
import { type Anchoring, anchoringOf } from './anchoring.ts';
import { type Diagnosis, diagnosisOf } from './diagnosis.ts';
import { type Hardness, hardnessOf } from './hardness.ts';
import { type RunSummary, summarize } from './summary.ts';
import { type Trust, trustOf } from './trust.ts';

/** All that `run` and `show` say of a run. */
export type RunReport = RunSummary & Trust & Hardness & Anchoring & Diagnosis;

export function reportOn(run: StoredRun): RunReport {
  return { ...summarize(run), ...trustOf(run), ...hardnessOf(run), ...anchoringOf(run), ...diagnosisOf(run) };
}
