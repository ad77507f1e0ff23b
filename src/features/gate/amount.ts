import { groupBy } from '../../stats/clusters.ts';
import { sum } from '../../stats/descriptive.ts';
import { ROUNDING } from '../../stats/differences.ts';
import type { Interval } from '../../stats/interval.ts';
import { type Amount, type Contrast, compareMeans, MIN_TASKS, meanInterval, meanOf } from '../../stats/means.ts';
import { compareQuantiles, observedQuantile, quantileInterval, tasksToBound } from '../../stats/quantile.ts';
import { passedOf } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { counted } from '../../util/text.ts';
import {
  type Comparable,
  costAmount,
  differInConcurrency,
  type Gap,
  MIN_DIFFERENCE_MS,
  mapPairs,
  type PairedReadings,
  type Pairing,
  pairReadings,
  type Reading,
  readCosts,
  readSide,
  readTimes,
  type Times,
  timeAmount,
} from '../compare/index.ts';
import { readTasks } from '../metrics/index.ts';
import { pairWithBaseline } from './change.ts';
import {
  type Figures,
  failing,
  insufficient,
  type RuleFinding,
  unexercisedFinding,
  unscoredFinding,
} from './finding.ts';
import type { Metric } from './metric.ts';

/** Timers and rounding alone move an instant answer by more than any share of its time. */
const ALWAYS_ALLOWED_MS = 10;
const NO_BOUNDS: Interval = [0, Infinity];
const NOTHING = { values: new Map(), missing: 0 };

/** A run's figure before it meets a limit. Without an interval, there were too few tasks. */
interface Level {
  value: number;
  interval?: Interval;
  /** The interval, widened for what was not measured. */
  bounds?: Interval;
  tasks: number;
  reading: Reading<unknown>;
  timedOut?: number;
}

/** Compares the run's cost or latency with a fixed limit. */
export function findAmount(run: StoredRun, metric: Metric, limit: number): RuleFinding {
  const results = run.results().filter(({ scenario }) => metric.concerns(scenario));
  const planned = [...run.scenarios().keys()].filter(metric.concerns);
  const scored = results.filter((result) => passedOf(result) !== null);
  const unscored = Math.max(planned.length * run.manifest.replicates, results.length) - scored.length;
  const ids = [...new Set(scored.map(({ scenario }) => scenario))];
  if (ids.length === 0) return unscored > 0 ? unscoredFinding(run) : nothingFinding(metric);
  const level = (metric.unit === 'money' ? costLevel : latencyLevel)(
    run,
    ids,
    { unscored, scored: scored.length },
    metric,
  );
  const { value, interval = NO_BOUNDS, bounds = NO_BOUNDS, tasks, reading, timedOut = 0 } = level;
  if (reading.values.size === 0) return reading.gap ? gapFinding(reading.gap) : nothingFinding(metric);
  const figures: Figures = { value, interval, bounds, scenarios: reading.values.size, unscored, unit: metric.unit };
  if (bounds[1] <= limit) return { decision: 'PASS', reasons: [], figures };
  if (bounds[0] > limit) {
    const nextStep = `Read what it took: sparring show ${run.id}${crowdAdvice(run, metric)}`;
    return failing('above_maximum', 'The whole interval is above the limit.', nextStep, figures);
  }
  const isSettled = interval[1] <= limit || interval[0] > limit;
  const timeouts = `${counted(timedOut, 'answer')} timed out, and might have taken any time.`;
  return together(figures, [
    reading.gap && gapFinding(reading.gap),
    unscored > 0 && unscoredFinding(run, figures),
    timedOut > 0 && insufficient('not_measured', timeouts, 'Raise system.timeout_seconds, or make the agent faster.'),
    !isSettled && (tooFewFinding(tasks, metric) ?? straddlingFinding(value <= limit)),
  ]);
}

interface Conversations {
  scored: number;
  unscored: number;
}

function costLevel(run: StoredRun, ids: string[], { scored, unscored }: Conversations): Level {
  const [reading = NOTHING] = readCosts([readSide(run)], ids);
  // A conversation of unknown cost takes its scenario's other replicates out with it.
  const absent = unscored + reading.missing * run.manifest.replicates;
  return meanLevel(run, reading, costAmount, Math.min(1, absent / (scored + unscored)));
}

function latencyLevel(run: StoredRun, ids: string[], { scored, unscored }: Conversations, { quantile }: Metric): Level {
  const [reading = NOTHING] = readTimes([readSide(run)], ids);
  const all: [string, Times][] = [...reading.values];
  const answers = sum(all, ([, { ms }]) => ms.length);
  const timedOut = sum(all, ([, times]) => times.timedOut);
  // An unscored conversation stands for as many answers as a scored one has.
  const perConversation = Math.ceil((answers + reading.missing) / scored);
  const absent = reading.missing + unscored * perConversation;
  if (quantile === undefined) {
    const level = meanLevel(run, reading, timeAmount, absent / (answers + absent));
    return { ...level, timedOut, bounds: level.bounds && timedOut > 0 ? [level.bounds[0], Infinity] : level.bounds };
  }
  const taskOf = readTasks(run);
  const tasks = groupBy(all, ([id]) => taskOf(id)).map((task) => task.map(([, times]) => times));
  const measured = tasks.map((task) => task.flatMap(({ ms }) => ms));
  const interval = quantileInterval(measured, quantile);
  const unbounded = tasks.map((task) =>
    task.flatMap(({ ms, timedOut }) => ms.map((time, index) => (index < ms.length - timedOut ? time : Infinity))),
  );
  const withAbsent = (values: number[][], time: number): Interval => {
    const filled = Array.from({ length: Math.ceil(absent / perConversation) }, () => Array(perConversation).fill(time));
    return quantileInterval([...values, ...filled], quantile);
  };
  const bounds: Interval =
    absent + timedOut === 0
      ? interval
      : [Math.min(interval[0], withAbsent(measured, 0)[0]), Math.max(interval[1], withAbsent(unbounded, Infinity)[1])];
  return {
    value: observedQuantile(measured.flat(), quantile),
    interval,
    bounds,
    tasks: tasks.length,
    reading,
    timedOut,
  };
}

/** What is absent may have been nothing, or any amount. */
function meanLevel<Value>(
  run: StoredRun,
  reading: Reading<Value>,
  toAmount: (value: Value) => Amount,
  absentShare: number,
): Level {
  const taskOf = readTasks(run);
  const amounts = [...reading.values].map(([id, value]) => ({ ...toAmount(value), cluster: taskOf(id) }));
  const interval = meanInterval(amounts);
  const bounds: Interval | undefined =
    interval && absentShare > 0 ? [interval[0] * (1 - absentShare), Infinity] : interval;
  return { value: meanOf(amounts), interval, bounds, tasks: countTasks(amounts), reading };
}

/** Compares the ratio of the run's cost or latency to the baseline's with the largest rise allowed. */
export function findAmountChange(run: StoredRun, metric: Metric, margin: number, baseline?: Comparable): RuleFinding {
  const pairing = pairWithBaseline(run, metric, baseline);
  if ('decision' in pairing) return pairing;
  const { pairs, readings, contrast } = contrastOn(pairing, metric);
  const unscored = sum(pairing.pairs, ({ base, candidate }) => base.unscored + candidate.unscored);
  const gaps = readings.flatMap(({ gap }) => (gap ? gapFinding(gap) : []));
  if (pairing.pairs.length === 0) return nothingFinding(metric);
  const unfinished = pairing.pairs.some(({ candidate }) => candidate.unscored > 0) ? run : (pairing.base.run ?? run);
  if (!contrast)
    return unscored > 0 ? unscoredFinding(unfinished) : gaps[0] ? together(undefined, gaps) : nothingFinding(metric);
  const { base, candidate, ratio = base === candidate ? 1 : Infinity } = contrast;
  const interval = contrast.interval ?? NO_BOUNDS;
  const isWhole = gaps.length === 0 && unscored === 0;
  const figures: Figures = {
    value: ratio,
    interval,
    bounds: isWhole ? interval : NO_BOUNDS,
    scenarios: pairs.length,
    unscored,
    unit: metric.unit,
    amounts: { base, candidate },
  };
  const isTime = metric.unit === 'ms';
  if (isTime && differInConcurrency(pairing)) {
    const detail = 'The baseline was timed at another concurrency, which can change how fast an agent answers.';
    return insufficient('baseline_not_comparable', detail, 'Run both with the same --concurrency.', figures);
  }
  const tooFew = tooFewFinding(countTasks(pairs), metric);
  const { isWithin, isAbove } = placeRise(contrast, margin, isTime ? ALWAYS_ALLOWED_MS : 0);
  const holds = isWithin && !tooFew;
  const isNoise = isTime && candidate - base < MIN_DIFFERENCE_MS;
  const breaks = isAbove && !isNoise && !pairing.stoppedEarly;
  if (isWhole && holds) return { decision: 'PASS', reasons: [], figures };
  if (isWhole && breaks) {
    const nextStep = `See both: sparring compare ${pairing.base.name} ${run.id}`;
    return failing(
      'worse_than_baseline',
      'The rise is larger than the rule allows, and more than chance explains.',
      nextStep,
      figures,
    );
  }
  const noise = `The answers are less than ${MIN_DIFFERENCE_MS} ms slower, and identical agents can differ by as much.`;
  const doubt =
    isAbove && isNoise ? insufficient('within_noise_floor', noise, 'Give the rule a fixed limit: at_most.') : undefined;
  return together(figures, [
    ...gaps,
    unscored > 0 && unscoredFinding(unfinished, figures),
    !holds && !breaks && (doubt ?? tooFew ?? straddlingFinding(ratio <= 1 + margin)),
  ]);
}

/** Where the interval lies. A base of zero gives no ratio, so the difference decides then. */
function placeRise(
  { base, interval, differenceInterval }: Contrast,
  margin: number,
  allowed: number,
): Record<'isWithin' | 'isAbove', boolean> {
  const [least, most] = differenceInterval ?? [-Infinity, Infinity];
  if (!interval) return { isWithin: most <= Math.max(allowed, base * margin), isAbove: least > base * margin };
  const limit = 1 + margin + ROUNDING;
  return { isWithin: interval[1] <= limit || most <= allowed, isAbove: interval[0] > limit };
}

function contrastOn(pairing: Pairing, { unit, quantile }: Metric): PairedReadings<unknown> & { contrast?: Contrast } {
  if (unit === 'money') {
    const read = pairReadings(pairing, readCosts);
    return { ...read, contrast: read.pairs[0] && compareMeans(mapPairs(read.pairs, costAmount)) };
  }
  const read = pairReadings(pairing, readTimes);
  if (read.pairs.length === 0) return read;
  if (quantile === undefined) return { ...read, contrast: compareMeans(mapPairs(read.pairs, timeAmount)) };
  return {
    ...read,
    contrast: compareQuantiles(
      mapPairs(read.pairs, ({ ms }) => ms),
      quantile,
    ),
  };
}

function countTasks(items: readonly { cluster?: string }[]): number {
  return new Set(items.map(({ cluster }) => cluster)).size;
}

function together(figures: Figures | undefined, findings: readonly (RuleFinding | false | undefined)[]): RuleFinding {
  return { decision: 'INSUFFICIENT_EVIDENCE', reasons: findings.flatMap((one) => (one ? one.reasons : [])), figures };
}

function gapFinding({ because, reason, nextStep }: Gap): RuleFinding {
  const figure =
    because === 'not_recorded'
      ? 'Not recorded'
      : because.startsWith('no_')
        ? 'The cost is unknown'
        : 'The latency is unknown';
  return insufficient('not_measured', `${figure}: ${reason}.`, nextStep);
}

function nothingFinding({ name }: Metric): RuleFinding {
  return unexercisedFinding(`No conversation says anything about ${name}.`);
}

function tooFewFinding(tasks: number, { quantile }: Metric): RuleFinding | undefined {
  const needed = Math.max(MIN_TASKS, quantile === undefined ? 0 : tasksToBound(quantile));
  if (tasks >= needed) return undefined;
  const detail = `This rule cannot pass on ${counted(tasks, 'scenario')}: so few leave it with no upper bound.`;
  const otherwise = needed > MIN_TASKS ? ', or a lower quantile, or none for the mean' : '';
  return insufficient('suite_too_small', detail, `Give it at least ${counted(needed, 'scenario')}${otherwise}.`);
}

function straddlingFinding(isWithin: boolean): RuleFinding {
  const nextStep = isWithin ? 'Add scenarios.' : 'The estimate itself does not clear the limit. Improve the agent.';
  return insufficient('interval_too_wide', 'The interval lies on both sides of the limit.', nextStep);
}

function crowdAdvice({ manifest }: StoredRun, { unit }: Metric): string {
  return unit === 'ms' && manifest.concurrency !== 1
    ? ". If the agent's server queues requests, lower --concurrency."
    : '';
}
