import type { StoredRun } from '../store/stored-run.ts';

export type Hardness = object;

export function hardnessOf(_run: StoredRun): Hardness {
  return {};
}
