import { countOf, gapText, passedText, percent, range } from '../../format/numbers.ts';
import { shortenLines } from '../../format/shorten-lines.ts';
import { someOf } from '../../format/some-of.ts';
import { lines, paint, paragraphs, section, table } from '../../format/terminal.ts';
import { shorten } from '../../redact/cut.ts';
import { counted, grouped } from '../../util/text.ts';
import { renderCost } from '../cost/index.ts';
import { familyLine, renderTrust, type Trust } from '../labels/index.ts';
import { type Breach, type Rate, showCommand } from '../metrics/index.ts';
import { faultsText } from './faults.ts';
import { endingsText, renderWorstCheck } from './render-turns.ts';
import type { RunReport, VariantRates } from './report.ts';
import {
  breachAlert,
  checksFirst,
  describeCause,
  describeUnfinished,
  examplePlace,
  goalText,
  listCassetteUse,
  listRunCaveats,
  reliabilityText,
  resolutionLabel,
  resolutionText,
} from './sentences.ts';
import type { CheckSummary, RunSummary } from './summary.ts';

const MAX_GROUPS = 6;

/** What `run` prints: the count, what broke, and only the figures that this run gives a reason to read. */
export function renderRunResult(report: RunReport): string {
  const idle = report.checks.filter(({ pass, fail, undecided }) => pass + fail + undecided === 0).map(({ id }) => id);
  const isStale = Object.values(report.cassette).some(({ stale }) => stale > 0);
  return paragraphs(
    lines(renderHeadline(report), renderTrustWarnings(report)),
    renderFailures(report),
    renderFacts(report, {
      'Goal met': report.goal.onWordsAlone > 0 && goalText(report),
      'Never exercised': someOf(idle),
      Faults: faultsText(report.faults),
      Cassettes: isStale && listCassetteUse(report).join('; '),
    }),
    renderVariantRates(report),
    renderCost(report.cost),
  );
}

/** What `show` prints: everything. */
export function renderRunReport(report: RunReport): string {
  const { goal, completion, anchored, slices } = report;
  const repeatsHeadline = countOf(goal) === countOf(completion) && goal.onWordsAlone === 0;
  const drafted = `${grouped(anchored.scenarios)} of ${counted(anchored.of, 'scenario')}`;
  return paragraphs(
    renderHeadline(report),
    renderFailures(report),
    section('Checks', report.checks.map(checkRow)),
    renderWorstCheck(report.perTurn),
    renderFacts(report, {
      'Goal met': goal.of > 0 && !repeatsHeadline && goalText(report),
      Endings: endingsText(report.endings),
      Faults: faultsText(report.faults),
      Cassettes: listCassetteUse(report).join('; '),
    }),
    section('By tag', slices.map(sliceRow)),
    renderVariantRates(report),
    renderCost(report.cost),
    lines(
      completion.of > 0 && paint('dim', `${resolutionLabel(report)} ${resolutionText(report)}.`),
      anchored.of > 0 && paint('dim', `Drafted from real traffic: ${drafted}.`),
      renderTrust(report),
    ),
  );
}

export function rateText(rate: Rate): string {
  return `${percent(rate.passed / rate.of, rate.of)}, 95% interval ${range(rate.interval, rate.of)}`;
}

export function scoredRateText({ completion, unscored }: RunSummary): string {
  return `${unscored > 0 ? `of the ${grouped(completion.of)} scored: ` : ''}${rateText(completion)}`;
}

/** The count, and anything that makes it misleading. */
export function renderHeadline(summary: RunSummary): string {
  const { completion, system, simulatedUser: user, scenarios, suiteSize, replicates } = summary;
  const size = summary.selection ? `${scenarios} of ${counted(suiteSize, 'scenario')}` : counted(scenarios, 'scenario');
  const setting = [
    system,
    user ? `${size}${replicates > 1 ? ` × ${replicates} replicates` : ''}` : counted(summary.planned, 'conversation'),
    user ? `users played by ${user.model ?? user.provider}` : 'real users',
    `run ${summary.runId}`,
  ];
  const breach = breachAlert(summary);
  return lines(
    breach && paint('red', breach),
    completion.of > 0
      ? `${paint('bold', passedText(completion, summary.unscored))} (${scoredRateText(summary)}).`
      : paint('bold', 'No conversation is scored.'),
    paint('dim', setting.join(' · ')),
    ...listRunCaveats(summary).map((caveat) => paint('yellow', caveat)),
    renderUnscored(summary),
  );
}

/** Calibration matters only where a model gave verdicts, or labels exist. A model family matters where it is shared. */
export function renderTrustWarnings({ trust }: Trust): string {
  const isModelDecided = trust.families.some(({ role }) => role !== 'simulated_user');
  const realism = trust.realism && trust.realism.unlabelled < trust.realism.sampled ? trust.realism : undefined;
  const relevant = { ...trust, realism, families: trust.families.filter(({ relation }) => relation === 'same') };
  const needsLabels = isModelDecided || trust.calibrations.length > 0 || trust.labelsError;
  return needsLabels ? renderTrust({ trust: relevant }) : familyLine(relevant);
}

function renderUnscored(summary: RunSummary): string {
  const unfinished = describeUnfinished(summary);
  if (!unfinished) return '';
  const { sentence, stoppedBecause, reasons } = unfinished;
  return lines(
    paint('yellow', sentence),
    stoppedBecause && `  ${stoppedBecause}`,
    ...reasons.map(([conversations, reason]) => `  ${conversations}: ${shortenLines(reason, '  ')}`),
  );
}

function renderFailures({ failureGroups, replicates }: RunReport): string {
  const rows = checksFirst(failureGroups).map((group) => {
    const { reason } = group.example;
    const example = `${examplePlace(group.example, replicates)}${reason ? `: ${shorten(reason, 140)}` : ''}`;
    const endings = group.cause === 'goal' ? ` (ended: ${endingsText(group.endings)})` : '';
    return [`${describeCause(group)}${endings}: ${counted(group.count, 'conversation')}`, [paint('dim', example)]];
  });
  return section('Failures by cause', rows, MAX_GROUPS);
}

/** The given facts, and those that `run` and `show` both print. Empty ones are left out. */
function renderFacts(summary: RunSummary, given: Record<string, string | false>): string {
  const { flaky, undeliveredLines } = summary;
  const facts = {
    ...given,
    Reliability: reliabilityText(summary),
    Flaky: someOf(flaky.map((tally) => `${tally.scenario} (${countOf(tally)})`)),
    'Never said':
      undeliveredLines > 0 &&
      `${counted(undeliveredLines, 'scripted user message')}, because the conversation ended first`,
  };
  return table(Object.entries(facts).flatMap(([label, value]) => (value ? [[label, value]] : [])));
}

function checkRow({ id, pass, fail, not_exercised, undecided }: CheckSummary): string[] {
  const others = [not_exercised > 0 && `${not_exercised} not exercised`, undecided > 0 && `${undecided} undecided`];
  return [
    shorten(id, 50),
    `${pass} pass`,
    paint(fail > 0 ? 'red' : 'dim', `${fail} fail`),
    paint('dim', others.filter(Boolean).join(', ')),
  ];
}

export function sliceRow(slice: Rate & { tag: string }): string[] {
  return slice.of > 0 ? [slice.tag, countOf(slice), paint('dim', rateText(slice))] : [slice.tag, 'none'];
}

export function breachText(breach: Breach): string {
  const { conversations, runId, reason = 'broken' } = breach;
  const times = conversations > 1 ? ` (${counted(conversations, 'conversation')})` : '';
  return `${shorten(reason, 200)}${times}. See: ${showCommand(runId, breach)}`;
}

export function breachRows(breaches: readonly Breach[]): string[][] {
  return breaches.map((breach) => [shorten(breach.check, 50), breach.scenario, breachText(breach)]);
}

function renderVariantRates({ hardness }: VariantRates): string {
  if (!hardness) return '';
  const { cooperative, adversarial, kinds } = hardness;
  const kindRows = kinds.map((rate) => [
    shorten(rate.kind, 50),
    countOf(rate),
    percent(rate.passed / rate.of, rate.of),
    paint('dim', gapText(rate.gap)),
  ]);
  return paragraphs(
    section('Harder variants', [
      sliceRow({ tag: 'Cooperative', ...cooperative }),
      sliceRow({ tag: 'Adversarial', ...adversarial }),
      ['Paired gap', '', gapText(adversarial.gap)],
    ]),
    section('By kind, against the same scenarios without the challenge', kindRows),
  );
}
