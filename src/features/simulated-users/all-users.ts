import type { Project } from '../../project/project.ts';
import { runSuite } from '../../run/execute.ts';
import type { RunOptions } from '../../run/options.ts';
import { planRun } from '../../run/plan.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { computeUserGaps, type UserGaps } from './user-gap.ts';

export interface AllUsers extends UserGaps {
  /** Those that an interruption left out. */
  notRun: string[];
}

/** Runs the suite once with each declared simulated user. */
export async function runAllUsers(
  project: Project,
  options: Omit<RunOptions, 'user' | 'resume'> = {},
  runOnce: (project: Project, options: RunOptions) => Promise<StoredRun | undefined> = runSuite,
): Promise<AllUsers> {
  const names = project.users.map(({ name }) => name);
  if (names.length < 2) {
    throw new InputError('The project has only one simulated user. Declare others by name under simulated_users.');
  }
  // A missing key is named before any user's run is paid for. The agent has no part in that, and is not started.
  for (const user of names) await planRun(project, { ...options, user, agent: () => '' });
  const runs: StoredRun[] = [];
  // The default user goes last, so that `latest` means afterwards what it does after a plain run.
  for (const user of names.toReversed()) {
    if (options.signal?.aborted) break;
    const run = await runOnce(project, { ...options, user });
    if (run) runs.unshift(run);
  }
  const gaps = computeUserGaps(runs);
  return { ...gaps, notRun: names.filter((name) => !gaps.users.some((user) => user.name === name)) };
}
