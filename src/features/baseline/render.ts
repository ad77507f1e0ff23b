import { countOf } from '../../format/numbers.ts';
import { paint, paragraphs, section } from '../../format/terminal.ts';
import { isThin } from '../compare/regression.ts';
import { renderComparison, unpairedRows } from '../compare/render.ts';
import { breachRows } from '../summary/render.ts';
import type { BaselineCheck } from './against.ts';
import type { RerunFinding } from './confirm.ts';

const STYLES = { no_regression: 'green', regression: 'red', insufficient_evidence: 'yellow' } as const;
const STATUSES: Record<RerunFinding['status'], string> = {
  confirmed: 'regressed',
  suspected: 'still failing, not pursued',
  unscored: 'reruns had no verdict',
  cleared: 'flaky',
};

/** The conclusion comes last, where a CI log is read first. */
export function renderBaselineCheck(check: BaselineCheck): string {
  const { outcome, sentence, breaches, comparison, suspects, unpaired } = check;
  return paragraphs(
    !comparison?.breaches.length && section('Critical checks broken in reruns', breachRows(breaches)),
    comparison ? renderComparison(comparison) : section('Not paired', unpairedRows(unpaired)),
    section(
      'Rerun',
      gravestFirst(suspects).map((finding) => [finding.scenario, findingText(finding)]),
    ),
    paint(STYLES[outcome], sentence),
  );
}

export function gravestFirst(findings: readonly RerunFinding[]): RerunFinding[] {
  return Object.keys(STATUSES).flatMap((wanted) => findings.filter(({ status }) => status === wanted));
}

export function findingText({ status, base, candidate, reruns }: RerunFinding): string {
  const thin = status === 'confirmed' && isThin(base) ? ' (too few to rule out luck)' : '';
  return `${STATUSES[status]}: passed ${countOf(base)} in the baseline${thin}, ${countOf(candidate)} now, and ${countOf(reruns)} reruns`;
}
