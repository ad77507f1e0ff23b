import type { StoredRun } from '../../store/stored-run.ts';
import { readTrust, type Trust } from '../labels/trust.ts';
import { type Diagnosis, diagnose } from './diagnosis.ts';
import { computeRealTrafficShare, type RealTrafficShare } from './real-traffic-share.ts';
import { type RunSummary, summarize } from './summary.ts';
import { computeVariantRates, type VariantRates } from './variant-rates.ts';

/** All that `run` and `show` say of a run. */
export type RunReport = RunSummary & Trust & VariantRates & RealTrafficShare & Diagnosis;

export function reportOn(run: StoredRun): RunReport {
  return {
    ...summarize(run),
    ...readTrust(run),
    ...computeVariantRates(run),
    ...computeRealTrafficShare(run),
    ...diagnose(run),
  };
}
