import type { Tally } from '../../stats/rate.ts';
import type { Instrument } from '../../store/manifest.ts';
import { passedOf, type Result } from '../../store/result.ts';
import { type Comparable, type Side, type SideScenario, sideOf } from './side.ts';

/**
 * What is compared, where true is the good outcome. Null is unscored, and counts against whichever verdict would be
 * given. Undefined leaves the conversation out, as for a check that was not exercised. Only scored conversations are
 * passed in, and those of a baseline hold no more than the ending and the outcomes of the goal and the checks.
 */
export type OutcomeOf = (result: Result) => boolean | null | undefined;

/** One scenario on one side. `unscored` includes the conversations that were never held. */
export interface Counts extends Tally {
  unscored: number;
}

export interface Pair {
  scenario: string;
  tags: readonly string[];
  base: Counts;
  candidate: Counts;
}

/** `added`, `removed` and `edited` are said of the scenario, from base to candidate. */
export type Mismatch = 'added' | 'removed' | 'edited' | keyof Instrument;

export interface Unpaired {
  scenario: string;
  differs: Mismatch[];
}

export interface Match {
  paired: string[];
  unpaired: Unpaired[];
  /** False when most scenarios do not pair. No verdict is given then. */
  comparable: boolean;
}

export interface Pairing extends Omit<Match, 'paired'> {
  base: Side;
  candidate: Side;
  /** After an early stop: only the finished prefix, in the order that was drawn. */
  pairs: Pair[];
  stoppedEarly: boolean;
  outcomeOf: OutcomeOf;
}

export interface PairOptions {
  outcomeOf?: OutcomeOf;
  /** Leaves out the scenarios that it rejects. They are neither paired nor listed. */
  only?(scenario: string): boolean;
}

type Measured = Pick<Side, 'instrument' | 'scenarios'>;

export function pair(from: Comparable, to: Comparable, { outcomeOf = passedOf, only }: PairOptions = {}): Pairing {
  const [base, candidate] = [sideOf(from), sideOf(to)];
  const { paired, ...match } = matchScenarios(base, candidate, only);
  const stopped = [candidate, base].filter(({ status }) => status === 'stopped_early');
  const pairs = finishedPrefix(paired, stopped).flatMap((scenario) => {
    const countsOn = (side: Side): Counts => countsOf(resultsOf(side, scenario), side.replicates, outcomeOf);
    const tags = candidate.scenarios.get(scenario)?.tags ?? [];
    const both = { scenario, tags, base: countsOn(base), candidate: countsOn(candidate) };
    return [both.base, both.candidate].every(({ of, unscored }) => of + unscored > 0) ? both : [];
  });
  return { base, candidate, ...match, pairs, stoppedEarly: stopped.length > 0, outcomeOf };
}

/** Needs no results, so it can be asked before a run starts. */
export function matchScenarios(base: Measured, candidate: Measured, only?: PairOptions['only']): Match {
  const parts = Object.keys(candidate.instrument) as (keyof Instrument)[];
  const changed = parts.filter((part) => base.instrument[part] !== candidate.instrument[part]);
  const mismatches = (before?: SideScenario, after?: SideScenario): Mismatch[] => {
    if (!before || !after) return [before ? 'removed' : 'added'];
    const relevant = changed.filter((part) => part !== 'clock' || !after.ownClock);
    return before.digest === after.digest ? relevant : ['edited', ...relevant];
  };
  const paired: string[] = [];
  const unpaired: Unpaired[] = [];
  for (const scenario of new Set([...candidate.scenarios.keys(), ...base.scenarios.keys()])) {
    if (only && !only(scenario)) continue;
    const differs = mismatches(base.scenarios.get(scenario), candidate.scenarios.get(scenario));
    if (differs.length === 0) paired.push(scenario);
    else unpaired.push({ scenario, differs });
  }
  return { paired, unpaired, comparable: paired.length > 0 && paired.length >= unpaired.length };
}

export function resultsOf(side: Side, scenario: string): Result[] {
  return side.scenarios.get(scenario)?.results ?? [];
}

export function countsOf(results: readonly Result[], planned: number, outcomeOf: OutcomeOf = passedOf): Counts {
  const counts = { passed: 0, of: 0, unscored: Math.max(0, planned - results.length) };
  for (const result of results) {
    const outcome = passedOf(result) === null ? null : outcomeOf(result);
    if (outcome === null) counts.unscored++;
    else if (outcome !== undefined) counts.of++;
    if (outcome) counts.passed++;
  }
  return counts;
}

/** Quick conversations finish first, and often differ from slow ones, so none past the first gap may count. */
function finishedPrefix(paired: string[], stopped: readonly Side[]): string[] {
  if (!stopped[0]) return paired;
  const isPaired = new Set(paired);
  const order = [...stopped[0].scenarios.keys()].filter((scenario) => isPaired.has(scenario));
  const gap = order.findIndex((scenario) => stopped.some((side) => resultsOf(side, scenario).length < side.replicates));
  return gap < 0 ? order : order.slice(0, gap);
}
