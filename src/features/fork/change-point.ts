import { sum } from '../../stats/descriptive.ts';
import type { Tally } from '../../stats/rate.ts';

/** Beta priors: up to the fault a branch may pass at any rate, and after it seldom or never. */
const BEFORE = { passes: 1, failures: 1 };
const AFTER = { passes: 0.2, failures: 4 };

/** For each turn from 1, the chance that it is the last from which a branch can pass. `tallies` start at turn 1. */
export function faultChances(tallies: readonly Tally[]): number[] {
  const logs = tallies.map(
    (_, index) => logLikelihood(tallies.slice(0, index + 1), BEFORE) + logLikelihood(tallies.slice(index + 1), AFTER),
  );
  const weights = logs.map((log) => Math.exp(log - Math.max(...logs)));
  const total = sum(weights, Number);
  return weights.map((weight) => weight / total);
}

/** Of trials that share one unknown rate, as a product of each one's chance given those before it. */
function logLikelihood(tallies: readonly Tally[], { passes, failures }: typeof BEFORE): number {
  const passed = sum(tallies, (tally) => tally.passed);
  let log = 0;
  for (let trial = 0, of = sum(tallies, (tally) => tally.of); trial < of; trial++) {
    log += Math.log((trial < passed ? passes + trial : failures + trial - passed) / (passes + failures + trial));
  }
  return log;
}
