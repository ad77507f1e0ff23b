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
  suspected: 'still failing, not pursued',
  unscored: 'reruns are unscored',
  cleared: 'flaky',
};

/** The conclusion comes last, where a CI log is read first. */
export function renderBaselineCheck(check: BaselineCheck): string {
  return paragraphs(renderBaselineEvidence(check, TERMINAL), paint(STYLES[check.outcome], check.sentence));
}

export function renderBaselineEvidence(
  { breaches, comparison, suspects, unpaired }: BaselineCheck,
  layout: Layout,
): string {
  const reruns = sortByStatus(suspects).map((finding) => [finding.scenario, findingText(finding)]);
  return paragraphs(
    !comparison?.breaches.length && layout.section('Critical checks broken in reruns', breachRows(breaches)),
    comparison ? renderComparison(comparison, layout) : layout.section('Not paired', unpairedRows(unpaired)),
    layout.section('Rerun', reruns),
  );
}

function sortByStatus(findings: readonly RerunFinding[]): RerunFinding[] {
  return Object.keys(STATUSES).flatMap((wanted) => findings.filter(({ status }) => status === wanted));
}

export function findingText({ status, base, candidate, reruns }: RerunFinding): string {
  const thin = status === 'confirmed' && isThin(base) ? ' (too few to rule out luck)' : '';
  return `${STATUSES[status]}: passed ${countOf(base)} in the baseline${thin}, ${countOf(candidate)} now, and ${countOf(reruns)} reruns`;
}
