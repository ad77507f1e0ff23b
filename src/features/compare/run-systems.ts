import { choose, type Project } from '../../project/project.ts';
import { execute } from '../../run/execute.ts';
import type { RunOptions } from '../../run/options.ts';
import { planRun, type RunPlan } from '../../run/plan.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { withinLimits } from '../cost/budget.ts';
import type { BudgetLimits } from '../cost/budget-guard.ts';

/**
 * Runs two declared versions of the agent, the base first, so that the candidate meets the same recorded users.
 * With one name, the main system is the base; with none, its first version is the candidate.
 * There is no candidate run when the base could not finish, since no verdict could rest on it.
 */
export async function runSystems(
  project: Project,
  names: readonly string[] = [],
  given: RunOptions & BudgetLimits = {},
): Promise<{ base: StoredRun; candidate?: StoredRun }> {
  const options = withinLimits(given);
  if (names.length > 2) throw new InputError('Name at most two systems: the base, then the candidate.');
  const [main, firstVersion] = project.systems.map(({ name }) => name);
  const [baseName, candidateName] = names.length === 2 ? names : [main, names[0] ?? firstVersion];
  if (candidateName === undefined) {
    throw new InputError('The project declares one system. Add another under system.versions to compare with it.');
  }
  // Both are loaded first, so that a mistake in the second is found before the first is paid for.
  const plan = async (name?: string): Promise<RunPlan> => {
    const planned = await planRun(project, { ...options, system: choose(project.systems, 'system', name).name });
    return options.adjust?.(planned) ?? planned;
  };
  const [basePlan, candidatePlan] = [await plan(baseName), await plan(candidateName)];
  const base = await execute(basePlan, options);
  if (base.manifest.stopped_because !== undefined) {
    await candidatePlan.adapter.close?.();
    return { base };
  }
  if (candidatePlan.run.cassette_mode === 'record') {
    options.onWarning?.('With --record, the two systems meet separately generated users, which adds noise.');
  }
  return { base, candidate: await execute(candidatePlan, options) };
}
