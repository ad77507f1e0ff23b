import { fitsName } from '../../check/names.ts';
import { isAgentFailure } from '../../record/ending.ts';
import type { CheckVerdict, Outcome } from '../../record/verdict.ts';
import type { ResolvedRun } from '../../run/resolve.ts';
import type { Scenario, SuiteEntry } from '../../scenario/scenario.ts';
import type { Baseline, BaselineOutcome } from '../../store/baseline.ts';
import type { RunStatus, Selection } from '../../store/manifest.ts';
import type { Result } from '../../store/result.ts';
import { passedOf } from '../../store/result.ts';
import { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';

export type Comparable = StoredRun | Baseline;

export interface SideScenario
  extends Pick<Baseline['scenarios'][number], 'digest' | 'identity' | 'breaches' | 'requires'> {
  /** Only a run holds it. A baseline stores its `identity`, `breaches` and `requires` instead. */
  scenario?: Scenario;
  variantOf?: string;
  /** Set in a base whose scenario the candidate has under another id. */
  formerId?: string;
  /** It sets its own `now`, so the run's clock does not affect it. */
  ownClock: boolean;
  tags: readonly string[];
  results: Result[];
}

/** The base or the candidate of a comparison: a run or a baseline. */
export interface Side
  extends Pick<
    Baseline,
    'system' | 'instrument' | 'replicates' | 'suite_digest' | 'sources' | 'reported_models' | 'measurements'
  > {
  /** The run's id, or the baseline's file. */
  name: string;
  status: RunStatus;
  /** It holds only chosen scenarios of its suite. A baseline does not say. */
  isFiltered?: boolean;
  selection?: Selection;
  /** In the order in which they were started. */
  scenarios: ReadonlyMap<string, SideScenario>;
  /** Absent for a baseline, which holds no conversations. */
  run?: StoredRun;
}

type Filtered = Pick<Side, 'isFiltered' | 'selection'>;

export function readSide(source: Comparable): Side {
  return source instanceof StoredRun ? runSide(source) : baselineSide(source);
}

/** Whether a filter explains why a scenario of the other side is absent. If not, the suite has changed. */
export function leavesOut({ isFiltered, selection }: Filtered, id: string, scenario: SideScenario): boolean {
  if (!isFiltered) return false;
  const { ids = [], tags = [], shard } = selection ?? {};
  if (shard || ids.length + tags.length === 0) return true;
  const hasId = ids.length === 0 || ids.some((pattern) => fitsName(pattern, id));
  return !hasId || (tags.length > 0 && !tags.some((tag) => scenario.tags.includes(tag)));
}

export function readSideScenarios(entries: Iterable<SuiteEntry>): Map<string, SideScenario> {
  const scenarios = new Map<string, SideScenario>();
  for (const { scenario, digest, exact } of entries) {
    scenarios.set(scenario.id, {
      digest,
      scenario,
      identity: exact?.identity,
      variantOf: scenario.variant?.of,
      ownClock: scenario.now !== undefined,
      tags: scenario.tags,
      results: [],
    });
  }
  return scenarios;
}

/** A run that has yet to start, with no results. */
export function plannedSide({ run, entries }: Pick<ResolvedRun, 'run' | 'entries'>): Omit<Side, 'name' | 'status'> {
  return { ...run, scenarios: readSideScenarios(entries), isFiltered: entries.length < run.suite_size };
}

function runSide(run: StoredRun): Side {
  const { id, selection, purpose } = run.manifest;
  if (selection?.by_outcome) {
    throw new InputError(
      `The scenarios of ${id} were picked for how they did in an earlier run, so chance alone would make it look different. Run the whole suite.`,
    );
  }
  if (purpose) throw new InputError(`${id} was made for "${purpose}", so it is not a measurement to compare.`);
  const scenarios = readSideScenarios(run.scenarios().values());
  for (const result of run.results()) scenarios.get(result.scenario)?.results.push(result);
  return { ...run.manifest, name: id, scenarios, run, isFiltered: Boolean(selection) };
}

function baselineSide({ file, scenarios, ...measured }: Baseline): Side {
  const entries = scenarios.map(({ id, variant_of, own_clock = false, tags = [], outcomes, ...stored }) => {
    const results = outcomes
      .flatMap((outcome) => Array<BaselineOutcome>(outcome.count).fill(outcome))
      .map((outcome, replicate) => resultFrom(outcome, id, replicate));
    return [id, { ...stored, variantOf: variant_of, ownClock: own_clock, tags, results }] as const;
  });
  return { ...measured, name: file, status: 'complete', scenarios: new Map(entries) };
}

function resultFrom(outcome: BaselineOutcome, scenario: string, replicate: number): Result {
  const { passed, ending, goal = passed ? 'pass' : 'fail' } = outcome;
  const checks = Object.entries(outcome.checks ?? {}).flatMap(([found, ids = []]) =>
    ids.map((id): CheckVerdict => ({ id, outcome: found as Outcome })),
  );
  const verdict = { passed, goal: { outcome: goal, basis: 'imported' as const }, checks };
  return { scenario, replicate, ending, verdict, turns: 0, at: [0, 0] };
}

export function hasCrashed({ ending }: Result): boolean {
  return isAgentFailure(ending);
}

/** Why these results cannot show a regression. Undefined when they can. */
export function whyUnusable(results: readonly Result[]): string | undefined {
  const crashed = results.filter(hasCrashed).length;
  if (crashed * 2 > results.length) return `the agent crashed in ${crashed} of ${results.length} conversations`;
  return results.some(passedOf) ? undefined : 'no conversation passed';
}

export function whyUnusableAsBase({ scenarios }: Side): string | undefined {
  return whyUnusable([...scenarios.values()].flatMap(({ results }) => results));
}
