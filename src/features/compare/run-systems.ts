import type { Project } from '../../project/project.ts';
import { withinLimits } from '../../run/budget/budget.ts';
import { keepAdapterOpen } from '../../run/close-adapter.ts';
import { execute } from '../../run/execute.ts';
import { localExecutor } from '../../run/executor.ts';
import { type LoadedRun, withAgent } from '../../run/load-agent.ts';
import type { RunOptions } from '../../run/options.ts';
import { type ResolvedRun, resolveRun } from '../../run/resolve.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';

/**
 * Runs declared versions of the agent in turn, the base first, so that the others meet the same recorded users.
 * With one name, the main system is the base; with none, its first version is the candidate.
 * Once a run could not finish, the rest are not made, since no verdict could rest on it.
 */
export async function runSystems(
  project: Project,
  names: readonly string[] = [],
  given: RunOptions = {},
): Promise<{ base: StoredRun; candidate?: StoredRun; runs: StoredRun[] }> {
  await using _adapter = keepAdapterOpen(project, given);
  const options = withinLimits(given);
  const planned: ResolvedRun[] = [];
  for (const system of chooseSystems(project, names)) planned.push(await resolveRun(project, { ...options, system }));
  for (const resolved of planned) options.budget?.checkRun(resolved);
  const runs: StoredRun[] = [];

  async function runUnlessStopped(loaded: LoadedRun): Promise<void> {
    if (runs.at(-1)?.manifest.stopped_because !== undefined) return;
    if (runs.length === 1 && loaded.spec.cassettes === 'record') {
      options.onWarning?.('With --record, the systems meet separately generated users, which adds noise.');
    }
    runs.push(await execute(loaded, options, localExecutor(loaded)));
  }

  // The last agent is loaded first. So a mistake in any is found before a run is paid for, and each is closed before
  // the next one runs, which may need its port.
  async function runUpTo(index: number): Promise<void> {
    const resolved = planned[index];
    if (!resolved) return;
    await withAgent(resolved, async (loaded) => {
      await runUpTo(index - 1);
      await runUnlessStopped(loaded);
    });
  }
  await runUpTo(planned.length - 1);
  return { base: runs[0] as StoredRun, candidate: runs[1], runs };
}

function chooseSystems({ systems }: Project, names: readonly string[]): readonly string[] {
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (names.length > 2 && repeated) throw new InputError(`${repeated} is named twice. Name each system once.`);
  if (names.length > 1) return names;
  const [main, firstVersion] = systems.map(({ name }) => name);
  const candidate = names[0] ?? firstVersion;
  if (main !== undefined && candidate !== undefined) return [main, candidate];
  throw new InputError('The project declares one system. Add another under system.versions to compare with it.');
}
