import { lines, paragraphs } from '../../format/terminal.ts';
import { renderTrust } from '../labels/render-trust.ts';
import { renderCounts, renderHeadline } from './render.ts';
import { renderDiagnosis } from './render-diagnosis.ts';
import { renderRealTrafficShare } from './render-real-traffic.ts';
import { renderVariantRates } from './render-variant-rates.ts';
import type { RunReport } from './run-report.ts';

export function renderRunReport(report: RunReport): string {
  return paragraphs(
    lines(renderHeadline(report), renderTrust(report), renderRealTrafficShare(report)),
    renderCounts(report),
    renderVariantRates(report),
    renderDiagnosis(report),
  );
}
