import type { PairedResult } from '../../stats/differences.ts';
import { comparePairs } from '../../stats/paired.ts';
import type { RunStatus } from '../../store/manifest.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { computeCompletion, type Rate, talliesOf } from '../metrics/completion.ts';
import { readTasks } from '../metrics/tasks.ts';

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

export interface UserGaps {
  system: string;
  users: UserRate[];
  /** Some prose goals were decided by different models, so a gap is partly one between graders. */
  goalChecksDiffer: boolean;
}

/** Runs that differ in their simulated user alone, each set against the first. */
export function computeUserGaps(runs: readonly StoredRun[]): UserGaps {
  const tallies = runs.map((run) => talliesOf(run.results()));
  const users = runs.map((run, index): UserRate => {
    const { id, manifest } = run;
    const { name = '', model, family } = manifest.simulated_user ?? {};
    const own = [...(tallies[index] ?? [])];
    const completion = computeCompletion(run, own);
    const pairs = own.map(([key, candidate]) => ({
      base: tallies[0]?.get(key) ?? { passed: 0, of: 0 },
      candidate,
      cluster: readTasks(run)(key),
    }));
    const gap = index > 0 ? comparePairs(pairs) : undefined;
    const unscored = manifest.planned - completion.of;
    return { name, model, family, runId: id, status: manifest.status, completion, unscored, gap };
  });
  const hasProse = [...(runs[0]?.scenarios().values() ?? [])].some(({ scenario }) => typeof scenario.goal === 'string');
  const goalModels = new Set(runs.map(({ manifest }) => manifest.goal_check?.model));
  return { system: runs[0]?.manifest.system.name ?? '', users, goalChecksDiffer: hasProse && goalModels.size > 1 };
}
