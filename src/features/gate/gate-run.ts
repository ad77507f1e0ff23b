import { criteriaOf } from '../../judge/criteria.ts';
import type { Project } from '../../project/project.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { whatChangedSince } from './freshness.ts';
import { baselineFor, decideRelease, type GateOptions, type GateReport } from './gate.ts';
import { loadRelease, refuseUnknownNames } from './read-release.ts';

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

/** Reads the rules and the baseline before a run, so that a mistake in them costs no model call. */
export async function prepareGate(project: Project, options: GateOptions): Promise<(run: StoredRun) => GateReport> {
  const { root, suite, settings, rules } = project;
  const release = await loadRelease(root, options.release);
  const scenarios = suite.entries.map(({ scenario }) => scenario);
  const checks = scenarios.flatMap((scenario) => [
    ...scenario.constraints.filter(({ checker }) => checker !== undefined),
    ...criteriaOf(scenario, settings.rubrics ?? []),
  ]);
  refuseUnknownNames(release, {
    check: [...checks, ...(rules.everyConversation ?? [])].map(({ id }) => id),
    tag: scenarios.flatMap(({ tags }) => tags),
  });
  const baseline = baselineFor(root, release, options.baseline);
  return (run) => decideRelease(run, release, baseline);
}
