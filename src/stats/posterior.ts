import { quantiles } from './descriptive.ts';
import { betaQuantile, gammaQuantile } from './distributions.ts';
import type { Interval } from './interval.ts';
import { pick, type Random, seededRandom } from './random.ts';
import { effectiveTally, type Tally } from './rate.ts';

/** Draws one plausible value of an uncertain quantity. */
export type Posterior = (random: Random) => number;

const DRAWS = 5000;
const SHARES = Array.from({ length: 200 }, (_, index) => (index + 0.5) / 200);

/** A rate under Jeffreys' prior, given one tally per cluster. */
export function ratePosterior(tallies: readonly Tally[]): Posterior {
  const { passed, of } = effectiveTally(tallies);
  return tabulated((share) => betaQuantile(share, passed + 0.5, of - passed + 0.5));
}

/** The weight of one kind of item that was seen `count` times. Several together are a Dirichlet posterior. */
export function weightPosterior(count: number): Posterior {
  return tabulated((share) => gammaQuantile(share, count));
}

/** The middle 95% of a quantity computed from posteriors, stretched to hold its estimate. Seeded, so it never varies. */
export function propagate(estimate: number, quantity: Posterior): Interval {
  const random = seededRandom('posterior');
  const draws: number[] = [];
  while (draws.length < DRAWS) draws.push(quantity(random));
  const [low = estimate, high = estimate] = quantiles(draws, [0.025, 0.975]);
  return [Math.min(low, estimate), Math.max(high, estimate)];
}

function tabulated(quantileAt: (share: number) => number): Posterior {
  const values = SHARES.map(quantileAt);
  return (random) => pick(values, random);
}
