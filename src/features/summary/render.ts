import { countOf, percent, range } from '../../format/numbers.ts';
import { lines, paint, paragraphs, section, table } from '../../format/terminal.ts';
import { counted, grouped, shorten } from '../../util/text.ts';
import { describeBreaches } from '../metrics/breaches.ts';
import type { Rate } from '../metrics/completion.ts';
import type { CheckSummary, RunSummary } from './summary.ts';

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
