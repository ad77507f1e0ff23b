import type { Project } from '../../project/project.ts';
import { withinLimits } from '../../run/budget/budget.ts';
import { keepAdapterOpen } from '../../run/close-adapter.ts';
import { execute } from '../../run/execute.ts';
import { localExecutor } from '../../run/executor.ts';
import { withAgent } from '../../run/load-agent.ts';
import type { RunOptions } from '../../run/options.ts';
import { resolveRun } from '../../run/resolve.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';

/**
 * Runs two declared versions of the agent, the base first, so that the candidate meets the same recorded users.
 * With one name, the main system is the base; with none, its first version is the candidate.
 * There is no candidate run when the base could not finish, since no verdict could rest on it.
 */
export async function runSystems(
  project: Project,
  names: readonly string[] = [],
  given: RunOptions = {},
): Promise<{ base: StoredRun; candidate?: StoredRun }> {
  await using _adapter = keepAdapterOpen(project, given);
  const options = withinLimits(given);
  if (names.length > 2) throw new InputError('Name at most two systems: the base, then the candidate.');
  const [main, firstVersion] = project.systems.map(({ name }) => name);
  const [baseName, candidateName] = names.length === 2 ? names : [main, names[0] ?? firstVersion];
  if (candidateName === undefined) {
    throw new InputError('The project declares one system. Add another under system.versions to compare with it.');
  }
  const first = await resolveRun(project, { ...options, system: baseName });
  const second = await resolveRun(project, { ...options, system: candidateName });
  for (const resolved of [first, second]) options.budget?.checkRun(resolved);
  // Both agents are loaded first, so that a mistake in the second is found before the first is paid for.
  return await withAgent(first, (baseAgent) =>
    withAgent(second, async (candidateAgent) => {
      const base = await execute(baseAgent, options, localExecutor(baseAgent));
      if (base.manifest.stopped_because !== undefined) return { base };
      if (second.spec.cassettes === 'record') {
        options.onWarning?.('With --record, the two systems meet separately generated users, which adds noise.');
      }
      return { base, candidate: await execute(candidateAgent, options, localExecutor(candidateAgent)) };
    }),
  );
}
