import type { Hardness } from '../evidence/hardness.ts';

export function renderHardness(_report: Hardness): string {
  return '';
}
