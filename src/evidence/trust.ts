import type { StoredRun } from '../store/stored-run.ts';

export type Trust = object;

export function trustOf(_run: StoredRun): Trust {
  return {};
}
