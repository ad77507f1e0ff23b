import { differenceOf, ROUNDING } from '../../stats/differences.ts';
import type { Tally } from '../../stats/rate.ts';
import { passedOf, type Result } from '../../store/result.ts';
import { type Divergence, explainVerdict, findDivergence } from '../metrics/index.ts';
import { type Pair, type Pairing, resultsOf } from './pair.ts';
import type { Side } from './side.ts';

/** Each explained flip costs two conversations read from disk. */
const MAX_EXPLAINED = 200;

export interface Flip {
  scenario: string;
  /** Its id in the base, if it was renamed. */
  formerId?: string;
  change: 'gained' | 'lost';
  /** `replicate` is the conversation that stands for the flip. */
  base: Tally & { replicate?: number };
  candidate: Tally & { replicate?: number };
  /** Why the conversation that failed did. */
  reason?: string;
  /** Null when the two are the same. Absent against a baseline, and past the first 200 flips each way. */
  parting?: Divergence | null;
}

/** The losses first, and of each kind the largest first. */
export function findFlips(pairing: Pairing, pairs: readonly Pair[]): Flip[] {
  const moved = (sign: number): Pair[] =>
    pairs
      .filter((both) => sign * differenceOf(both) > ROUNDING)
      .sort((a, b) => sign * (differenceOf(b) - differenceOf(a)));
  return [
    ...moved(-1).map((both, index) => describeFlip(pairing, both, 'lost', index < MAX_EXPLAINED)),
    ...moved(1).map((both, index) => describeFlip(pairing, both, 'gained', index < MAX_EXPLAINED)),
  ];
}

function describeFlip(pairing: Pairing, both: Pair, change: Flip['change'], isExplained: boolean): Flip {
  const { base, candidate, outcomeOf } = pairing;
  const having = (side: Side, outcome: boolean): Result[] =>
    resultsOf(side, both.scenario).filter((result) => passedOf(result) !== null && outcomeOf(result) === outcome);
  const [befores, afters] = [having(base, change === 'lost'), having(candidate, change === 'gained')];
  // The same replicate met the same user, so its two conversations first differ where the change had an effect.
  const byReplicate = new Map(befores.map((result) => [result.replicate, result]));
  const after = afters.find(({ replicate }) => byReplicate.has(replicate)) ?? afters[0];
  const before = (after && byReplicate.get(after.replicate)) ?? befores[0];
  const flip: Flip = {
    scenario: both.scenario,
    formerId: base.scenarios.get(both.scenario)?.formerId,
    change,
    base: { passed: both.base.passed, of: both.base.of, replicate: base.run && before?.replicate },
    candidate: { passed: both.candidate.passed, of: both.candidate.of, replicate: after?.replicate },
  };
  if (!before || !after || !candidate.run) return flip;
  if (change === 'lost' || base.run) [flip.reason] = explainVerdict(change === 'lost' ? after : before);
  if (isExplained && base.run) {
    flip.parting = findDivergence(base.run.publishable(before).events, candidate.run.publishable(after).events) ?? null;
  }
  return flip;
}
