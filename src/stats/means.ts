import { type Clustered, groupByCluster } from './clusters.ts';
import { sum } from './descriptive.ts';
import type { Interval } from './interval.ts';
import { jackknife } from './jackknife.ts';

/** As for passes, where it takes six flips: fewer tasks that agree could do so by chance. */
export const MIN_TASKS = 6;

/** What one scenario adds to a mean that cannot be negative, such as its milliseconds and its answers. */
export interface MeanTerm {
  total: number;
  count: number;
}

export interface Paired<Value> extends Clustered {
  base: Value;
  candidate: Value;
}

/** Two amounts that cannot be negative. With too few tasks there are no intervals and no p. */
export interface Contrast {
  base: number;
  candidate: number;
  /** Candidate over base. Absent when the base is zero. */
  ratio?: number;
  interval?: Interval;
  /** Of candidate minus base. */
  differenceInterval?: Interval;
  p?: number;
}

export function meanOf(amounts: readonly MeanTerm[]): number {
  return sum(amounts, ({ total }) => total) / sum(amounts, ({ count }) => count);
}

export function meanInterval(amounts: readonly (MeanTerm & Clustered)[]): Interval | undefined {
  const rows = totalsByCluster(amounts, ({ total, count }) => [total, count]);
  if (rows.length < MIN_TASKS) return undefined;
  const mean = ([total = 0, count = 0]: readonly number[]): number => total / count;
  const logged = jackknife(rows, (totals) => Math.log(mean(totals)));
  if (logged) return exponentiate(logged.interval);
  const plain = jackknife(rows, mean)?.interval;
  return plain && [Math.max(0, plain[0]), plain[1]];
}

export function compareMeans(pairs: readonly Paired<MeanTerm>[]): Contrast {
  const contrast = contrastOf(meanOf(pairs.map(({ base }) => base)), meanOf(pairs.map(({ candidate }) => candidate)));
  const rows = totalsByCluster(pairs, ({ base, candidate }) => [
    base.total,
    base.count,
    candidate.total,
    candidate.count,
  ]);
  if (rows.length < MIN_TASKS) return contrast;
  const between = (combine: (before: number, after: number) => number): ReturnType<typeof jackknife> =>
    jackknife(rows, ([before = 0, ofBefore = 0, after = 0, ofAfter = 0]) =>
      combine(before / ofBefore, after / ofAfter),
    );
  const ratio = between((before, after) => Math.log(after / before));
  const difference = between((before, after) => after - before);
  return {
    ...contrast,
    interval: ratio && exponentiate(ratio.interval),
    differenceInterval: difference?.interval,
    p: (ratio ?? difference)?.p,
  };
}

export function contrastOf(base: number, candidate: number): Contrast {
  return { base, candidate, ratio: base > 0 ? candidate / base : undefined };
}

/**
 * The ratio of costs per success, given each scenario's cost as `total` and its pass rate as `count`. The jackknife sees
 * no doubt in outcomes that happen to agree. So the interval is at least that which the intervals of the ratio of costs
 * and of the difference in pass rates give together (Zou and Donner's method of variance estimates recovery).
 */
export function compareCostPerSuccess(pairs: readonly Paired<MeanTerm>[], passDifference: Interval): Contrast {
  const { base, candidate, ratio, interval } = compareMeans(pairs);
  const once = ({ total }: MeanTerm): MeanTerm => ({ total, count: 1 });
  const costs = compareMeans(
    pairs.map((both) => ({ ...both, base: once(both.base), candidate: once(both.candidate) })),
  );
  if (!ratio || !interval || !costs.ratio || !costs.interval) return { base, candidate, ratio };
  const [before = 0, after = 0] = (['base', 'candidate'] as const).map(
    (side) => sum(pairs, (both) => both[side].count) / pairs.length,
  );
  const reach = (cost: number, difference: number): number =>
    Math.hypot(Math.log(cost / (costs.ratio ?? 1)), Math.log(Math.max(0, before + difference) / after));
  const low = ratio * Math.exp(-reach(costs.interval[0], passDifference[1]));
  const high = ratio * Math.exp(reach(costs.interval[1], passDifference[0]));
  return { base, candidate, ratio, interval: [Math.min(low, interval[0]), Math.max(high, interval[1])] };
}

function totalsByCluster<Item extends Clustered>(items: readonly Item[], rowOf: (item: Item) => number[]): number[][] {
  return groupByCluster(items).map((cluster) =>
    cluster.map(rowOf).reduce((totals, row) => totals.map((total, column) => total + (row[column] ?? 0))),
  );
}

function exponentiate([low, high]: Interval): Interval {
  return [Math.exp(low), Math.exp(high)];
}
