import { criteriaOf } from '../../judge/criteria.ts';
import type { Project } from '../../project/project.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { baselineFor, decideRelease, type GateOptions, type GateReport } from './gate.ts';
import { loadRelease, refuseUnknownNames } from './read-release.ts';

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
