import {
  assertDifference,
  differenceOf,
  type PairedResult,
  summariseDifferences,
  type TallyPair,
} from './differences.ts';
import { mcnemar } from './exact.ts';
import { redealTrials, signFlip } from './permutation.ts';
import { intervalAgreeingWith, tango } from './tango.ts';

/** Compares two systems, given one pair per scenario, by the method that fits. Pairs with an empty side are left out. */
export function comparePairs(pairs: readonly TallyPair[]): PairedResult {
  const tried = pairs.filter(({ base, candidate }) => base.of > 0 && candidate.of > 0);
  const differences = tried.map(differenceOf);
  const summary = summariseDifferences(differences);
  if (tried.every(({ base, candidate }) => base.of === 1 && candidate.of === 1)) {
    const { gained, lost } = summary;
    return { method: 'mcnemar', ...summary, p: mcnemar(gained, lost), interval: tango(gained, lost, summary.pairs) };
  }
  // One trial against ten of a reliable agent is mostly a little better and rarely much worse.
  // Flipping signs takes that skew for a change, so uneven tallies must also pass a test that expects it.
  const even = tried.every(({ base, candidate }) => base.of === candidate.of);
  const p = Math.max(signFlip(differences), even ? 0 : redealTrials(tried));
  return { method: 'sign_flip', ...summary, p, interval: intervalAgreeingWith(p, summary) };
}

/** The same for any score between 0 and 1, such as progress or pass^k, given each scenario's difference. */
export function compareDifferences(differences: readonly number[]): PairedResult {
  differences.forEach(assertDifference);
  const summary = summariseDifferences(differences);
  const p = signFlip(differences);
  return { method: 'sign_flip', ...summary, p, interval: intervalAgreeingWith(p, summary) };
}
