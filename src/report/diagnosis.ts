import type { Diagnosis } from '../evidence/diagnosis.ts';

export function renderDiagnosis(_report: Diagnosis): string {
  return '';
}
