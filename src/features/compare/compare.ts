import { type ModelMove, movedModels } from '../../record/reported-models.ts';
import { sum } from '../../stats/descriptive.ts';
import type { Tally } from '../../stats/rate.ts';
import { furtherPairs } from '../../stats/size.ts';
import type { RunStatus } from '../../store/manifest.ts';
import type { Breach } from '../metrics/index.ts';
import { type BrokenCheck, findBrokenChecks, newBreaches } from './broken-checks.ts';
import { findChanges, type ScenarioChange } from './changes.ts';
import { type CostComparison, compareCost, compareLatency, type LatencyComparison } from './cost-and-latency.ts';
import { type Crashes, findCrashes } from './crashes.ts';
import { type Flip, findFlips } from './flips.ts';
import { type Counts, type Pairing, type PairOptions, pair, type Unpaired } from './pair.ts';
import { describeAmounts } from './render-amounts.ts';
import { describeAlerts, explainDecision, verdictText } from './sentence.ts';
import type { Comparable, Side } from './side.ts';
import { compareTurns, type TurnComparison } from './turns.ts';
import { compareSlices, type Decision, decideDirection, type SliceComparison } from './verdict.ts';

/** The tally is of the scenarios that were compared. */
export interface SideSummary extends Tally {
  runId?: string;
  baseline?: string;
  system: string;
  status: RunStatus;
  scenarios: number;
  replicates: number;
  /** Conversations of paired scenarios that the tally leaves out because they are unscored. */
  unscored: number;
}

export interface Comparison extends Decision {
  /** Why the verdict is what it is, as a clause that follows it. */
  reason: string;
  /** Any alerts, the verdict and its reason, and any change in cost or latency. */
  sentence: string;
  /** Of critical checks, where the base has none. They are no part of the verdict, and outrank it. */
  breaches: Breach[];
  /** The other checks that got worse. They too are no part of the verdict. */
  brokenChecks: BrokenCheck[];
  /** The side whose agent crashed in more of the paired conversations, or in most of them. */
  crashes?: Crashes;
  base: SideSummary;
  candidate: SideSummary;
  /** These two are no part of the verdict. */
  cost: CostComparison;
  latency: LatencyComparison;
  /** False when most scenarios did not pair. */
  comparable: boolean;
  stoppedEarly: boolean;
  /** How many more would probably settle an undecided comparison, if its difference is real. */
  furtherScenarios?: number;
  /** The share of the candidate's model-generated user turns that had no recording. Null when there were none. */
  missRate: number | null;
  flipped: Flip[];
  slices: SliceComparison[];
  /** Absent against a baseline, after an early stop, and when most scenarios did not pair. */
  perTurn?: TurnComparison;
  unpaired: Unpaired[];
  changes: ScenarioChange[];
  /** Where providers reported another model or fingerprint than for the base. */
  movedModels: ModelMove[];
  /** Paired scenarios that passed in the base and are unscored now. */
  newlyUnscored: string[];
}

export function compareRuns(base: Comparable, candidate: Comparable, options?: PairOptions): Comparison {
  return compareSides(pair(base, candidate, options));
}

/** A comparison without the parts that take long on a large run. */
export type OutcomeComparison = Omit<
  Comparison,
  'sentence' | 'cost' | 'latency' | 'missRate' | 'flipped' | 'slices' | 'perTurn'
>;

export function compareSides(pairing: Pairing): Comparison {
  const outcomes = compareOutcomes(pairing);
  // The lists of scenarios come last in `--json`, after the figures.
  const { unpaired, changes, movedModels, newlyUnscored, ...figures } = outcomes;
  const amounts = { cost: compareCost(pairing), latency: compareLatency(pairing) };
  const conclusion = `${verdictText(outcomes)}: ${outcomes.reason}`;
  // The tests of slices and turns assume a size that was chosen beforehand.
  const isFixedSize = pairing.comparable && !pairing.stoppedEarly;
  return {
    sentence: [...describeAlerts(outcomes), conclusion, describeAmounts(amounts) ?? []].flat().join(' '),
    ...figures,
    ...amounts,
    missRate: computeMissRate(pairing.candidate),
    flipped: findFlips(pairing, listScored(pairing, outcomes.pairs)),
    slices: isFixedSize ? compareSlices(pairing, outcomes) : [],
    perTurn: isFixedSize ? compareTurns(pairing) : undefined,
    unpaired,
    changes,
    movedModels,
    newlyUnscored,
  };
}

export function compareOutcomes(pairing: Pairing): OutcomeComparison {
  const { comparable, stoppedEarly, unpaired } = pairing;
  const decision = decideDirection(pairing);
  const scored = listScored(pairing, decision.pairs);
  const furtherScenarios =
    decision.undecidedBecause === 'chance'
      ? furtherPairs({ ...decision, pairs: decision.clusters ?? decision.pairs })
      : undefined;
  const breaches = pairing.candidate.run ? newBreaches(pairing.candidate.run, pairing.base) : [];
  const summarize = (which: 'base' | 'candidate'): SideSummary =>
    summarizeSide(
      pairing[which],
      scored.map((both) => both[which]),
      pairing.pairs.map((both) => both[which]),
    );
  return {
    breaches,
    brokenChecks: findBrokenChecks(pairing).filter(({ check }) => !breaches.some((one) => one.check === check)),
    crashes: findCrashes(pairing),
    ...decision,
    reason: explainDecision(pairing, decision, furtherScenarios),
    furtherScenarios,
    comparable,
    stoppedEarly,
    base: summarize('base'),
    candidate: summarize('candidate'),
    unpaired,
    changes: findChanges(pairing),
    movedModels: movedModels(pairing.base.reported_models, pairing.candidate.reported_models),
    newlyUnscored: pairing.pairs
      .filter(({ base, candidate }) => base.passed > 0 && candidate.of === 0)
      .map(({ scenario }) => scenario),
  };
}

function listScored({ pairs }: Pairing, count: number): Pairing['pairs'] {
  return pairs.filter(({ base, candidate }) => base.of > 0 && candidate.of > 0).slice(0, count);
}

/**
 * False when most scenarios did not pair, a run is incomplete, or the verdict leaves out an edited scenario that was
 * lost. An undecided verdict does not make it false.
 */
export function isWhole({ comparable, base, candidate, changes }: OutcomeComparison): boolean {
  if (changes.some(({ concern }) => concern === 'lost')) return false;
  return comparable && [base, candidate].every(({ status }) => status === 'complete' || status === 'stopped_early');
}

export function summarizeSide(side: Side, compared: readonly Counts[], paired: readonly Counts[]): SideSummary {
  const { name, run, system, status, scenarios, replicates } = side;
  return {
    ...(run ? { runId: name } : { baseline: name }),
    system: system.name,
    status,
    scenarios: scenarios.size,
    replicates,
    passed: sum(compared, ({ passed }) => passed),
    of: sum(compared, ({ of }) => of),
    unscored: sum(paired, ({ unscored }) => unscored),
  };
}

export function computeMissRate({ run }: Pick<Side, 'run'>): number | null {
  const counts = (run?.results() ?? []).flatMap(({ cassette }) => cassette?.user ?? []);
  const turns = sum(counts, ({ hits, misses, stale }) => hits + misses + stale);
  return turns === 0 ? null : sum(counts, ({ misses }) => misses) / turns;
}
