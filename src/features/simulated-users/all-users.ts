import type { Project } from '../../project/project.ts';
import { withinLimits } from '../../run/budget/budget.ts';
import { keepAdapterOpen } from '../../run/close-adapter.ts';
import { startRun } from '../../run/execute.ts';
import type { RunOptions } from '../../run/options.ts';
import { type ResolvedRun, resolveRun } from '../../run/resolve.ts';
import type { PairedResult } from '../../stats/differences.ts';
import { comparePairs } from '../../stats/paired.ts';
import type { RunStatus } from '../../store/manifest.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { computeCompletion, type Rate, readTasks, tallyByScenario } from '../metrics/index.ts';

export interface AllUsers {
  system: string;
  users: UserRate[];
  /** Some prose goals were decided by different models, so a gap is partly one between graders. */
  goalChecksDiffer: boolean;
  /** The users that an interruption or the budget left out. */
  notRun: string[];
}

/** Runs the suite once with each declared simulated user. */
export async function runAllUsers(
  project: Project,
  given: Omit<RunOptions, 'user' | 'resume'> = {},
): Promise<AllUsers> {
  await using _adapter = keepAdapterOpen(project, given);
  const options = withinLimits(given);
  const names = project.users.map(({ name }) => name);
  if (names.length < 2) {
    throw new InputError('The project has only one simulated user. Declare others by name under simulated_users.');
  }
  // All are resolved first, so that a missing API key or price is reported before any run costs money.
  const resolved: ResolvedRun[] = [];
  for (const user of names) resolved.push(await resolveRun(project, { ...options, user }));
  for (const one of resolved) options.budget?.checkRun(one);
  const runs: StoredRun[] = [];
  // The default user goes last, so that `latest` means afterwards what it does after a plain run.
  for (const one of resolved.reverse()) {
    if (options.signal?.aborted || options.budget?.guard.refusal) break;
    runs.unshift(await startRun(one, options));
  }
  const users = compareUsers(runs);
  const hasProse = [...(runs[0]?.scenarios().values() ?? [])].some(({ scenario }) => typeof scenario.goal === 'string');
  const goalModels = new Set(runs.map(({ manifest }) => manifest.goal_check?.model));
  return {
    system: runs[0]?.manifest.system.name ?? '',
    users,
    goalChecksDiffer: hasProse && goalModels.size > 1,
    notRun: names.filter((name) => !users.some((user) => user.name === name)),
  };
}

export interface UserRate {
  name: string;
  model?: string;
  family?: string;
  runId: string;
  status: RunStatus;
  completion: Rate;
  unscored: number;
  /** This user's rate minus the first's, on the scenarios that both scored. */
  gap?: PairedResult;
}

/** Compares each run with the first. The runs differ only in their simulated user. */
function compareUsers(runs: readonly StoredRun[]): UserRate[] {
  const first = tallyByScenario(runs[0]?.results() ?? []);
  return runs.map((run, index) => {
    const { simulated_user, planned, status } = run.manifest;
    const { name = '', model, family } = simulated_user ?? {};
    const tallies = [...tallyByScenario(run.results())];
    const completion = computeCompletion(run, tallies);
    const pairs = tallies.map(([key, candidate]) => ({
      base: first.get(key) ?? { passed: 0, of: 0 },
      candidate,
      cluster: readTasks(run)(key),
    }));
    const gap = index > 0 ? comparePairs(pairs) : undefined;
    return { name, model, family, runId: run.id, status, completion, unscored: planned - completion.of, gap };
  });
}
