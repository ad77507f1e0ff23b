import type { Trust } from '../evidence/trust.ts';

export function renderTrust(_report: Trust): string {
  return '';
}
