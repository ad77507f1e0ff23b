import { sum } from './descriptive.ts';
import type { Interval } from './interval.ts';
import type { Tally } from './rate.ts';

/** One scenario under two agents. */
export interface TallyPair {
  base: Tally;
  candidate: Tally;
}

/** Differences are candidate minus base, one per scenario, each between -1 and 1. */
export interface DifferenceSummary {
  pairs: number;
  /** Pairs on which the candidate did better, by any amount. */
  gained: number;
  lost: number;
  /** The mean difference. */
  difference: number;
  /** The mean squared difference: without replicates, the share of pairs that flipped. */
  discordance: number;
}

export type Moments = Pick<DifferenceSummary, 'pairs' | 'difference' | 'discordance'>;

export interface PairedResult extends DifferenceSummary {
  method: 'mcnemar' | 'sign_flip' | 'e_value';
  /** Set when some pairs share a cluster. The test, the interval and the discordance are then of the clusters. */
  clusters?: number;
  interval: Interval;
  /** Two-sided. */
  p: number;
}

/** Fractions that cancel exactly leave less than this behind in floating point. */
export const ROUNDING = 1e-12;

export function differenceOf({ base, candidate }: TallyPair): number {
  return candidate.passed / candidate.of - base.passed / base.of;
}

/** What the sequential test takes from one cluster. */
export function meanDifference(pairs: readonly TallyPair[]): number {
  return sum(pairs, differenceOf) / pairs.length;
}

export function assertDifference(difference: number): void {
  if (!(Math.abs(difference) <= 1)) throw new RangeError(`A difference must be between -1 and 1, not ${difference}.`);
}

export function summariseDifferences(differences: readonly number[]): DifferenceSummary {
  const meanOf = (value: (difference: number) => number): number => sum(differences, value) / (differences.length || 1);
  const mean = meanOf((difference) => difference);
  return {
    pairs: differences.length,
    gained: differences.filter((difference) => difference > ROUNDING).length,
    lost: differences.filter((difference) => difference < -ROUNDING).length,
    difference: Math.abs(mean) < ROUNDING ? 0 : mean,
    discordance: meanOf((difference) => difference ** 2),
  };
}
