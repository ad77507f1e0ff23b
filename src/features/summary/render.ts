import { countOf, gapText, percent, range } from '../../format/numbers.ts';
import { lines, paint, paragraphs, section, table } from '../../format/terminal.ts';
import { counted, grouped, shorten } from '../../util/text.ts';
import { renderCost } from '../cost/render.ts';
import { renderTrust } from '../labels/render-trust.ts';
import type { Breach } from '../metrics/breaches.ts';
import { describeBreaches } from '../metrics/breaches.ts';
import type { Rate } from '../metrics/completion.ts';
import type { FailureGroup } from './failures.ts';
import { endingsText, renderAdherence } from './render-turns.ts';
import type { Diagnosis, RealTrafficShare, RunReport, VariantRates } from './run-report.ts';
import type { CheckSummary, RunSummary } from './summary.ts';
import { type AdherenceTurn, type TurnProfile, timesBroken } from './turn-profile.ts';

const MAX_PASS_K = 8;

export function rateText(rate: Rate): string {
  return `${percent(rate.passed / rate.of, rate.of)}, 95% interval ${range(rate.interval, rate.of)}`;
}

/** Out of all that were planned, so that conversations with no verdict cannot make a run look clean. */
export function passedText({ completion, planned, unscored }: RunSummary): string {
  const passed = `${countOf({ passed: completion.passed, of: planned })} passed`;
  return unscored > 0 ? `${passed}, ${grouped(unscored)} unscored` : passed;
}

export function scoredRateText({ completion, unscored }: RunSummary): string {
  return `${unscored > 0 ? `of the ${grouped(completion.of)} scored: ` : ''}${rateText(completion)}`;
}

/** The count first, then all that keeps it from being the whole story. */
export function renderHeadline(summary: RunSummary): string {
  const { completion, system, simulatedUser: user, scenarios, suiteSize, replicates, resolution } = summary;
  const size = summary.selection ? `${scenarios} of ${counted(suiteSize, 'scenario')}` : counted(scenarios, 'scenario');
  const setting = [
    system,
    user ? `${size}${replicates > 1 ? ` × ${replicates} replicates` : ''}` : counted(summary.planned, 'conversation'),
    user ? `users played by ${user.model ?? user.provider}` : 'real users',
    `run ${summary.runId}`,
  ];
  const step = `One scenario is ${counted(Number((resolution * 100).toPrecision(2)), 'point')}.`;
  return lines(
    summary.breaches.length > 0 && paint('red', `Breach: ${describeBreaches(summary.breaches)}.`),
    completion.of > 0
      ? `${paint('bold', passedText(summary))} (${scoredRateText(summary)}). ${step}`
      : paint('bold', 'No conversation has a verdict.'),
    paint('dim', setting.join(' · ')),
    summary.selection?.by_outcome && paint('yellow', 'These scenarios were picked by outcome, so the rate is biased.'),
    completion.passed > summary.goal.passed &&
      paint('yellow', 'These conversations have no goal, so a pass means only that no check failed.'),
    renderUnscored(summary),
  );
}

function renderUnscored({ status, unscored, planned, stoppedBecause, unscoredReasons }: RunSummary): string {
  if (unscored === 0 || status === 'complete') return '';
  const label = {
    running: 'Still running',
    stopped_early: 'Stopped early',
    interrupted: 'Interrupted',
    incomplete: 'Incomplete',
  }[status];
  const reasons = unscoredReasons.filter(({ reason }) => reason !== stoppedBecause);
  return lines(
    paint('yellow', `${label}: ${countOf({ passed: unscored, of: planned })} conversations are unscored.`),
    stoppedBecause && `  ${stoppedBecause}`,
    ...reasons.map(({ reason, count, scenario }) => {
      return `  ${scenario}${count > 1 ? ` and ${count - 1} more` : ''}: ${shorten(reason, 600)}`;
    }),
  );
}

export function renderCounts(summary: RunSummary): string {
  const { goal, endings, passK, replicates, completion, undeliveredLines } = summary;
  const onWords = goal.onWordsAlone > 0 ? ` (${goal.onWordsAlone} passed on the agent's word alone)` : '';
  const reliability = passK.slice(0, MAX_PASS_K).map((share, k) => `pass^${k + 1} ${percent(share, completion.of)}`);
  const repeatsHeadline = countOf(goal) === countOf(completion) && !onWords;
  const rows = [
    ['Goal met', goal.of > 0 && !repeatsHeadline ? countOf(goal) + onWords : ''],
    [
      'Endings',
      Object.entries(endings)
        .map(([ending, count]) => `${count} ${ending}`)
        .join(', '),
    ],
    ['Reliability', replicates > 1 ? reliability.join(', ') : ''],
    ['Not delivered', undeliveredLines > 0 ? counted(undeliveredLines, 'scripted line') : ''],
    ['Cassettes', cassetteText(summary)],
  ];
  return paragraphs(
    table(rows.filter(([, value]) => value)),
    section('Checks', summary.checks.map(checkRow)),
    section(
      'By tag',
      summary.slices.map((slice) => [slice.tag, countOf(slice), paint('dim', rateText(slice))]),
    ),
  );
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

export function breachText({ scenario, conversations, runId, replicate, reason = 'broken' }: Breach): string {
  const times = conversations > 1 ? ` (${counted(conversations, 'conversation')})` : '';
  return `${shorten(reason, 200)}${times}. See: sparring show ${runId} ${scenario} --replicate ${replicate}`;
}

export function breachRows(breaches: readonly Breach[]): string[][] {
  return breaches.map((breach) => [shorten(breach.check, 50), breach.scenario, breachText(breach)]);
}

export function renderRealTrafficShare({ anchored: { scenarios, of } }: RealTrafficShare): string {
  if (of === 0) return '';
  return paint('dim', `Anchored in real traffic: ${grouped(scenarios)} of ${counted(of, 'scenario')}.`);
}

export function renderVariantRates({ hardness }: VariantRates): string {
  if (!hardness) return '';
  const { cooperative, adversarial, kinds } = hardness;
  const row = (name: string, rate: Rate): string[] =>
    rate.of > 0 ? [name, countOf(rate), paint('dim', rateText(rate))] : [name, 'none'];
  return paragraphs(
    section('Harder variants', [
      row('Cooperative', cooperative),
      row('Adversarial', adversarial),
      ['Paired gap', '', gapText(adversarial.gap)],
    ]),
    section(
      'By kind, against the same scenarios without the challenge',
      kinds.map((rate) => [
        shorten(rate.kind, 50),
        countOf(rate),
        percent(rate.passed / rate.of, rate.of),
        paint('dim', gapText(rate.gap)),
      ]),
    ),
  );
}

export function renderRunReport(report: RunReport): string {
  return paragraphs(
    lines(renderHeadline(report), renderTrust(report), renderRealTrafficShare(report)),
    renderCounts(report),
    renderVariantRates(report),
    renderDiagnosis(report),
  );
}

const MAX_GROUPS = 6;
/** Fewer breaches than this make no pattern, and the failure groups name them already. */
const MIN_BREACHES = 3;
const MAX_BREACH_ROWS = 5;

export function renderDiagnosis({ failureGroups, perTurn, cost }: Diagnosis): string {
  return paragraphs(renderFailures(failureGroups), renderWorstCheck(perTurn), renderCost(cost));
}

function renderFailures(groups: readonly FailureGroup[]): string {
  const [largest] = groups;
  if (!largest) return '';
  const width = String(largest.count).length;
  const shown = groups.slice(0, MAX_GROUPS).flatMap((group) => {
    const { scenario, replicate, turn, reason } = group.example;
    const place = [scenario, replicate > 0 && `replicate ${replicate}`, turn !== undefined && `turn ${turn}`];
    const example = `${place.filter(Boolean).join(', ')}${reason ? `: ${shorten(reason, 140)}` : ''}`;
    return [
      `  ${String(group.count).padStart(width)}  ${titleOf(group)}`,
      `${' '.repeat(width + 4)}${paint('dim', example)}`,
    ];
  });
  const rest = groups.length - MAX_GROUPS;
  return lines(
    paint('bold', 'Failures by cause'),
    ...shown,
    rest > 0 && `  ${paint('dim', `and ${rest} more; --json has them all`)}`,
  );
}

function titleOf({ cause, name, endings }: FailureGroup): string {
  if (cause === 'check') return `broke ${shorten(name, 80)}`;
  return cause === 'goal' ? `goal lacks ${name} (ended: ${endingsText(endings)})` : `ended ${name}`;
}

/** The check that is broken most, on the axis where its breaches lie closest together, at the turns that matter. */
function renderWorstCheck({ adherence: [worst] }: TurnProfile): string {
  if (!worst || timesBroken(worst) < MIN_BREACHES) return '';
  const breaches = (rows: AdherenceTurn[]): AdherenceTurn[] =>
    rows.filter(({ broken }) => broken > 0).sort((a, b) => b.broken - a.broken);
  const [byTurn, sinceStated] = [breaches(worst.byTurn), breaches(worst.sinceStated)];
  const isSharperSince = (sinceStated[0]?.broken ?? 0) > (byTurn[0]?.broken ?? 0);
  const shown = (isSharperSince ? sinceStated : byTurn).slice(0, MAX_BREACH_ROWS).map(({ turn }) => turn);
  shown.push(Math.min(...shown) - 1);
  return lines(
    renderAdherence(worst, isSharperSince ? 'sinceStated' : 'byTurn', ({ turn }) => shown.includes(turn)),
    paint('dim', '  Every turn and check: sparring show --turns'),
  );
}
