import { sum } from './descriptive.ts';
import { type Interval, wilson } from './interval.ts';

/** Successes among trials: usually one scenario's replicates. */
export interface Tally {
  passed: number;
  of: number;
}

export function addTallies(one: Tally, other: Tally = { passed: 0, of: 0 }): Tally {
  return { passed: one.passed + other.passed, of: one.of + other.of };
}

/** The interval of the pooled rate, given one tally per scenario. */
export function clusteredInterval(tallies: readonly Tally[]): Interval {
  const { passed, of } = effectiveTally(tallies);
  return wilson(passed, of);
}

/**
 * The independent trials that the tallies are worth. Replicates of a scenario resemble each other, so they count
 * only for as much as the spread between scenarios allows (Korn and Graubard).
 */
export function effectiveTally(tallies: readonly Tally[]): Tally {
  const tried = tallies.filter(({ of }) => of > 0);
  const passed = sum(tried, (tally) => tally.passed);
  const trials = sum(tried, (tally) => tally.of);
  if (trials === tried.length) return { passed, of: trials };
  const rate = passed / trials;
  const size = effectiveSize(tried, rate, trials);
  return { passed: rate * size, of: size };
}

function effectiveSize(tallies: readonly Tally[], rate: number, trials: number): number {
  const scenarios = tallies.length;
  // What the trials are worth if replicates always agree: the number of scenarios, when tallies are of one size.
  const least = trials ** 2 / sum(tallies, ({ of }) => of ** 2);
  if (scenarios === 1 || rate === 0 || rate === 1) return least;
  const squares = sum(tallies, ({ passed, of }) => (passed - rate * of) ** 2);
  const variance = (squares / trials ** 2) * (scenarios / (scenarios - 1));
  return Math.min(trials, Math.max(least, (rate * (1 - rate)) / variance));
}

/** The chance that k replicates of a scenario all pass, for k = 1 up to the smallest tally that has trials. */
export function passK(tallies: readonly Tally[]): number[] {
  const tried = tallies.filter(({ of }) => of > 0);
  const largestK = tried.reduce((least, { of }) => Math.min(least, of), tried[0]?.of ?? 0);
  return Array.from(
    { length: largestK },
    (_, index) => sum(tried, (tally) => allPass(tally, index + 1)) / tried.length,
  );
}

/** C(passed, k) / C(of, k): the chance that k trials drawn from the tally all passed. */
export function allPass({ passed, of }: Tally, k: number): number {
  if (passed < k) return 0;
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= (passed - drawn) / (of - drawn);
  return chance;
}
