import { countClusters, groupBy } from '../../stats/clusters.ts';
import { sum } from '../../stats/descriptive.ts';
import type { Interval } from '../../stats/interval.ts';
import { type MeanTerm, meanInterval, meanOf } from '../../stats/means.ts';
import { observedQuantile, quantileInterval } from '../../stats/quantile.ts';
import { passedOf } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { counted } from '../../util/text.ts';
import {
  costAmount,
  type Reading,
  readCosts,
  readTasks,
  type Times,
  timeAmount,
  timesByScenario,
  withMinimumTimes,
} from '../metrics/index.ts';
import {
  CROWDED,
  combineInsufficient,
  gapFinding,
  NO_BOUNDS,
  nothingFinding,
  straddlingFinding,
  tooFewFinding,
} from './amount-findings.ts';
import { type Figures, failing, insufficient, type RuleFinding, unscoredFinding } from './finding.ts';
import type { AmountMetric } from './metric.ts';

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
  crowded?: boolean;
}

/** Compares the run's cost or latency with a fixed limit. */
export function findAmount(run: StoredRun, metric: AmountMetric, limit: number): RuleFinding {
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
  const { value, interval = NO_BOUNDS, bounds = NO_BOUNDS, tasks, reading, timedOut = 0, crowded } = level;
  if (reading.values.size === 0) return reading.gap ? gapFinding(reading.gap) : nothingFinding(metric);
  const figures: Figures = { value, interval, bounds, scenarios: reading.values.size, unscored, unit: metric.unit };
  if (bounds[1] <= limit) return { decision: 'PASS', reasons: [], figures };
  if (bounds[0] > limit) {
    const detail = `The whole interval is above the limit.${crowdAdvice(run, metric)}`;
    return failing('above_maximum', detail, `Read what it took: sparring show ${run.id}`, figures);
  }
  const isSettled = interval[1] <= limit || interval[0] > limit;
  const timeouts = `${counted(timedOut, 'answer')} timed out, and might have taken any time.`;
  return combineInsufficient(figures, [
    reading.gap && gapFinding(reading.gap),
    unscored > 0 && unscoredFinding(run, figures),
    crowded && CROWDED,
    timedOut > 0 && insufficient('not_measured', timeouts, 'Raise system.timeout_seconds, or make the agent faster.'),
    !isSettled && (tooFewFinding(tasks, metric) ?? straddlingFinding(value <= limit)),
  ]);
}

interface Conversations {
  scored: number;
  unscored: number;
}

function costLevel(run: StoredRun, ids: string[], { scored, unscored }: Conversations): Level {
  const [reading = NOTHING] = readCosts([{ name: run.id, run }], ids);
  // A conversation of unknown cost takes its scenario's other replicates out with it.
  const absent = unscored + reading.missing * run.manifest.replicates;
  return meanLevel(run, reading, costAmount, Math.min(1, absent / (scored + unscored)));
}

function latencyLevel(
  run: StoredRun,
  ids: string[],
  { scored, unscored }: Conversations,
  { quantile }: AmountMetric,
): Level {
  const [reading = NOTHING] = timesByScenario([{ name: run.id, run }], ids);
  const all: [string, Times][] = [...reading.values];
  const answers = sum(all, ([, { ms }]) => ms.length);
  const timedOut = sum(all, ([, times]) => times.timedOut);
  // An unscored conversation stands for as many answers as a scored one has.
  const perConversation = Math.ceil((answers + reading.missing) / scored);
  const absent = reading.missing + unscored * perConversation;
  const crowded = all.some(([, times]) => times.isCrowded);
  if (quantile === undefined) {
    const level = meanLevel(run, reading, timeAmount, absent / (answers + absent));
    const [, high] = level.bounds ?? NO_BOUNDS;
    const [low] =
      meanLevel(run, reading, (times) => timeAmount(withMinimumTimes(times)), absent / (answers + absent)).bounds ??
      NO_BOUNDS;
    return { ...level, timedOut, crowded, bounds: [low, timedOut > 0 ? Infinity : high] };
  }
  const taskOf = readTasks(run);
  const tasks = groupBy(all, ([id]) => taskOf(id)).map((task) => task.map(([, times]) => times));
  const measured = tasks.map((task) => task.flatMap(({ ms }) => ms));
  const interval = quantileInterval(measured, quantile);
  const unbounded = tasks.map((task) =>
    task.flatMap(({ ms, timedOut }) => ms.map((time, index) => (index < ms.length - timedOut ? time : Infinity))),
  );
  const least = tasks.map((task) => task.flatMap(({ leastMs }) => leastMs));
  const withAbsent = (values: number[][], time: number): Interval => {
    const filled = Array.from({ length: Math.ceil(absent / perConversation) }, () => Array(perConversation).fill(time));
    return quantileInterval([...values, ...filled], quantile);
  };
  const bounds: Interval =
    absent + timedOut === 0 && !crowded
      ? interval
      : [Math.min(interval[0], withAbsent(least, 0)[0]), Math.max(interval[1], withAbsent(unbounded, Infinity)[1])];
  return {
    value: observedQuantile(measured.flat(), quantile),
    interval,
    bounds,
    tasks: tasks.length,
    reading,
    timedOut,
    crowded,
  };
}

/** What is absent may have been nothing, or any amount. */
function meanLevel<Value>(
  run: StoredRun,
  reading: Reading<Value>,
  toAmount: (value: Value) => MeanTerm,
  absentShare: number,
): Level {
  const taskOf = readTasks(run);
  const amounts = [...reading.values].map(([id, value]) => ({ ...toAmount(value), cluster: taskOf(id) }));
  const interval = meanInterval(amounts);
  const bounds: Interval | undefined =
    interval && absentShare > 0 ? [interval[0] * (1 - absentShare), Infinity] : interval;
  return { value: meanOf(amounts), interval, bounds, tasks: countClusters(amounts), reading };
}

function crowdAdvice({ manifest }: StoredRun, { unit }: AmountMetric): string {
  return unit === 'ms' && manifest.concurrency !== 1
    ? " If the agent's server queues requests, lower --concurrency."
    : '';
}
