import type { StoredRun } from '../store/stored-run.ts';

export type Diagnosis = object;

export function diagnosisOf(_run: StoredRun): Diagnosis {
  return {};
}
