import type { Layout } from '../../format/layout.ts';
import { countOf } from '../../format/numbers.ts';
import { paint, paragraphs, TERMINAL } from '../../format/terminal.ts';
import { isThin, renderComparison, unpairedRows } from '../compare/index.ts';
import { breachRows } from '../summary/index.ts';
import type { BaselineCheck } from './against.ts';
import type { RerunFinding } from './confirm.ts';

const STYLES = { no_regression: 'green', regression: 'red', insufficient_evidence: 'yellow' } as const;
const STATUSES: Record<RerunFinding['status'], string> = {
  confirmed: 'regressed',
  suspected: 'may have regressed (reruns stopped once another was confirmed)',
  unscored: 'reruns are unscored',
  cleared: 'flaky',
};

export function renderBaselineCheck(check: BaselineCheck): string {
  return paragraphs(paint(STYLES[check.outcome], check.sentence), renderBaselineEvidence(check, TERMINAL));
}

export function renderBaselineEvidence(
  { outcome, breaches, comparison, suspects, unpaired }: BaselineCheck,
  layout: Layout,
): string {
  const reruns = sortByStatus(suspects).map((finding) => [finding.scenario, findingText(finding)]);
  // The test of the whole suite is one of several that decide the check, so its verdict is stated only where they agree.
  const agrees = comparison?.verdict === (outcome === 'no_regression' ? 'better' : 'worse');
  return paragraphs(
    !comparison?.breaches.length && layout.section('Critical checks broken in reruns', breachRows(breaches)),
    layout.section('Rerun', reruns),
    comparison ? renderComparison(comparison, layout, agrees) : layout.section('Not paired', unpairedRows(unpaired)),
  );
}

function sortByStatus(findings: readonly RerunFinding[]): RerunFinding[] {
  return Object.keys(STATUSES).flatMap((wanted) => findings.filter(({ status }) => status === wanted));
}

export function findingText({ status, base, candidate, reruns }: RerunFinding): string {
  const thin = status === 'confirmed' && isThin(base) ? ' (too few to rule out luck)' : '';
  return `${STATUSES[status]}: passed ${countOf(base)} in the baseline${thin}, ${countOf(candidate)} now, and ${countOf(reruns)} reruns`;
}
