import { sum } from '../../stats/descriptive.ts';
import { ALPHA, type Interval } from '../../stats/interval.ts';
import {
  type Contrast,
  compareCostPerSuccess,
  compareMeans,
  type MeanTerm,
  meanOf,
  type Paired,
} from '../../stats/means.ts';
import { comparePairs } from '../../stats/paired.ts';
import { observedQuantile } from '../../stats/quantile.ts';
import {
  costAmount,
  type Gap,
  isDueToCrowding,
  type Reading,
  readCosts,
  storedMeasurements,
  type Times,
  timeAmount,
  timesByScenario,
} from '../metrics/index.ts';
import type { Pair, Pairing } from './pair.ts';
import type { Direction } from './verdict.ts';

/** Identical agents differ by some milliseconds between runs, as a process warms up, so less than this is no change. */
export const MIN_DIFFERENCE_MS = 50;

/** An amount of which less is better. A side is null where its figure is unknown. */
export interface AmountComparison {
  verdict: Direction | 'undecided' | 'unknown';
  undecidedBecause?: 'chance' | 'too_few' | 'too_small' | 'stopped_early' | 'concurrency' | 'crowded';
  base: number | null;
  candidate: number | null;
  /** Candidate over base. Absent when the base is zero. */
  ratio?: number;
  /** Of the ratio. */
  interval?: Interval;
  p?: number;
  /** The scenarios that have the figure on both sides. */
  pairs: number;
  /** Why it is unknown, or why some conversations or answers are left out. */
  gap?: Gap;
}

/** The mean cost of the agent's model calls in a conversation, in the currency of the project's prices. */
export interface CostComparison extends AmountComparison {
  /** The cost of all conversations over the number that passed. Null for a side on which none did. */
  perSuccess?: Pick<AmountComparison, 'base' | 'candidate' | 'ratio' | 'interval'>;
}

/** The mean time of an answer, in milliseconds. */
export interface LatencyComparison extends AmountComparison {
  spread?: Record<'base' | 'candidate', { answers: number; medianMs: number; p95Ms: number; timedOut: number }>;
}

/** The scenarios that have a figure on both sides, with each side's whole reading. */
export interface PairedReadings<Value> {
  pairs: (Paired<Value> & { pair: Pair })[];
  readings: Reading<Value>[];
}

export function pairReadings<Value>(
  { base, candidate, pairs, comparable }: Pairing,
  read: (sides: Pairing['base'][], ids: string[]) => Reading<Value>[],
): PairedReadings<Value> {
  const usable = comparable ? pairs : [];
  const readings = read(
    [base, candidate],
    usable.map(({ scenario }) => scenario),
  );
  const both = usable.flatMap((pair) => {
    const [before, after] = readings.map(({ values }) => values.get(pair.scenario));
    return before && after ? { base: before, candidate: after, cluster: pair.cluster, pair } : [];
  });
  return { pairs: both, readings };
}

export function mapPairs<From, To>(pairs: readonly Paired<From>[], convert: (value: From) => To): Paired<To>[] {
  return pairs.map(({ base, candidate, cluster }) => ({ base: convert(base), candidate: convert(candidate), cluster }));
}

export function compareCost(pairing: Pairing): CostComparison {
  const read = pairReadings(pairing, readCosts);
  const comparison = decide(read, costAmount, pairing.stoppedEarly ? 'stopped_early' : undefined);
  if (read.pairs.length === 0) return comparison;
  const passes = comparePairs(read.pairs.map(({ pair }) => pair));
  const { base, candidate, ratio, interval } = compareCostPerSuccess(read.pairs, passes.interval);
  const known = (cost: number): number | null => (Number.isFinite(cost) ? cost : null);
  const isDefined = Number.isFinite(base) && Number.isFinite(candidate);
  const change = isDefined && { ratio, interval: pairing.stoppedEarly ? undefined : interval };
  return { ...comparison, perSuccess: { base: known(base), candidate: known(candidate), ...change } };
}

export function compareLatency(pairing: Pairing): LatencyComparison {
  const read = pairReadings(pairing, timesByScenario);
  const obstacle = pairing.stoppedEarly ? 'stopped_early' : differInConcurrency(pairing) ? 'concurrency' : undefined;
  const decideOn = (pairs: typeof read.pairs): AmountComparison =>
    decide({ ...read, pairs }, timeAmount, obstacle, MIN_DIFFERENCE_MS);
  const measured = decideOn(read.pairs);
  const slower = measured.verdict === 'worse' ? 'candidate' : 'base';
  const isExplained =
    measured.verdict !== 'undecided' &&
    isDueToCrowding(read.pairs, slower, (pairs) => decideOn(pairs).verdict === measured.verdict);
  const comparison: AmountComparison = isExplained
    ? { ...measured, verdict: 'undecided', undecidedBecause: 'crowded' }
    : measured;
  if (read.pairs.length === 0) return comparison;
  const spreadOf = (times: Times[]): NonNullable<LatencyComparison['spread']>['base'] => {
    const all = times.flatMap(({ ms }) => ms);
    const [medianMs, p95Ms] = [observedQuantile(all, 0.5), observedQuantile(all, 0.95)];
    return { answers: all.length, medianMs, p95Ms, timedOut: sum(times, ({ timedOut }) => timedOut) };
  };
  const base = spreadOf(read.pairs.map((both) => both.base));
  return { ...comparison, spread: { base, candidate: spreadOf(read.pairs.map((both) => both.candidate)) } };
}

/** An agent may answer more slowly among more conversations, which would be our doing. */
export function differInConcurrency({ base, candidate }: Pairing): boolean {
  const [before, after] = [base, candidate]
    .map(storedMeasurements)
    .map((one) => 'concurrency' in one && one.concurrency);
  return before !== after;
}

function decide<Value>(
  { pairs, readings }: PairedReadings<Value>,
  toAmount: (value: Value) => MeanTerm,
  obstacle: AmountComparison['undecidedBecause'],
  minDifference = 0,
): AmountComparison {
  const gap = (readings.find(({ values, gap }) => gap && values.size === 0) ?? readings.find(({ gap }) => gap))?.gap;
  if (pairs.length === 0) {
    const [base = null, candidate = null] = readings.map(({ values }) =>
      values.size > 0 ? meanOf([...values.values()].map(toAmount)) : null,
    );
    return { verdict: 'unknown', base, candidate, pairs: 0, gap };
  }
  const { differenceInterval: _difference, ...whole } = compareMeans(mapPairs(pairs, toAmount));
  // An interval assumes a size that was chosen beforehand.
  const contrast: Contrast = obstacle === 'stopped_early' ? { ...whole, interval: undefined, p: undefined } : whole;
  const undecidedBecause = obstacle ?? findObstacle(contrast, minDifference);
  const verdict = undecidedBecause ? 'undecided' : contrast.candidate < contrast.base ? 'better' : 'worse';
  return { verdict, undecidedBecause, ...contrast, pairs: pairs.length, gap };
}

function findObstacle({ base, candidate, p }: Contrast, minDifference: number): AmountComparison['undecidedBecause'] {
  if (p === undefined) return 'too_few';
  if (Math.abs(candidate - base) < minDifference) return 'too_small';
  return p < ALPHA ? undefined : 'chance';
}
