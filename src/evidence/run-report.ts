import type { StoredRun } from '../store/stored-run.ts';
import { type RunSummary, summarize } from './summary.ts';

/** All that `run` and `show` say of a run. */
export interface RunReport extends RunSummary {}

export function reportOn(run: StoredRun): RunReport {
  return { ...summarize(run) };
}
