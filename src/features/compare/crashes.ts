import { type Pairing, resultsOf } from './pair.ts';
import { hasCrashed } from './side.ts';

export interface Crashes {
  side: 'base' | 'candidate';
  /** The paired conversations that ended in the agent's error, or that it left unanswered. */
  count: number;
  of: number;
  /** The first one's message. A baseline keeps none. */
  error?: string;
}

/** A crash counts as a failure, so the rates alone would show a broken agent as a slightly worse one. */
export function findCrashes(pairing: Pairing): Crashes | undefined {
  const countIn = (side: Crashes['side']): Crashes => {
    const results = pairing.pairs.flatMap(({ scenario }) => resultsOf(pairing[side], scenario));
    // A log that ends on the user's message was cut off there, which is no crash.
    const isLog = Boolean(pairing[side].run?.manifest.imported_from);
    const crashed = results.filter((result) => hasCrashed(result) && !(isLog && result.ending === 'unanswered'));
    const [first] = crashed;
    const error = first?.ending === 'unanswered' ? 'The agent returned without answering.' : first?.error;
    return { side, count: crashed.length, of: results.length, error };
  };
  const [base, candidate] = [countIn('base'), countIn('candidate')];
  if (candidate.count * base.of > base.count * candidate.of) return candidate;
  return [candidate, base].find(({ count, of }) => count * 2 > of);
}
