import { movedModels } from '../../record/reported-models.ts';
import { groupBy } from '../../stats/clusters.ts';
import type { Tally } from '../../stats/rate.ts';
import { passedOf, type Result } from '../../store/result.ts';
import type { Instrument } from '../../store/sources.ts';
import { changedParts } from '../../store/sources.ts';
import { type TaskOf, tasksFrom, type VariantLink } from '../metrics/index.ts';
import { followRenames, isEdited } from './identity.ts';
import { type Comparable, readSide, type Side, type SideScenario } from './side.ts';

/**
 * What is compared, where true is the good outcome. Null is unscored, and counts against whichever verdict would be
 * given. Undefined leaves the conversation out, as for a check that was not exercised. Only scored conversations are
 * passed in, and those of a baseline hold no more than the ending and the outcomes of the goal and the checks.
 */
export type OutcomeOf = (result: Result) => boolean | null | undefined;

/** One scenario on one side. `unscored` includes the conversations that never started. */
export interface Counts extends Tally {
  unscored: number;
}

export interface Pair {
  scenario: string;
  /** Its task: a scenario and its variants are one observation. */
  cluster: string;
  tags: readonly string[];
  base: Counts;
  candidate: Counts;
}

/** `added`, `removed` and `edited` are said of the scenario, from base to candidate. */
export type Mismatch = 'added' | 'removed' | 'edited' | keyof Instrument | 'reported_model';

export interface Unpaired {
  scenario: string;
  differs: Mismatch[];
}

export interface ScenarioMatch {
  paired: string[];
  unpaired: Unpaired[];
  /** False when most scenarios neither pair nor were merely edited. No verdict is given then. */
  comparable: boolean;
}

export interface Pairing extends Omit<ScenarioMatch, 'paired'> {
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

type Instrumented = Pick<Side, 'instrument' | 'sources' | 'reported_models'>;
type Measured = Instrumented & Pick<Side, 'scenarios' | 'isFiltered' | 'selection'>;

export function pair(from: Comparable, to: Comparable, { outcomeOf = passedOf, only }: PairOptions = {}): Pairing {
  const candidate = readSide(to);
  const base = alignedWith(candidate, readSide(from));
  const { paired, ...match } = matchScenarios(base, candidate, only);
  const stopped = [candidate, base].filter(({ status }) => status === 'stopped_early');
  const taskOf = tasksAcross(base, candidate);
  const pairs = finishedPrefix(paired, stopped, taskOf).flatMap((scenario) => {
    const countsOn = (side: Side): Counts => countOutcomes(resultsOf(side, scenario), side.replicates, outcomeOf);
    const tags = candidate.scenarios.get(scenario)?.tags ?? [];
    const both = { scenario, cluster: taskOf(scenario), tags, base: countsOn(base), candidate: countsOn(candidate) };
    return [both.base, both.candidate].every(({ of, unscored }) => of + unscored > 0) ? both : [];
  });
  return { base, candidate, ...match, pairs, stoppedEarly: stopped.length > 0, outcomeOf };
}

/** The base, with renamed scenarios under the candidate's ids. What a filter left out was not renamed. */
export function alignedWith(candidate: Measured, base: Side): Side {
  if (base.isFiltered) return base;
  return { ...base, scenarios: followRenames(base.scenarios, candidate) };
}

/** Either side may be the one that knows which scenarios are variants. */
export function tasksAcross(...sides: Pick<Side, 'scenarios'>[]): TaskOf {
  const links: VariantLink[] = [];
  for (const { scenarios } of sides) {
    for (const [id, { variantOf }] of scenarios) if (variantOf !== undefined) links.push([id, variantOf]);
  }
  return tasksFrom(links);
}

export function instrumentChanges(base: Instrumented, candidate: Instrumented): Mismatch[] {
  // The agent's model is what is measured, and a fingerprint moves with every deployment.
  const hasMoved = movedModels(base.reported_models, candidate.reported_models).some(
    ({ role, what }) => role !== 'agent' && what === 'model',
  );
  return [...changedParts(base, candidate), ...(hasMoved ? (['reported_model'] as const) : [])];
}

/** Needs no results, so it can be asked before a run starts. */
export function matchScenarios(base: Measured, candidate: Measured, only?: PairOptions['only']): ScenarioMatch {
  const changed = instrumentChanges(base, candidate);
  const mismatches = (before?: SideScenario, after?: SideScenario): Mismatch[] => {
    if (!before || !after) return [before ? 'removed' : 'added'];
    const relevant = changed.filter((part) => part !== 'clock' || !after.ownClock);
    return isEdited(before, after) ? ['edited', ...relevant] : relevant;
  };
  const paired: string[] = [];
  const unpaired: Unpaired[] = [];
  for (const scenario of new Set([...candidate.scenarios.keys(), ...base.scenarios.keys()])) {
    if (only && !only(scenario)) continue;
    const differs = mismatches(base.scenarios.get(scenario), candidate.scenarios.get(scenario));
    if (differs.length === 0) paired.push(scenario);
    else unpaired.push({ scenario, differs });
  }
  const edited = unpaired.filter(({ differs }) => differs.join() === 'edited').length;
  const compared = paired.length + edited;
  return { paired, unpaired, comparable: compared > 0 && compared >= unpaired.length - edited };
}

export function resultsOf(side: Side, scenario: string): Result[] {
  return side.scenarios.get(scenario)?.results ?? [];
}

export function countOutcomes(results: readonly Result[], planned: number, outcomeOf: OutcomeOf = passedOf): Counts {
  const counts = { passed: 0, of: 0, unscored: Math.max(0, planned - results.length) };
  for (const result of results) {
    const outcome = passedOf(result) === null ? null : outcomeOf(result);
    if (outcome === null) counts.unscored++;
    else if (outcome !== undefined) counts.of++;
    if (outcome) counts.passed++;
  }
  return counts;
}

/** Quick conversations finish first and often differ from slow ones, so only tasks before the first unfinished one count. */
function finishedPrefix(paired: string[], stopped: readonly Side[], taskOf: TaskOf): string[] {
  if (!stopped[0]) return paired;
  const isPaired = new Set(paired);
  const order = [...stopped[0].scenarios.keys()].filter((scenario) => isPaired.has(scenario));
  const isUnfinished = (scenario: string): boolean =>
    stopped.some((side) => resultsOf(side, scenario).length < side.replicates);
  const tasks = groupBy(order, taskOf);
  const gap = tasks.findIndex((task) => task.some(isUnfinished));
  return (gap < 0 ? tasks : tasks.slice(0, gap)).flat();
}
