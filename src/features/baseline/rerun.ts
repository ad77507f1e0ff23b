import type { RunOptions } from '../../run/options.ts';
import type { Tally } from '../../stats/rate.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { tallyByScenario } from '../metrics/completion.ts';

/** Makes a run, within the caller's budget if it has one. Undefined when it only planned one. */
export type RunMaker = (options: RunOptions) => Promise<StoredRun | undefined>;

/** Holds up to `count` more conversations of each scenario. Undefined when that was interrupted or broke down. */
export type Rerun = (scenarios: readonly string[], count: number) => Promise<ReadonlyMap<string, Tally> | undefined>;

/**
 * Reruns meet users that the run has not met, and leave the cassettes alone.
 * Where nothing may be called, they meet the recorded users again.
 */
export function createReruns({ manifest }: StoredRun, options: RunOptions, makeRun: RunMaker): Rerun {
  const isReplay = manifest.cassette_mode === 'replay';
  let nextReplicate = manifest.replicates;
  return async (scenarios, count) => {
    const wanted = new Set(scenarios);
    const first_replicate = isReplay ? 0 : nextReplicate;
    nextReplicate += count;
    const run = await makeRun({
      ...options,
      resume: undefined,
      stopWhen: undefined,
      system: manifest.system.name,
      user: manifest.simulated_user?.name,
      replicates: isReplay ? Math.min(count, manifest.replicates) : count,
      cassettes: isReplay ? 'replay' : 'no_record',
      adjust(planned) {
        const plan = options.adjust?.(planned) ?? planned;
        const entries = plan.entries.filter(({ scenario }) => wanted.has(scenario.id));
        return { ...plan, entries, run: { ...plan.run, purpose: 'rerun', rerun_of: manifest.id, first_replicate } };
      },
    });
    return run && run.manifest.stopped_because === undefined ? tallyByScenario(run.results()) : undefined;
  };
}
