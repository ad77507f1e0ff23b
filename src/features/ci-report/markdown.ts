import { bullets, code, list, MARKDOWN, prose } from '../../format/markdown.ts';
import { passedText } from '../../format/numbers.ts';
import { lines, paragraphs } from '../../format/terminal.ts';
import { describeMove } from '../../record/reported-models.ts';
import { passedOf } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { counted } from '../../util/text.ts';
import { type BaselineCheck, renderBaselineEvidence } from '../baseline/index.ts';
import { amountWords, type Comparison, changeRows, renderComparison, renderVersions } from '../compare/index.ts';
import { describeRule, type GateReport, type RuleResult } from '../gate/index.ts';
import { explainVerdict } from '../metrics/index.ts';
import { breachRows, renderHeadline, renderTrustWarnings, reportOn, sliceRow } from '../summary/index.ts';
import { decisionWithReasons, type ReportSubject } from './test-cases.ts';

const CHECK_TITLES = {
  no_regression: '✅ No regression found',
  regression: '❌ Regression',
  insufficient_evidence: '⚠️ Not enough evidence',
};

const MIXED_TITLE = '⚠️ No drop in passes found, but a check is broken';
const { section } = MARKDOWN;

/** A summary for a pull request, with the decision first. */
export function renderMarkdown({ run, comparison, versions, against, gate }: ReportSubject): string {
  return `${paragraphs(
    gate && gateSection(gate),
    against && checkSection(against),
    comparison && comparisonSection(comparison),
    versions && paragraphs('## Comparison: several versions', renderVersions(versions, MARKDOWN)),
    run && runSection(run, !against),
  )}\n`;
}

function comparisonSection(comparison: Comparison): string {
  const { breaches, brokenChecks, crashes, verdict } = comparison;
  const broken =
    (breaches.length > 0 && 'a critical check is broken') ||
    (crashes && `the ${crashes.side} crashed`) ||
    (brokenChecks.length > 0 && 'a check is broken');
  const rise = amountWords(comparison, 'worse');
  const title = rise ? `${verdict} ${verdict === 'worse' ? 'and' : 'but'} ${rise}` : verdict;
  return paragraphs(`## Comparison: ${broken || title}`, renderComparison(comparison, MARKDOWN));
}

function gateSection(gate: GateReport): string {
  const ruleText = (rule: RuleResult): string =>
    `${code(rule.rule)}: **${prose(decisionWithReasons(rule))}** ${prose(describeRule(rule, gate))}`.trim();
  return paragraphs(
    `## Gate: ${prose(gate.decision)}`,
    gate.reasons.map(code).join(', '),
    list('Relaxed since the baseline', gate.relaxed, prose),
    list('Models that moved since the baseline', gate.movedModels.map(describeMove), prose),
    list('Rules', gate.rules, ruleText),
    section('Changed scenarios', changeRows(gate.changes)),
    list('Next', gate.nextSteps, prose),
  );
}

function checkSection(check: BaselineCheck): string {
  const isMixed = check.outcome === 'no_regression' && Boolean(check.comparison?.brokenChecks.length);
  return paragraphs(
    `## ${isMixed ? MIXED_TITLE : CHECK_TITLES[check.outcome]}`,
    prose(check.sentence),
    renderBaselineEvidence(check, MARKDOWN),
  );
}

function runSection(run: StoredRun, listsFailures: boolean): string {
  const report = reportOn(run);
  const { status, checks, slices } = report;
  const title = status === 'complete' ? 'Run' : `Run (${status.replace('_', ' ')})`;
  const headline = lines(renderHeadline(report), renderTrustWarnings(report)).split('\n');
  const broken = checks.flatMap(({ id, fail }) => (fail > 0 ? [[id, `in ${counted(fail, 'conversation')}`]] : []));
  const failed = listsFailures ? run.results().filter((result) => passedOf(result) === false) : [];
  return paragraphs(
    `## ${title}: ${passedText(report.completion, report.unscored)}`,
    listsFailures && section('Critical checks broken', breachRows(report.breaches)),
    section('Checks that failed', broken),
    list('Failed', failed, (result) => `${code(result.scenario)} ${code(explainVerdict(result)[0] ?? result.ending)}`),
    '### Figures',
    bullets(headline.filter(Boolean).map((line) => prose(line.trim()))),
    listsFailures && section('By tag', slices.map(sliceRow)),
  );
}
