import { bullets, code, list, prose } from '../../format/markdown.ts';
import { countOf } from '../../format/numbers.ts';
import { lines, paragraphs } from '../../format/terminal.ts';
import { describeMove } from '../../record/reported-models.ts';
import { passedOf } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { counted } from '../../util/text.ts';
import type { BaselineCheck } from '../baseline/against.ts';
import { findingText, gravestFirst } from '../baseline/render.ts';
import type { ScenarioChange } from '../compare/changes.ts';
import type { Comparison } from '../compare/compare.ts';
import type { Flip } from '../compare/flips.ts';
import { caveatsOf, changeText, factsOf, flipText, notCompared, sliceRows, unpairedRows } from '../compare/render.ts';
import { renderTrust } from '../labels/render-trust.ts';
import type { Breach } from '../metrics/breaches.ts';
import { explainVerdict } from '../metrics/explain.ts';
import { passedText, rateText, renderHeadline } from '../summary/render.ts';
import { reportOn } from '../summary/run-report.ts';
import { decisionWithReasons, type ReportedGate, type ReportSubject } from './test-cases.ts';

const CHECK_TITLES = {
  no_regression: '✅ No regression found',
  regression: '❌ Regression',
  insufficient_evidence: '⚠️ Not enough evidence',
};

/** A summary for a pull request, with the decision first. */
export function renderMarkdown({ run, comparison, against, gate }: ReportSubject): string {
  return `${paragraphs(
    gate && gateSection(gate),
    against && checkSection(against),
    comparison && comparisonSection(comparison),
    run && runSection(run, !against),
  )}\n`;
}

function comparisonSection(comparison: Comparison): string {
  const { breaches, verdict } = comparison;
  const title = `## Comparison: ${breaches.length > 0 ? 'a critical check is broken' : verdict}`;
  return paragraphs(title, breachList(breaches), figures(comparison), details(comparison));
}

function breachList(breaches: readonly Breach[]): string {
  const items = breaches.map(
    ({ check, scenario, reason }) => `${code(check)} in ${code(scenario)}${reason ? `: ${code(reason)}` : ''}`,
  );
  return list('Critical checks broken', items);
}

function changeList(changes: readonly ScenarioChange[] = []): string {
  return list(
    'Changed scenarios',
    changes.map((change) => `${code(change.scenario)} ${prose(changeText(change))}`),
  );
}

function gateSection(gate: ReportedGate): string {
  const rules = gate.rules.map((rule) =>
    [`${code(rule.rule)}: **${prose(decisionWithReasons(rule))}**`, prose(rule.sentence ?? '')].join(' ').trim(),
  );
  return paragraphs(
    `## Gate: ${prose(gate.decision)}`,
    gate.reasons?.map(code).join(', '),
    list('Relaxed since the baseline', (gate.relaxed ?? []).map(prose)),
    list('Models that moved since the baseline', (gate.movedModels ?? []).map(describeMove).map(prose)),
    list('Rules', rules),
    changeList(gate.changes),
    list('Next', (gate.nextSteps ?? []).map(prose)),
  );
}

function checkSection({ outcome, sentence, breaches, comparison, suspects, unpaired }: BaselineCheck): string {
  const reruns = gravestFirst(suspects).map((finding) => `${code(finding.scenario)} ${findingText(finding)}`);
  return paragraphs(
    `## ${CHECK_TITLES[outcome]}`,
    prose(sentence),
    breachList(breaches),
    comparison && figures(comparison),
    list('Rerun', reruns),
    comparison ? details(comparison) : unpairedList({ unpaired }),
  );
}

function figures(comparison: Comparison): string {
  return paragraphs(
    prose(comparison.sentence),
    ...caveatsOf(comparison).map((caveat) => `**${prose(caveat)}**`),
    bullets(factsOf(comparison).map(([label, value]) => `**${label}:** ${prose(value)}`)),
  );
}

function details(comparison: Comparison): string {
  const flips = (wanted: Flip['change']): string[] =>
    comparison.flipped.filter(({ change }) => change === wanted).map(flipItem);
  return paragraphs(
    changeList(comparison.changes),
    list('Lost', flips('lost')),
    list('Gained', flips('gained')),
    list(
      'By tag',
      sliceRows(comparison).map(([tag = '', ...cells]) => `${code(tag)} ${prose(cells.join('; '))}`),
    ),
    unpairedList(comparison),
  );
}

function flipItem(flip: Flip): string {
  const { scenario, parting, reason } = flip;
  return lines(
    `${code(scenario)} ${flipText(flip)}`.trim(),
    parting ? `  - base: ${code(parting.base)}\n  - candidate: ${code(parting.candidate)}` : undefined,
    reason && `  - ${code(reason)}`,
  );
}

function unpairedList(comparison: Pick<Comparison, 'unpaired'>): string {
  return list(
    'Not paired',
    unpairedRows(notCompared(comparison)).map(([cause, ids = '']) => `${cause}: ${code(ids)}`),
  );
}

function runSection(run: StoredRun, listsFailures: boolean): string {
  const report = reportOn(run);
  const { status, checks, slices } = report;
  const title = status === 'complete' ? 'Run' : `Run (${status.replace('_', ' ')})`;
  const headline = lines(renderHeadline(report), renderTrust(report)).split('\n');
  const failed = listsFailures ? run.results().filter((result) => passedOf(result) === false) : [];
  return paragraphs(
    `## ${title}: ${passedText(report)}`,
    listsFailures && breachList(report.breaches),
    bullets(headline.filter(Boolean).map((line) => prose(line.trim()))),
    list(
      'Failed',
      failed.map((result) => `${code(result.scenario)} ${code(explainVerdict(result)[0] ?? result.ending)}`),
    ),
    list(
      'Checks that failed',
      checks.filter(({ fail }) => fail > 0).map(({ id, fail }) => `${code(id)} in ${counted(fail, 'conversation')}`),
    ),
    listsFailures &&
      list(
        'By tag',
        slices.map((slice) => `${code(slice.tag)} ${countOf(slice)} (${rateText(slice)})`),
      ),
  );
}
