import { fisherExact } from '../../stats/exact.ts';
import { ALPHA } from '../../stats/interval.ts';
import type { Tally } from '../../stats/rate.ts';

/**
 * One pass cannot tell a steady scenario from one that rarely passes and was lucky, however often the candidate is
 * rerun. So a baseline holds this many passes of each scenario that has not failed.
 */
export const STEADY_PASSES = 3;
/** Half of the 5% of false alarms, shared out among the scenarios. The suite's own test has the other half. */
const LEVEL = ALPHA / 2;
const MIN_RERUNS = 3;

/** A scenario that did worse than in the baseline. */
export interface Suspect {
  scenario: string;
  /** With the baseline's own reruns. */
  base: Tally;
  candidate: Tally;
  reruns: Tally;
}

/** The failures in a row that would now confirm a regression: 0 if it stands confirmed, undefined if it is cleared. */
export type RegressionRule = (suspect: Suspect) => number | undefined;

/** Fisher's exact test on each scenario, corrected for how many were looked at. */
export function regressionRule(scenarios: number): RegressionRule {
  const steady = { passed: STEADY_PASSES, of: STEADY_PASSES };
  const isSignificant = (base: Tally, candidate: Tally): boolean =>
    fisherExact(base, candidate, 'lower') <= LEVEL / scenarios;
  // No scenario gets more tries than it takes to show that a steady one now always fails.
  let maxTries = 1;
  while (!isSignificant(steady, { passed: 0, of: maxTries })) maxTries++;

  return ({ base: given, candidate, reruns }) => {
    const base = isThin(given) ? steady : given;
    const hasHalved = ({ passed, of }: Tally): boolean => 2 * passed * base.of <= base.passed * of;
    const [passed, tries] = [candidate.passed + reruns.passed, candidate.of + reruns.of];
    const limit = Math.max(maxTries, candidate.of + MIN_RERUNS, tries);
    if (!hasHalved({ passed, of: tries }) || !isSignificant(base, { passed, of: limit })) return undefined;
    let more = Math.max(0, MIN_RERUNS - reruns.of);
    while (!isSignificant(base, { passed, of: tries + more })) more++;
    return more > 0 || hasHalved(reruns) ? more : undefined;
  };
}

/** Whether a scenario never failed, but ran too seldom to be known as steady. It is then assumed to be steady. */
export function isThin({ passed, of }: Tally): boolean {
  return passed === of && of < STEADY_PASSES;
}
