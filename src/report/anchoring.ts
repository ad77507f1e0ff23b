import type { Anchoring } from '../evidence/anchoring.ts';

export function renderAnchoring(_report: Anchoring): string {
  return '';
}
