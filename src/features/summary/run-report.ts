import type { StoredRun } from '../../store/stored-run.ts';
import { type Trust, trustOf } from '../labels/trust.ts';
import { type Diagnosis, diagnosisOf } from './diagnosis.ts';
import { type Anchoring, anchoringOf } from './real-traffic-share.ts';
import { type RunSummary, summarize } from './summary.ts';
import { type Hardness, hardnessOf } from './variant-rates.ts';

/** All that `run` and `show` say of a run. */
export type RunReport = RunSummary & Trust & Hardness & Anchoring & Diagnosis;

export function reportOn(run: StoredRun): RunReport {
  return { ...summarize(run), ...trustOf(run), ...hardnessOf(run), ...anchoringOf(run), ...diagnosisOf(run) };
}
