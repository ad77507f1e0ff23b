import { countOf, gapText, passedText, percent, range } from '../../format/numbers.ts';
import { shortenLines } from '../../format/shorten-lines.ts';
import { someOf } from '../../format/some-of.ts';
import { lines, paint, paragraphs, section, table } from '../../format/terminal.ts';
import { FAULT_CHECK } from '../../record/verdict.ts';
import { shorten } from '../../redact/cut.ts';
import { counted, grouped } from '../../util/text.ts';
import { renderCost } from '../cost/index.ts';
import { familyLine, renderTrust, type Trust } from '../labels/index.ts';
import { type Breach, describeBreaches, type Rate, showCommand } from '../metrics/index.ts';
import type { FailureGroup } from './failures.ts';
import { faultsText } from './faults.ts';
import { endingsText, renderWorstCheck } from './render-turns.ts';
import type { CheckSummary, RunReport, RunSummary, VariantRates } from './summary.ts';

const MAX_PASS_K = 8;
const MAX_GROUPS = 6;
const UNFINISHED = {
  running: 'Still running',
  stopped_early: 'Stopped early',
  interrupted: 'Interrupted',
  incomplete: 'Incomplete',
};

/** What `run` prints: the count, what broke, and only the figures that this run gives a reason to read. */
export function renderRunResult(report: RunReport): string {
  const idle = report.checks.filter(({ pass, fail, undecided }) => pass + fail + undecided === 0).map(({ id }) => id);
  const isStale = Object.values(report.cassette).some(({ stale }) => stale > 0);
  return paragraphs(
    lines(renderHeadline(report), renderTrustWarnings(report)),
    renderFailures(report.failureGroups),
    renderFacts(report, {
      'Goal met': report.goal.onWordsAlone > 0 && goalText(report),
      'Never exercised': someOf(idle.filter((id) => !id.startsWith(FAULT_CHECK))),
      Faults: faultsText(report.faults),
      Cassettes: isStale && cassetteText(report),
    }),
    renderVariantRates(report),
    renderCost(report.cost),
  );
}

/** What `show` prints: everything. */
export function renderRunReport(report: RunReport): string {
  const { goal, completion, resolution, anchored, slices } = report;
  const repeatsHeadline = countOf(goal) === countOf(completion) && goal.onWordsAlone === 0;
  const drafted = `${grouped(anchored.scenarios)} of ${counted(anchored.of, 'scenario')}`;
  const worth = counted(Number((resolution * 100).toPrecision(2)), 'percentage point');
  return paragraphs(
    renderHeadline(report),
    renderFailures(report.failureGroups),
    section('Checks', report.checks.map(checkRow)),
    renderWorstCheck(report.perTurn),
    renderFacts(report, {
      'Goal met': goal.of > 0 && !repeatsHeadline && goalText(report),
      Endings: endingsText(report.endings),
      Faults: faultsText(report.faults),
      Cassettes: cassetteText(report),
    }),
    section('By tag', slices.map(sliceRow)),
    renderVariantRates(report),
    renderCost(report.cost),
    lines(
      completion.of > 0 && paint('dim', `Each scenario is worth ${worth}.`),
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
  return lines(
    summary.breaches.length > 0 && paint('red', `Breach: ${describeBreaches(summary.breaches)}.`),
    completion.of > 0
      ? `${paint('bold', passedText(completion, summary.unscored))} (${scoredRateText(summary)}).`
      : paint('bold', 'No conversation is scored.'),
    paint('dim', setting.join(' · ')),
    summary.selection?.by_outcome && paint('yellow', 'These scenarios were picked by outcome, so the rate is biased.'),
    completion.passed > summary.goal.passed &&
      paint('yellow', 'These conversations have no goal, so a pass means only that no check failed.'),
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

function renderUnscored({ status, unscored, planned, stoppedBecause, unscoredReasons }: RunSummary): string {
  if (unscored === 0 || status === 'complete') return '';

  const reasons = unscoredReasons.filter(({ reason }) => reason !== stoppedBecause);
  return lines(
    paint('yellow', `${UNFINISHED[status]}: ${countOf({ passed: unscored, of: planned })} conversations are unscored.`),
    stoppedBecause && `  ${stoppedBecause}`,
    ...reasons.map(
      ({ reason, count, scenario }) =>
        `  ${scenario}${count > 1 ? ` and ${count - 1} more` : ''}: ${shortenLines(reason, '  ')}`,
    ),
  );
}

/** Broken checks come first, so that many missed goals cannot push one off the list. */
function renderFailures(groups: readonly FailureGroup[]): string {
  const rows = checksFirst(groups).map((group) => {
    const { scenario, replicate, turn, reason } = group.example;
    const place = [scenario, replicate > 0 && `replicate ${replicate}`, turn !== undefined && `turn ${turn}`];
    const example = `${place.filter(Boolean).join(', ')}${reason ? `: ${shorten(reason, 140)}` : ''}`;
    return [`${causeText(group)}: ${counted(group.count, 'conversation')}`, [paint('dim', example)]];
  });
  return section('Failures by cause', rows, MAX_GROUPS);
}

export function checksFirst(groups: readonly FailureGroup[]): FailureGroup[] {
  return groups.toSorted((a, b) => Number(b.cause === 'check') - Number(a.cause === 'check'));
}

function causeText({ cause, name, endings }: FailureGroup): string {
  if (cause === 'check') return `broke ${shorten(name, 80)}`;
  return cause === 'goal' ? `goal lacks ${name} (ended: ${endingsText(endings)})` : `ended ${name}`;
}

/** The given facts, and those that `run` and `show` both print. Empty ones are left out. */
function renderFacts(summary: RunSummary, given: Record<string, string | false>): string {
  const { passK, replicates, completion, undeliveredLines } = summary;
  const reliability = passK.slice(0, MAX_PASS_K).map((share, k) => `pass^${k + 1} ${percent(share, completion.of)}`);
  const facts = {
    ...given,
    Reliability: replicates > 1 && reliability.join(', '),
    'Never said':
      undeliveredLines > 0 &&
      `${counted(undeliveredLines, 'scripted user message')}, because the conversation ended first`,
  };
  return table(Object.entries(facts).flatMap(([label, value]) => (value ? [[label, value]] : [])));
}

function goalText({ goal }: RunSummary): string {
  return `${countOf(goal)}${goal.onWordsAlone > 0 ? ` (${goal.onWordsAlone} passed on the agent's word alone)` : ''}`;
}

function cassetteText({ cassette }: RunSummary): string {
  const used = Object.entries(cassette).filter(([, { hits, misses, stale }]) => hits + misses + stale > 0);
  const parts = used.map(
    ([kind, { hits, misses, stale }]) =>
      `${kind.replace('_', ' ')}: ${counted(hits, 'hit')}, ${counted(misses, 'miss', 'misses')}, ${stale} stale`,
  );
  return parts.join('; ');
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
