import { createRequire } from 'node:module';
import type { Tally } from './rate.ts';

/** The part of jstat that is used. It ships no types. */
interface JStat {
  ibeta(x: number, a: number, b: number): number;
  ibetainv(p: number, a: number, b: number): number;
  gammapinv(p: number, shape: number): number;
  combinationln(n: number, k: number): number;
  studentt: Record<'cdf' | 'inv', (value: number, degrees: number) => number>;
  normal: Record<'cdf' | 'inv', (value: number, mean: number, deviation: number) => number>;
}

let loaded: JStat | undefined;

/** Loaded on first use: a plain run needs none of it, and importing it takes 25 ms. */
function jStat(): JStat {
  loaded ??= createRequire(import.meta.url)('jstat') as JStat;
  return loaded;
}

export function normalBelow(z: number): number {
  return jStat().normal.cdf(z, 0, 1);
}

export function normalQuantile(share: number): number {
  return jStat().normal.inv(share, 0, 1);
}

export function studentBelow(t: number, degrees: number): number {
  return jStat().studentt.cdf(t, degrees);
}

export function studentQuantile(share: number, degrees: number): number {
  return jStat().studentt.inv(share, degrees);
}

export function betaQuantile(share: number, a: number, b: number): number {
  return jStat().ibetainv(share, a, b);
}

export function gammaQuantile(share: number, shape: number): number {
  return jStat().gammapinv(share, shape);
}

export function binomialExactly(successes: number, trials: number, rate: number): number {
  if (rate === 1) return successes === trials ? 1 : 0;
  const logOrders = jStat().combinationln(trials, successes);
  return Math.exp(logOrders + successes * Math.log(rate) + (trials - successes) * Math.log1p(-rate));
}

export function binomialAtLeast(successes: number, trials: number, rate: number): number {
  if (successes <= 0) return 1;
  return successes > trials ? 0 : jStat().ibeta(rate, successes, trials - successes + 1);
}

/** Every number of passes that the candidate could have if both tallies' trials were shuffled between them, with its chance. */
export function hypergeometric(base: Tally, candidate: Tally): { passed: number; chance: number }[] {
  const passes = base.passed + candidate.passed;
  const fewest = Math.max(0, passes - base.of);
  const logSplits = jStat().combinationln(base.of + candidate.of, passes);
  return Array.from({ length: Math.min(passes, candidate.of) - fewest + 1 }, (_, index) => {
    const passed = fewest + index;
    const logWays = jStat().combinationln(candidate.of, passed) + jStat().combinationln(base.of, passes - passed);
    return { passed, chance: Math.exp(logWays - logSplits) };
  });
}
