import { isDeepStrictEqual } from 'node:util';
import { waitsForLateCalls } from '../../agent/config.ts';
import { choose, type Project } from '../../project/project.ts';
import { runSuite } from '../../run/execute.ts';
import type { RunOptions } from '../../run/options.ts';
import { resolveRun, type Variation } from '../../run/resolve.ts';
import { Rounds } from '../../run/rounds.ts';
import { checkPassedAgain } from '../../run/spec.ts';
import type { Tally } from '../../stats/rate.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { tallyByScenario } from '../metrics/index.ts';

/** By scenario. Undefined when the run was interrupted or broke down. */
type Tallies = ReadonlyMap<string, Tally> | undefined;

/** Runs up to `count` more conversations of each scenario. */
export type Rerun = (scenarios: readonly string[], count: number) => Promise<Tallies>;

type Play = (options: RunOptions, variation: Variation) => Promise<Tallies>;

/**
 * Reruns meet users that the run has not met, and leave the cassettes alone.
 * Where nothing may be called, they meet the recorded users again.
 */
function createReruns(
  project: Project,
  origin: StoredRun,
  options: RunOptions,
  play: Play = async (shared, variation) => talliesOf(await runSuite(project, shared, variation)),
): Rerun {
  const { manifest } = origin;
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
    checkPassedAgain(origin, options);
    const firstReplicate = isReplay ? 0 : nextReplicate;
    nextReplicate += count;
    return play(shared, {
      purpose: 'rerun',
      rerunOf: manifest.id,
      scenarios,
      firstReplicate,
      replicates: isReplay ? Math.min(count, manifest.replicates) : count,
      cassettes: isReplay ? 'replay' : 'no_record',
    });
  };
}

/**
 * Gives what `decide` makes of its reruns, with one wait for late calls after all its rounds. If a late call has taken
 * a verdict, `decide` is called again, and gets the final tallies of the rounds that it asks for again.
 */
export async function decideByReruns<Decision>(
  project: Project,
  origin: StoredRun,
  options: RunOptions,
  decide: (rerun: Rerun) => Promise<Decision>,
): Promise<Decision> {
  const isOwn = !options.agent && !options.adapter && !options.executor;
  if (!isOwn || !waitsForLateCalls(choose(project.systems, 'system', origin.manifest.system.name)))
    return decide(createReruns(project, origin, options));

  const rounds = new Rounds();
  const rerun = createReruns(project, origin, options, async (shared, variation) => {
    const results = await rounds.play(await resolveRun(project, shared, variation), shared);
    return results && tallyByScenario(results);
  });
  const final: { request: unknown; tallies: Tallies }[] = [];
  while (true) {
    const unused = [...final];
    const provisional: typeof final = [];
    const deciding = decide(async (...request) => {
      const at = unused.findIndex((round) => isDeepStrictEqual(round.request, request));
      if (at >= 0) return unused.splice(at, 1)[0]?.tallies;
      const tallies = await rerun(...request);
      provisional.push({ request, tallies });
      return tallies;
    });
    // The agent is closed whether or not that succeeds.
    await Promise.allSettled([deciding]);
    const runs = await rounds.finish();
    const decision = await deciding;
    const settled = runs.map((run, at) => ({ request: provisional[at]?.request, tallies: talliesOf(run) }));
    if (isDeepStrictEqual(settled, provisional)) return decision;
    final.push(...settled);
  }
}

function talliesOf(run: StoredRun): Tallies {
  return run.manifest.stopped_because === undefined ? tallyByScenario(run.results()) : undefined;
}
