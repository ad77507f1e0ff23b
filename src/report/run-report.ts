import type { RunReport } from '../evidence/run-report.ts';
import { renderAnchoring } from './anchoring.ts';
import { renderDiagnosis } from './diagnosis.ts';
import { renderHardness } from './hardness.ts';
import { renderCounts, renderHeadline } from './summary.ts';
import { lines, paragraphs } from './terminal.ts';
import { renderTrust } from './trust.ts';

export function renderRunReport(report: RunReport): string {
  return paragraphs(
    lines(renderHeadline(report), renderTrust(report), renderAnchoring(report)),
    renderCounts(report),
    renderHardness(report),
    renderDiagnosis(report),
  );
}
