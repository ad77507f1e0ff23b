import { sum } from './descriptive.ts';
import { differenceOf, ROUNDING, type TallyPair } from './differences.ts';
import { hypergeometric, normalBelow } from './distributions.ts';

/** One pair's difference, and those that it could as well have shown if nothing had changed. Their mean is zero. */
interface Term {
  observed: number;
  outcomes: { value: number; chance: number }[];
}

/** Holds every fraction of up to ten replicates exactly. Finer ones are rounded to it, which keeps the test valid. */
const FINEST_GRID = 2520;
/** Past this many additions there are enough terms for the normal curve. */
const EXACT_WORK = 5_000_000;

/** The two-sided p of the sum, when each difference is as likely to have had the other sign. */
export function signFlip(differences: readonly number[]): number {
  const moved = differences.filter((difference) => Math.abs(difference) > ROUNDING);
  return permutationP(
    moved.map((observed) => ({ observed, outcomes: [observed, -observed].map((value) => ({ value, chance: 0.5 })) })),
  );
}

/** The two-sided p of the sum, when each pair's trials are shuffled between its two sides. */
export function permuteTrials(pairs: readonly TallyPair[]): number {
  const terms = pairs.map(({ base, candidate }) => ({
    observed: differenceOf({ base, candidate }),
    outcomes: hypergeometric(base, candidate).map(({ passed, chance }) => ({
      value: passed / candidate.of - (base.passed + candidate.passed - passed) / base.of,
      chance,
    })),
  }));
  return permutationP(terms.filter(({ outcomes }) => outcomes.length > 1));
}

function permutationP(terms: readonly Term[]): number {
  const total = sum(terms, ({ observed }) => observed);
  if (Math.abs(total) <= ROUNDING) return 1;
  const grid = commonDenominator(terms);
  const steps = (value: number): number => Math.sign(total * value) * Math.round(Math.abs(value) * grid);

  // Counted as shortfalls from each term's most extreme outcome, only sums up to the observed one need tracking.
  const extreme = ({ outcomes }: Term): number =>
    outcomes.reduce((most, { value }) => Math.max(most, steps(value)), -Infinity);
  const allowed = sum(terms, (term) => extreme(term) - steps(term.observed));
  if (allowed * sum(terms, ({ outcomes }) => outcomes.length) > EXACT_WORK) {
    const variance = sum(terms, ({ outcomes }) => sum(outcomes, ({ value, chance }) => chance * value ** 2));
    return Math.min(1, 2 * normalBelow((1 / grid - Math.abs(total)) / Math.sqrt(variance)));
  }

  let chances = new Float64Array(allowed + 1).fill(1, 0, 1);
  let next = new Float64Array(allowed + 1);
  for (const term of terms) {
    const most = extreme(term);
    for (const { value, chance } of term.outcomes) addShifted(next, chances, most - steps(value), chance);
    [chances, next] = [next, chances.fill(0)];
  }
  return Math.min(1, 2 * chances.reduce((tail, chance) => tail + chance));
}

function addShifted(target: Float64Array, source: Float64Array, shift: number, weight: number): void {
  for (let index = shift; index < target.length; index++) {
    target[index] = (target[index] ?? 0) + weight * (source[index - shift] ?? 0);
  }
}

function commonDenominator(terms: readonly Term[]): number {
  const distinct = new Set<number>();
  for (const { outcomes } of terms) for (const { value } of outcomes) distinct.add(value);
  const values = [...distinct];
  for (let grid = 1; grid < FINEST_GRID; grid++) {
    if (values.every((value) => Math.abs(value * grid - Math.round(value * grid)) < 1e-9)) return grid;
  }
  return FINEST_GRID;
}
