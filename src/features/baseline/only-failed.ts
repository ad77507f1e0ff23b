import type { Project } from '../../project/project.ts';
import type { RunOptions } from '../../run/options.ts';
import { select } from '../../run/select.ts';
import { checkPassedAgain } from '../../run/spec.ts';
import { passedOf } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { counted } from '../../util/text.ts';

/**
 * Options that run only the scenarios that failed in `earlier`, with its agent, user and replicates unless `options`
 * name others. Undefined when none failed.
 */
export function onlyFailed(project: Project, earlier: StoredRun, options: RunOptions = {}): RunOptions | undefined {
  const { id, system, simulated_user, replicates, imported_from } = earlier.manifest;
  if (imported_from) throw new InputError(`${id} holds imported logs, which cannot be run again.`);
  const failed = new Set(earlier.results().flatMap((result) => (passedOf(result) === false ? result.scenario : [])));
  const existing = project.suite.entries.filter(({ scenario }) => failed.has(scenario.id)).length;
  if (existing < failed.size) {
    const message = `The suite no longer has ${counted(failed.size - existing, 'scenario')} that failed in ${id}.`;
    if (existing === 0) throw new InputError(message);
    options.onWarning?.(message);
  }
  const ids = select(project.suite.entries, options.selection)
    .map(({ scenario }) => scenario.id)
    .filter((scenario) => failed.has(scenario));
  if (ids.length === 0) return undefined;
  checkPassedAgain(earlier, options, { mayDiffer: true });
  return {
    ...options,
    system: options.system ?? project.systems.find(({ name }) => name === system.name)?.name,
    user: options.user ?? project.users.find(({ name }) => name === simulated_user?.name)?.name,
    replicates: options.replicates ?? replicates,
    selection: { ids, by_outcome: id },
  };
}
