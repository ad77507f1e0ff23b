import { groupByCluster } from './clusters.ts';
import { sum } from './descriptive.ts';
import { ALPHA, type Interval, Z_95 } from './interval.ts';
import { type Contrast, contrastOf, MIN_TASKS, type Paired } from './means.ts';
import { seededRandom } from './random.ts';
import { clusteredInterval } from './rate.ts';

/** A long list of values is tried at this many evenly spaced ranks, which can only widen the interval. */
const MAX_RANKS = 400;
const RESAMPLES = 1000;

/** The values of several clusters in one order, each with the index of its cluster. */
type Ranked = { value: number; cluster: number }[];

/** The least value that this share of the values does not exceed. Unlike an interpolated one, it is a value that was seen. */
export function observedQuantile(values: readonly number[], share: number): number {
  return new Float64Array(values).sort()[Math.ceil(share * values.length - 1e-9) - 1] ?? Number.NaN;
}

/** The fewest tasks on which a quantile has an upper bound. */
export function tasksToBound(share: number): number {
  return Math.ceil((Z_95 ** 2 * share) / (1 - share));
}

/**
 * The interval of a quantile of values that cannot be negative, given each task's values. A bound holds if the interval
 * of the share of values up to it excludes `share`, there and at every value beyond. The upper one may be infinite.
 */
export function quantileInterval(tasks: readonly (readonly number[])[], share: number): Interval {
  const ranked = rank(tasks);
  const stride = Math.ceil(ranked.length / MAX_RANKS);
  /** Goes inward from one end, for as long as the values that were passed are too few to hold the quantile. */
  function bound(order: Ranked, tail: number, outermost: number): number {
    const beyond = tasks.map(({ length }) => ({ passed: 0, of: length }));
    let found = outermost;
    for (const [index, { value, cluster }] of order.entries()) {
      if (index % stride === 0) {
        if (clusteredInterval(beyond)[1] >= tail) break;
        found = value;
      }
      const tally = beyond[cluster];
      if (tally) tally.passed++;
    }
    return found;
  }
  return [bound(ranked, share, 0), bound(ranked.toReversed(), 1 - share, Infinity)];
}

/** Compares a quantile of two sides by a seeded percentile bootstrap, which draws whole tasks and keeps their pairs. */
export function compareQuantiles(pairs: readonly Paired<readonly number[]>[], share: number): Contrast {
  const tasks = groupByCluster(pairs);
  const [base = [], candidate = []] = (['base', 'candidate'] as const).map((side) =>
    rank(tasks.map((task) => task.flatMap((both) => both[side]))),
  );
  const both = (weights: Uint32Array): [number, number] => [
    weightedQuantile(base, weights, share),
    weightedQuantile(candidate, weights, share),
  ];
  const contrast = contrastOf(...both(new Uint32Array(tasks.length).fill(1)));
  if (tasks.length < MIN_TASKS) return contrast;
  const random = seededRandom('quantile');
  const draws = Array.from({ length: RESAMPLES }, () => {
    const weights = new Uint32Array(tasks.length);
    for (const _ of tasks) {
      const drawn = Math.floor(random() * tasks.length);
      weights[drawn] = (weights[drawn] ?? 0) + 1;
    }
    return both(weights);
  });
  const middle = (values: number[]): Interval => [
    observedQuantile(values, ALPHA / 2),
    observedQuantile(values, 1 - ALPHA / 2),
  ];
  const differences = draws.map(([before, after]) => after - before);
  const rarer = Math.min(...[1, -1].map((sign) => sum(differences, (one) => Number(sign * one <= 0))));
  return {
    ...contrast,
    interval: draws.every(([before]) => before > 0)
      ? middle(draws.map(([before, after]) => after / before))
      : undefined,
    differenceInterval: middle(differences),
    p: Math.min(1, (2 * rarer) / RESAMPLES),
  };
}

function rank(tasks: readonly (readonly number[])[]): Ranked {
  return tasks
    .flatMap((values, cluster) => values.map((value) => ({ value, cluster })))
    .sort((a, b) => Number(a.value > b.value) - Number(a.value < b.value));
}

function weightedQuantile(ranked: Ranked, weights: Uint32Array, share: number): number {
  let left = share * sum(ranked, ({ cluster }) => weights[cluster] ?? 0) - 1e-9;
  for (const { value, cluster } of ranked) {
    left -= weights[cluster] ?? 0;
    if (left <= 0) return value;
  }
  return Number.NaN;
}
