import type { Project } from '../../project/project.ts';
import { runSuite } from '../../run/execute.ts';
import type { RunOptions } from '../../run/options.ts';
import type { Tally } from '../../stats/rate.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { tallyByScenario } from '../metrics/completion.ts';

/** Runs up to `count` more conversations of each scenario. Undefined when that was interrupted or broke down. */
export type Rerun = (scenarios: readonly string[], count: number) => Promise<ReadonlyMap<string, Tally> | undefined>;

/**
 * Reruns meet users that the run has not met, and leave the cassettes alone.
 * Where nothing may be called, they meet the recorded users again.
 */
export function createReruns(project: Project, { manifest }: StoredRun, options: RunOptions): Rerun {
  const isReplay = manifest.cassette_mode === 'replay';
  let nextReplicate = manifest.replicates;
  const shared = {
    ...options,
    system: manifest.system.name,
    user: manifest.simulated_user?.name,
    resume: undefined,
    stopWhen: undefined,
  };
  return async (scenarios, count) => {
    const firstReplicate = isReplay ? 0 : nextReplicate;
    nextReplicate += count;
    const run = await runSuite(project, shared, {
      purpose: 'rerun',
      rerunOf: manifest.id,
      scenarios,
      firstReplicate,
      replicates: isReplay ? Math.min(count, manifest.replicates) : count,
      cassettes: isReplay ? 'replay' : 'no_record',
    });
    return run.manifest.stopped_because === undefined ? tallyByScenario(run.results()) : undefined;
  };
}
