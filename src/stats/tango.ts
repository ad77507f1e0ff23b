import type { Moments } from './differences.ts';
import { normalQuantile } from './distributions.ts';
import { ALPHA, boundary, type Interval, Z_95 } from './interval.ts';

/** Tango's score interval for (gained - lost) / pairs. */
export function tango(gained: number, lost: number, pairs: number): Interval {
  if (pairs === 0) return [-1, 1];
  const observed = { pairs, difference: (gained - lost) / pairs, discordance: (gained + lost) / pairs };
  return [scoreLimit(observed, -1, Z_95, 0), scoreLimit(observed, 1, Z_95, 0)];
}

/**
 * Tango's interval carried over to fractional differences, excluding zero exactly when `p` is below `ALPHA`.
 * Inverting the sign-flip test itself would give no width where nothing differed, though a few scenarios
 * that flip outright are easily missing from a small suite.
 */
export function intervalAgreeingWith(p: number, observed: Moments): Interval {
  const { pairs, difference, discordance } = observed;
  if (pairs === 0) return [-1, 1];
  const score = difference === 0 ? 0 : Math.abs(difference) * Math.sqrt(pairs / discordance);
  // Where the normal score and the exact test disagree, the end that faces zero shifts by the gap between them.
  const agrees = score > Z_95 === p < ALPHA;
  const facingZero = agrees ? Z_95 : Math.max(score / 2, Z_95 + score + normalQuantile(p / 2));
  const limit = (end: -1 | 1): number => {
    if (end * difference >= 0) return scoreLimit(observed, end, Z_95, discordance);
    // With small fractions, the score can reject zero and yet accept a difference beyond it.
    return scoreLimit(observed, p < ALPHA ? 0 : end, facingZero, discordance);
  };
  return [limit(-1), limit(1)];
}

/** The furthest true difference, towards `end`, that leaves the observed one within z standard errors. */
function scoreLimit(observed: Moments, end: -1 | 0 | 1, z: number, leastDiscordance: number): number {
  return boundary(observed.difference, end, (truth) => {
    const variance = Math.max(leastDiscordance, likeliestDiscordance(observed, truth)) - truth ** 2;
    return observed.pairs * (observed.difference - truth) ** 2 <= z ** 2 * variance;
  });
}

/** Tango's constrained maximum-likelihood estimate, written in moments rather than counts. */
function likeliestDiscordance({ difference, discordance }: Moments, truth: number): number {
  const half = (discordance + difference * truth) / 2;
  return half + Math.sqrt(Math.max(0, half ** 2 - difference * truth + truth ** 2 * (1 - discordance)));
}
