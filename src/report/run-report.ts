import type { RunReport } from '../evidence/run-report.ts';
import { renderCounts, renderHeadline } from './summary.ts';
import { paragraphs } from './terminal.ts';

export function renderRunReport(report: RunReport): string {
  return paragraphs(renderHeadline(report), renderCounts(report));
}
