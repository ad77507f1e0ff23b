import type { StoredRun } from '../store/stored-run.ts';

export type Anchoring = object;

export function anchoringOf(_run: StoredRun): Anchoring {
  return {};
}
