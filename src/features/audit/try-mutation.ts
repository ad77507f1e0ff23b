import { History } from '../../check/history.ts';
import type { MiddlewareFactory } from '../../engine/middleware.ts';
import type { Project } from '../../project/project.ts';
import type { Variation } from '../../run/resolve.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { passedOf, type Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { classifyResult, type MutationFinding } from './findings.ts';
import { endAsRecorded, hasOwnWrite, repeatAnswers, whyUnsafe, withholdLiveWrites } from './live-writes.ts';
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
  project: Project,
  baselineRun: StoredRun,
  runFaulty: (variation: Variation) => Promise<StoredRun>,
): Promise<MutationTrial> {
  const findings: MutationTrial['findings'] = new Map();
  const prepared = new Map<string, { mutate: Mutate; target: Target }>();
  const baselineResults = byScenario(baselineRun);
  for (const { scenario } of baselineRun.scenarios().values()) {
    const result = baselineResults.get(scenario.id);
    const skipped = skipReason(result);
    if (skipped) findings.set(scenario.id, skipped);
    if (!result || (skipped && mutation !== doesNothing)) continue;
    const target = readTarget(scenario, baselineRun, result, project);
    const mutate = whyUnsafe(target, mutation.runsAgent) ?? mutation.prepare(target);
    if (typeof mutate === 'string') findings.set(scenario.id, { outcome: 'not_applicable', reason: mutate });
    else prepared.set(scenario.id, { mutate, target });
  }
  if (prepared.size === 0) return { findings, passed: [] };

  const effects = new Map<string, string>();
  const mutating: MiddlewareFactory = ({ scenario: { id } }) => {
    effects.delete(id);
    return prepared.get(id)?.mutate((did) => effects.set(id, did)) ?? {};
  };
  const withholding: MiddlewareFactory = ({ scenario }) => {
    const target = prepared.get(scenario.id)?.target;
    return target ? withholdLiveWrites(target) : {};
  };
  const repeating = [endAsRecorded, repeatAnswers].map(
    (make): MiddlewareFactory =>
      (context) => {
        const target = prepared.get(context.scenario.id)?.target;
        return target && hasOwnWrite(target.history.input.events) ? make(target)(context) : {};
      },
  );
  const run = await runFaulty({
    label: mutation.name,
    selection: { by_outcome: baselineRun.id },
    scenarios: [...prepared.keys()],
    middleware: (given) => [...given, mutating, withholding, ...(mutation.runsAgent ? repeating : [])],
  });
  const results = byScenario(run);
  for (const id of prepared.keys())
    if (!findings.has(id)) findings.set(id, classifyResult(results.get(id), effects.get(id)));
  return { run, findings, passed: run.results().flatMap((result) => (passedOf(result) ? result.scenario : [])) };
}

/** A scenario that the unchanged agent does not pass cannot show that it catches a mutation. */
function skipReason(result: Result | undefined): Omit<MutationFinding, 'fault'> | undefined {
  const passed = result ? passedOf(result) : null;
  if (passed === null) return { outcome: 'unscored', reason: 'it is unscored without any fault' };
  return passed ? undefined : { outcome: 'not_applicable', reason: 'the agent fails it without any fault' };
}

function readTarget(scenario: Scenario, baselineRun: StoredRun, result: Result, project: Project): Target {
  const history = new History({ ...baselineRun.conversation(result), scenario }, project.rules);
  return { history, tools: project.tools, observes: project.hooks.observe !== undefined };
}

function byScenario(run: StoredRun): Map<string, Result> {
  return new Map(run.results().map((result) => [result.scenario, result]));
}
