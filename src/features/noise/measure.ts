import type { CassetteMode, Recording } from '../../cassette/recording.ts';
import { fileStore, memoryStore } from '../../cassette/store.ts';
import type { Project } from '../../project/project.ts';
import { withinLimits } from '../../run/budget/budget.ts';
import { keepAdapterOpen } from '../../run/close-adapter.ts';
import { runSuite } from '../../run/execute.ts';
import type { RunOptions } from '../../run/options.ts';
import { committedFile } from '../../run/spec.ts';
import { committedSources } from '../../store/sources.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { computeSuiteIdentity } from '../metrics/index.ts';
import { checkNoiseFile, computeSpread, NOISE_FOLDER, type NoiseMeasurement, writeNoiseFloor } from './file.ts';
import { computeMeasurement } from './measurement.ts';

export const DEFAULT_NOISE_RUNS = 5;
/** With more unscored than this, a run would hide noise rather than show it. */
const MAX_UNSCORED = 0.1;

export interface NoiseOptions extends RunOptions {
  runs?: number;
}

export interface NoiseSpread extends NoiseMeasurement {
  /** The highest pass count minus the lowest: in scenarios, and as a share of the suite. */
  floor: { scenarios: number; share: number };
  runIds: string[];
}

export interface NoiseReport {
  system: string;
  scenarios: number;
  replicates: number;
  replayed: NoiseSpread;
  /** Absent when no model plays or judges, and when nothing may be called. */
  fresh?: NoiseSpread;
  /** Where the floor was stored. A floor for a part of the suite is not. */
  file?: string;
}

/** A run that broke down, which ends the measurement. */
export interface Unmeasured {
  failedRun: StoredRun;
}

/** Runs the unchanged suite several times with its users replayed, and as often with users generated afresh. */
export async function measureNoise(project: Project, given: NoiseOptions = {}): Promise<NoiseReport | Unmeasured> {
  await using _adapter = keepAdapterOpen(project, given);
  const options = withinLimits(given);
  if ((options.runs ?? DEFAULT_NOISE_RUNS) < 2) throw new InputError('Noise takes at least two runs to measure.');
  if (!options.selection) checkNoiseFile(committedFile(project, NOISE_FOLDER, options));
  const isReplay = options.cassettes === 'replay';
  const withReplayed = await repeat(
    project,
    options,
    isReplay ? 'replay' : 'auto',
    () => options.cassettes !== 'record',
  );
  if ('failedRun' in withReplayed) return withReplayed;
  const [first] = withReplayed;
  const asksModels = first
    .results()
    .some(({ cassette = {} }) => cassette.user || cassette.goal_check || cassette.judge);
  // Tools stay recorded, as they do for a candidate whose words are new.
  const withFresh =
    asksModels && !isReplay ? await repeat(project, options, 'no_record', ({ kind }) => kind === 'tools') : undefined;
  if (withFresh && 'failedRun' in withFresh) return withFresh;

  const { suite_digest, replicates, system, instrument, sources, selection } = first.manifest;
  const scenarios = first.scenarios().size;
  const [replayed, fresh] = [
    computeMeasurement(withReplayed, project.masks),
    withFresh && computeMeasurement(withFresh, project.masks),
  ];
  const file = selection ? undefined : committedFile(project, NOISE_FOLDER, options);
  if (file) {
    const { name, digest } = system;
    const identity = computeSuiteIdentity(first);
    writeNoiseFloor({
      file,
      suite_digest,
      replicates,
      system: { name, digest },
      instrument,
      sources: committedSources(sources),
      reported_models: first.manifest.reported_models,
      suite_identity: identity === suite_digest ? undefined : identity,
      scenarios,
      replayed,
      fresh,
    });
  }
  const spread = (measurement: NoiseMeasurement, runs: readonly StoredRun[]): NoiseSpread => {
    const floor = computeSpread(measurement) / replicates;
    return { floor: { scenarios: floor, share: floor / scenarios }, ...measurement, runIds: runs.map(({ id }) => id) };
  };
  return {
    system: system.name,
    scenarios,
    replicates,
    replayed: spread(replayed, withReplayed),
    fresh: fresh && withFresh && spread(fresh, withFresh),
    file,
  };
}

/** The runs share a copy in memory of the recordings that `keeps` accepts, so the committed ones are never written. */
async function repeat(
  project: Project,
  options: NoiseOptions,
  cassettes: CassetteMode,
  keeps: (recording: Recording) => boolean,
): Promise<[StoredRun, ...StoredRun[]] | Unmeasured> {
  const committed = fileStore(project.cassetteFolder);
  const cassetteStore = memoryStore((scenario) => committed.read(scenario).filter(keeps));
  const runOnce = (): Promise<StoredRun> => runSuite(project, options, { cassettes, cassetteStore, purpose: 'noise' });
  let last = await runOnce();
  const runs: [StoredRun, ...StoredRun[]] = [last];
  while (!hasBrokenDown(last) && runs.length < (options.runs ?? DEFAULT_NOISE_RUNS)) {
    last = await runOnce();
    runs.push(last);
  }
  return hasBrokenDown(last) ? { failedRun: last } : runs;
}

function hasBrokenDown({ manifest: { stopped_because, planned, totals } }: StoredRun): boolean {
  return stopped_because !== undefined || (totals?.scored ?? 0) < planned * (1 - MAX_UNSCORED);
}
