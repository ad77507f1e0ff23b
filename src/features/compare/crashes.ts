import { type Pairing, resultsOf } from './pair.ts';

export interface Crashes {
  side: 'base' | 'candidate';
  /** The paired conversations that ended in the agent's error. */
  count: number;
  of: number;
  /** The first one's message. A baseline keeps none. */
  error?: string;
}

/** A crash counts as a failure, so the rates alone would show a broken agent as a slightly worse one. */
export function findCrashes(pairing: Pairing): Crashes | undefined {
  const countIn = (side: Crashes['side']): Crashes => {
    const results = pairing.pairs.flatMap(({ scenario }) => resultsOf(pairing[side], scenario));
    const crashed = results.filter(({ ending }) => ending === 'agent_error');
    return { side, count: crashed.length, of: results.length, error: crashed[0]?.error };
  };
  const [base, candidate] = [countIn('base'), countIn('candidate')];
  if (candidate.count * base.of > base.count * candidate.of) return candidate;
  return [candidate, base].find(({ count, of }) => count * 2 > of);
}
