import { scenarioIdentity } from '../../scenario/canonical.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { passedOf, type Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { explainVerdict, indexBy } from '../metrics/index.ts';

/** How a scenario did over its replicates. It has `passed` only if all of them did. */
export interface Outcome {
  status: 'passed' | 'failed' | 'unscored';
  passed: number;
  of: number;
  /** Why the first that failed did, or else why one is unscored. */
  reason?: string;
  identity: string;
}

/** By the scenario's id. */
export type Outcomes = Map<string, Outcome>;

export interface Flip {
  id: string;
  /** Absent for a new scenario. */
  before?: Outcome;
  /** Absent for one that is no longer run. */
  after?: Outcome;
}

export function outcomeOf(scenario: Scenario, results: readonly Result[]): Outcome {
  const failed = results.find((result) => passedOf(result) === false);
  const worst = failed ?? results.find((result) => passedOf(result) === null);
  return {
    status: failed ? 'failed' : worst ? 'unscored' : 'passed',
    passed: results.filter(passedOf).length,
    of: results.length,
    reason: worst && explainVerdict(worst)[0],
    identity: scenarioIdentity(scenario),
  };
}

/** Only of the scenarios that had all their replicates. */
export function outcomesOf(run: StoredRun): Outcomes {
  const outcomes: Outcomes = new Map();
  for (const [id, results] of indexBy(run.results(), ({ scenario }) => scenario)) {
    const scenario = run.scenarios().get(id)?.scenario;
    if (scenario && results.length === run.manifest.replicates) outcomes.set(id, outcomeOf(scenario, results));
  }
  return outcomes;
}

/** Failures, then what is new or edited, then the rest, each in the suite's order. */
export function failuresFirst(scenarios: readonly Scenario[], previous: Outcomes): string[] {
  const rank = (scenario: Scenario): number => {
    const before = previous.get(scenario.id);
    if (before && before.status !== 'passed') return before.status === 'failed' ? 0 : 1;
    return before?.identity === scenarioIdentity(scenario) ? 3 : 2;
  };
  const ranked = scenarios.map((scenario) => ({ id: scenario.id, rank: rank(scenario) }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ id }) => id);
}

export function hasFlipped({ before, after }: Flip): boolean {
  return before?.status !== after?.status || (before?.of === after?.of && before?.passed !== after?.passed);
}
