import { type Clustered, groupByCluster } from '../../stats/clusters.ts';
import { sum } from '../../stats/descriptive.ts';
import {
  differenceOf,
  meanDifference,
  type PairedResult,
  ROUNDING,
  summariseDifferences,
  type TallyPair,
} from '../../stats/differences.ts';
import type { Interval } from '../../stats/interval.ts';
import { ALPHA } from '../../stats/interval.ts';
import { comparePairs, holm } from '../../stats/paired.ts';
import type { Tally } from '../../stats/rate.ts';
import { sequentialTest } from '../../stats/sequential.ts';
import { passedOf, type Result } from '../../store/result.ts';
import { compareText } from '../../util/text.ts';
import { indexBy } from '../metrics/index.ts';
import { type Floor, floorOn, storedFloors } from './floor.ts';
import type { Counts, Pair, Pairing } from './pair.ts';

export type Direction = 'better' | 'worse';

/** The figures are those of the scored conversations, and differences are candidate minus base. */
export interface Decision extends PairedResult {
  verdict: Direction | 'undecided';
  undecidedBecause?: 'unpaired' | 'chance' | 'noise_floor' | 'unscored';
  /** The unscored conversations of paired scenarios. */
  unscored: number;
  /** The interval, widened to cover any outcome of the unscored conversations. Rules go by this. */
  bounds: Interval;
  /** Null when none is stored for this setup, or something other than passing is compared. */
  noiseFloor: Floor | null;
}

interface UnscoredTests extends Pick<Decision, 'unscored' | 'bounds'> {
  scored: PairedResult;
  adverse: Record<Direction, PairedResult>;
}

export function decideDirection(pairing: Pairing): Decision {
  const { pairs, comparable, stoppedEarly } = pairing;
  const { scored, unscored, adverse, bounds } = testWithUnscored(pairs, stoppedEarly ? testInOrder : comparePairs);
  const noiseFloor = findFloor(pairing, stoppedEarly ? pairs.slice(0, scored.pairs) : pairs);
  const direction = scored.difference > 0 ? 'better' : 'worse';
  // What counts against one verdict counts for the other.
  const mightShow = shows('better', adverse.worse) || shows('worse', adverse.better);
  const obstacles: [Decision['undecidedBecause'], boolean][] = [
    ['unpaired', !comparable],
    ['unscored', unscored > 0 && (scored.pairs === 0 || (mightShow && !shows(direction, scored)))],
    ['chance', !shows(direction, scored)],
    ['noise_floor', !shows(direction, scored, noiseFloor)],
    ['unscored', !shows(direction, adverse[direction], noiseFloor)],
  ];
  const [undecidedBecause] = obstacles.find(([, holds]) => holds) ?? [];
  const verdict = undecidedBecause ? 'undecided' : direction;
  return { ...scored, verdict, undecidedBecause, unscored, bounds, noiseFloor: noiseFloor ?? null };
}

/** A test on the scored conversations, and again with the unscored ones counted against each verdict. */
export function testWithUnscored(
  pairs: readonly Pair[],
  test: (pairs: readonly (TallyPair & Clustered)[]) => PairedResult,
): UnscoredTests {
  const scored = test(pairs);
  const unscored = sum(pairs, ({ base, candidate }) => base.unscored + candidate.unscored);
  const worstCase = (direction: Direction): PairedResult =>
    unscored === 0 ? scored : test(pairs.map((both) => ({ ...both, ...resolvedAgainst(direction, both) })));
  const adverse = { better: worstCase('better'), worse: worstCase('worse') };
  const bounds: Interval = [
    Math.min(scored.interval[0], adverse.better.interval[0]),
    Math.max(scored.interval[1], adverse.worse.interval[1]),
  ];
  return { scored, unscored, adverse, bounds };
}

/** Whether a result passes the test in this direction, and clears the floor. */
export function shows(direction: Direction, { p, difference }: PairedResult, floor?: Floor): boolean {
  return p < ALPHA && (direction === 'better' ? difference : -difference) > (floor?.share ?? 0) + ROUNDING;
}

/** The pair as it would be if every unscored conversation had gone against a verdict. */
export function resolvedAgainst(direction: Direction, pair: Pick<Pair, 'base' | 'candidate'>): TallyPair {
  const resolved = ({ passed, of, unscored }: Counts, passes: boolean): Tally => ({
    passed: passed + (passes ? unscored : 0),
    of: of + unscored,
  });
  return {
    base: resolved(pair.base, direction === 'better'),
    candidate: resolved(pair.candidate, direction === 'worse'),
  };
}

/** Whether a model was asked where a recording would have pinned the answer. */
export function missedRecordings({ cassette = {} }: Result): boolean {
  return [cassette.user, cassette.goal_check, cassette.judge].some((counts) => counts?.misses || counts?.stale);
}

function testInOrder(pairs: readonly (TallyPair & Clustered)[]): PairedResult {
  const test = sequentialTest(ALPHA);
  const tasks = groupByCluster(pairs.filter(({ base, candidate }) => base.of > 0 && candidate.of > 0));
  for (const task of tasks) test.add(meanDifference(task));
  const { settled: _settled, eValue: _eValue, ...result } = test.result();
  const { pairs: used, gained, lost } = summariseDifferences(tasks.slice(0, result.pairs).flat().map(differenceOf));
  return used === result.pairs ? result : { ...result, pairs: used, gained, lost, clusters: result.pairs };
}

function findFloor({ base, candidate, outcomeOf }: Pairing, pairs: readonly Pair[]): Floor | undefined {
  const { run } = candidate;
  if (!run || outcomeOf !== passedOf) return undefined;
  const ids = pairs.map(({ scenario }) => scenario);
  return floorOn(storedFloors(run.root, [base, candidate]), ids, run.results().some(missedRecordings));
}

export interface SliceComparison extends PairedResult, Pick<Decision, 'verdict'> {
  tag: string;
  /** By Holm's method over all tags, with unscored conversations counted against the difference. */
  adjustedP: number;
}

/** The tags that moved most surely come first. Each must clear the noise floor of its own scenarios. */
export function compareSlices({ base, candidate, pairs }: Pairing, { noiseFloor }: Decision): SliceComparison[] {
  const floors = noiseFloor && candidate.run ? storedFloors(candidate.run.root, [base, candidate]) : [];
  const slices = [...indexBy(pairs, ({ tags }) => tags)].map(([tag, tagged]) => {
    const { scored, adverse } = testWithUnscored(tagged, comparePairs);
    const direction = scored.difference > 0 ? ('better' as const) : ('worse' as const);
    return { tag, tagged, scored, direction, adverse: adverse[direction] };
  });
  const adjusted = holm(slices.map(({ scored, adverse }) => Math.max(scored.p, adverse.p)));
  return slices
    .map(({ tag, tagged, scored, direction, adverse }, index): SliceComparison => {
      const adjustedP = adjusted[index] ?? 1;
      const ids = tagged.map(({ scenario }) => scenario);
      const holds = shows(direction, { ...adverse, p: adjustedP }, floorOn(floors, ids, noiseFloor?.users === 'fresh'));
      return { tag, ...scored, adjustedP, verdict: holds ? direction : 'undecided' };
    })
    .sort((a, b) => a.adjustedP - b.adjustedP || compareText(a.tag, b.tag));
}
