import { History } from '../../check/history.ts';
import type { MiddlewareFactory } from '../../engine/middleware.ts';
import { execute } from '../../run/execute.ts';
import type { RunControls } from '../../run/options.ts';
import type { RunPlan } from '../../run/plan.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { passedOf, type Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { type Effect, findingOf, type MutationFinding } from './findings.ts';
import { needsLiveWrite, withholdLiveWrites } from './live-writes.ts';
import type { Mutate, Mutation, Target } from './mutation.ts';
import { doesNothing } from './mutations/does-nothing.ts';

export interface MutationTrial {
  /** Absent when the fault applies to no scenario. */
  run?: StoredRun;
  /** By scenario. */
  findings: Map<string, Omit<MutationFinding, 'fault'>>;
  /** The scenarios that the faulty agent passed, whatever the real one did. */
  passed: string[];
}

/** Runs the faulty agent on the scenarios that could catch it. `baselineRun` is the run of the unchanged agent. */
export async function tryMutation(
  mutation: Mutation,
  plan: RunPlan,
  baselineRun: StoredRun,
  controls: RunControls,
): Promise<MutationTrial> {
  const { project } = plan;
  const findings: MutationTrial['findings'] = new Map();
  const prepared = new Map<string, { mutate: Mutate; target: Target }>();
  const baselineResults = byScenario(baselineRun);
  for (const { scenario } of plan.entries) {
    const result = baselineResults.get(scenario.id);
    const skipped = skipReason(result);
    if (skipped) findings.set(scenario.id, skipped);
    if (!result || (skipped && mutation !== doesNothing)) continue;
    const target = readTarget(scenario, baselineRun, result, plan);
    const mutate =
      mutation.runsAgent && needsLiveWrite(target) ? 'passing takes a live write' : mutation.prepare(target);
    if (typeof mutate === 'string') findings.set(scenario.id, { outcome: 'not_applicable', reason: mutate });
    else prepared.set(scenario.id, { mutate, target });
  }
  if (prepared.size === 0) {
    await plan.adapter.close?.();
    return { findings, passed: [] };
  }

  const effects = new Map<string, Effect>();
  const mutating: MiddlewareFactory = ({ scenario }) => {
    effects.set(scenario.id, {});
    return prepared.get(scenario.id)?.mutate((did) => noteEffect(scenario, { did })) ?? {};
  };
  const withholding: MiddlewareFactory = ({ scenario }) => {
    const target = prepared.get(scenario.id)?.target;
    return target ? withholdLiveWrites(target, () => noteEffect(scenario, { isWithheld: true })) : {};
  };
  const noteEffect = ({ id }: Scenario, effect: Effect): void =>
    void effects.set(id, { ...effects.get(id), ...effect });
  const faulty: RunPlan = {
    ...plan,
    middleware: [...plan.middleware, mutating, withholding],
    // In case a write gets past the middleware.
    project: { ...project, settings: { ...project.settings, allow_live_writes: false } },
    entries: plan.entries.filter(({ scenario }) => prepared.has(scenario.id)),
    run: {
      ...plan.run,
      system: { ...plan.run.system, name: `${plan.run.system.name} (${mutation.name})` },
      selection: { by_outcome: baselineRun.id },
    },
  };
  const run = await execute(faulty, controls);
  const results = byScenario(run);
  for (const id of prepared.keys())
    if (!findings.has(id)) findings.set(id, findingOf(results.get(id), effects.get(id)));
  return { run, findings, passed: run.results().flatMap((result) => (passedOf(result) ? result.scenario : [])) };
}

/** A scenario that fails anyway says nothing by failing with a fault. */
function skipReason(result: Result | undefined): Omit<MutationFinding, 'fault'> | undefined {
  const passed = result ? passedOf(result) : null;
  if (passed === null) return { outcome: 'unscored', reason: 'it is unscored without any fault' };
  return passed ? undefined : { outcome: 'not_applicable', reason: 'the agent fails it without any fault' };
}

function readTarget(scenario: Scenario, baselineRun: StoredRun, result: Result, { project }: RunPlan): Target {
  const history = new History({ ...baselineRun.conversation(result), scenario }, project.rules);
  return { history, tools: project.tools, observes: project.hooks.observe !== undefined };
}

function byScenario(run: StoredRun): Map<string, Result> {
  return new Map(run.results().map((result) => [result.scenario, result]));
}
