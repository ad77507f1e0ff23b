import type { Project } from '../../project/project.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { whatChangedSince } from './freshness.ts';
import { baselineFor, decideRelease, type GateOptions, type GateReport } from './gate.ts';
import { loadRelease } from './read-release.ts';

export interface GateRunOptions extends GateOptions {
  /**
   * What the run must still be a run of: a project or its file. The default is the one in the run's folder.
   * False decides the run as it was stored.
   */
  project?: string | Project | false;
}

/** PASS only on evidence that every rule holds for the project as it is now, and FAIL only on evidence that one does not. */
export async function gateRun(run: StoredRun, { project, ...options }: GateRunOptions = {}): Promise<GateReport> {
  const release = await loadRelease(run.root, options.release);
  const baseline = baselineFor(run.root, release, options.baseline);
  return decideRelease(run, release, baseline, project === false ? [] : await whatChangedSince(run, release, project));
}
