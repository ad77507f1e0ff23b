import { sum } from './descriptive.ts';
import { betaQuantile, binomialAtLeast, hypergeometric } from './distributions.ts';
import type { Interval } from './interval.ts';
import type { Tally } from './rate.ts';

/** The exact two-sided interval for a rate, which never covers less than its confidence. */
export function clopperPearson(passed: number, of: number, confidence: number = 0.95): Interval {
  const tail = (1 - confidence) / 2;
  return [
    passed === 0 ? 0 : betaQuantile(tail, passed, of - passed + 1),
    passed === of ? 1 : betaQuantile(1 - tail, passed + 1, of - passed),
  ];
}

/** McNemar's exact two-sided p, from the pairs that flipped each way. */
export function mcnemar(gained: number, lost: number): number {
  if (Math.abs(gained - lost) <= 1) return 1;
  return roundP(2 * binomialAtLeast(Math.max(gained, lost), gained + lost, 0.5));
}

/** Fisher's exact p for two independent tallies. `lower` asks only whether the candidate's rate is below the base's. */
export function fisherExact(base: Tally, candidate: Tally, alternative: 'lower' | 'different'): number {
  const outcomes = hypergeometric(base, candidate);
  const observed = outcomes.find(({ passed }) => passed === candidate.passed)?.chance ?? 0;
  const asExtreme = outcomes.filter(({ passed, chance }) =>
    alternative === 'lower' ? passed <= candidate.passed : chance <= observed * (1 + 1e-7),
  );
  return roundP(sum(asExtreme, ({ chance }) => chance));
}

/** Drops rounding noise, which would otherwise decide on which side of 0.05 a p of exactly 1/20 falls. */
function roundP(p: number): number {
  return Math.min(1, Number(p.toPrecision(8)));
}
