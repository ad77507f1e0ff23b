import type { Moments } from './differences.ts';
import { binomialAtLeast, binomialExactly, normalQuantile } from './distributions.ts';
import { boundary, Z_95 } from './interval.ts';

// Every size is for a two-sided test at 5%. Power is the chance of detecting the effect, if it is real.
const POWER = 0.8;

/** Scenarios in each of two independent arms to tell two rates apart. Not rounded; infinite for equal rates. */
export function scenariosPerArm(rate: number, otherRate: number, power: number = POWER): number {
  if (rate === otherRate) return Infinity;
  const pooled = (rate + otherRate) / 2;
  const spreadIfSame = Math.sqrt(2 * pooled * (1 - pooled));
  const spread = Math.sqrt(rate * (1 - rate) + otherRate * (1 - otherRate));
  return ((Z_95 * spreadIfSame + normalQuantile(power) * spread) / (rate - otherRate)) ** 2;
}

/**
 * Pairs for McNemar's exact test to detect `effect`; infinite for no effect. `discordance` is the share of pairs
 * that flip either way, and is raised to the effect where it is less: a change must flip that many.
 */
export function pairsNeeded(effect: number, discordance: number, power: number = POWER): number {
  if (effect === 0) return Infinity;
  const isEnough = (pairs: number): boolean => pairedPower(Math.floor(pairs), Math.abs(effect), discordance) >= power;
  const plenty = (100 * Math.max(Math.abs(effect), discordance)) / effect ** 2;
  return Math.floor(boundary(plenty, 0, isEnough));
}

/** The smallest effect that this many pairs detect; undefined when they are too few to detect any. */
export function smallestDetectableEffect(
  pairs: number,
  discordance: number,
  power: number = POWER,
): number | undefined {
  const isDetected = (effect: number): boolean => pairedPower(pairs, effect, discordance) >= power;
  return isDetected(1) ? boundary(1, 0, isDetected) : undefined;
}

/** How many more pairs would likely settle a comparison if its difference is real; undefined when it shows none. */
export function furtherPairs({ pairs, difference, discordance }: Moments): number | undefined {
  if (difference === 0) return undefined;
  // With replicates scenarios move by less than a whole flip, and the test does not depend on scale.
  const step = Math.min(1, discordance / Math.abs(difference));
  return Math.max(1, pairsNeeded(difference / step, discordance / step ** 2) - pairs);
}

/** Sums over the number of pairs that flip. The usual normal formula promises power that the exact test lacks. */
function pairedPower(pairs: number, effect: number, discordance: number): number {
  const flipRate = Math.min(1, Math.max(effect, discordance));
  const shareWithEffect = Math.min(1, (1 + effect / flipRate) / 2);
  const spread = Math.sqrt(pairs * flipRate * (1 - flipRate));
  const reach = 6 * spread + 3;
  const most = Math.min(pairs, pairs * flipRate + reach);
  const stride = Math.max(1, Math.floor(spread / 10));
  let power = 0;
  for (let flips = Math.max(0, Math.floor(pairs * flipRate - reach)); flips <= most; flips += stride) {
    const significant = Math.ceil((flips + 1 + Z_95 * Math.sqrt(flips)) / 2);
    power += stride * binomialExactly(flips, pairs, flipRate) * binomialAtLeast(significant, flips, shareWithEffect);
  }
  return power;
}
