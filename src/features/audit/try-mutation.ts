import type { System } from '../../agent/agent.ts';
import { History } from '../../check/history.ts';
import { execute } from '../../run/execute.ts';
import type { RunControls } from '../../run/options.ts';
import type { RunPlan } from '../../run/plan.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { passedOf, type Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { type FaultFinding, findingOf } from './findings.ts';
import { needsLiveWrite, withoutLiveWrites } from './live-writes.ts';
import type { AgentFault, Sabotage, Target } from './mutation.ts';
import { doesNothing } from './mutations/does-nothing.ts';

export interface Trial {
  /** Absent when the fault applies to no scenario. */
  run?: StoredRun;
  /** By scenario. */
  findings: Map<string, Omit<FaultFinding, 'fault'>>;
  /** The scenarios that the faulty agent passed, whatever the real one did. */
  passed: string[];
}

/** Runs the faulty agent on the scenarios that could catch it. `sound` is the run of the agent as it is. */
export async function tryFault(
  fault: AgentFault,
  plan: RunPlan,
  sound: StoredRun,
  controls: RunControls,
): Promise<Trial> {
  const { project } = plan;
  const findings: Trial['findings'] = new Map();
  const prepared = new Map<string, { sabotage: Sabotage; target: Target }>();
  const soundResults = byScenario(sound);
  for (const { scenario } of plan.entries) {
    const result = soundResults.get(scenario.id);
    const excuse = excuseFor(result);
    if (excuse) findings.set(scenario.id, excuse);
    if (!result || (excuse && fault !== doesNothing)) continue;
    const target = targetOf(scenario, sound, result, plan);
    const sabotage = fault.runsAgent && needsLiveWrite(target) ? 'passing takes a live write' : fault.prepare(target);
    if (typeof sabotage === 'string') findings.set(scenario.id, { outcome: 'not_applicable', reason: sabotage });
    else prepared.set(scenario.id, { sabotage, target });
  }
  if (prepared.size === 0) {
    await plan.system.close?.();
    return { findings, passed: [] };
  }

  const deeds = new Map<string, string>();
  const system: System = {
    talk(current) {
      const job = prepared.get(current.id);
      deeds.delete(current.id);
      return job?.sabotage(plan.system, withoutLiveWrites(current, job.target), (what) => deeds.set(current.id, what));
    },
    close: async () => plan.system.close?.(),
  };
  const faulty: RunPlan = {
    ...plan,
    system,
    // A second lock, for a call that finds a way around the wrapped case.
    project: { ...project, settings: { ...project.settings, allow_live_writes: false } },
    entries: plan.entries.filter(({ scenario }) => prepared.has(scenario.id)),
    run: {
      ...plan.run,
      system: { ...plan.run.system, name: `${plan.run.system.name} (${fault.name})` },
      selection: { by_outcome: sound.id },
    },
  };
  const run = await execute(faulty, controls);
  const results = byScenario(run);
  for (const id of prepared.keys()) if (!findings.has(id)) findings.set(id, findingOf(results.get(id), deeds.get(id)));
  return { run, findings, passed: run.results().flatMap((result) => (passedOf(result) ? result.scenario : [])) };
}

/** A scenario that fails anyway says nothing by failing with a fault. */
function excuseFor(sound: Result | undefined): Omit<FaultFinding, 'fault'> | undefined {
  const passed = sound ? passedOf(sound) : null;
  if (passed === null) return { outcome: 'unscored', reason: 'it is unscored without any fault' };
  return passed ? undefined : { outcome: 'not_applicable', reason: 'the agent fails it without any fault' };
}

function targetOf(scenario: Scenario, sound: StoredRun, result: Result, { project }: RunPlan): Target {
  const history = new History({ ...sound.conversation(result), scenario }, project.rules);
  return { history, tools: project.tools, observes: project.hooks.observe !== undefined };
}

function byScenario(run: StoredRun): Map<string, Result> {
  return new Map(run.results().map((result) => [result.scenario, result]));
}
