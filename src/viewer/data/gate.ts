import { dirname } from 'node:path';
import { PROJECT_FILES } from '../../config/project-file.ts';
import { agentChanges, baselineFor, decideRelease, type GateReport, loadRelease } from '../../features/gate/index.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { askCli, findProject } from './ask-cli.ts';
import type { RunCache } from './run-cache.ts';

/** Empty when the project has no release file. */
export interface GateView {
  report?: GateReport;
  /** Why a project that has a release file has no decision. */
  problem?: string;
  /** The rules hold, but whether the project has changed since the run is not known yet. */
  isChecking?: boolean;
}

/** As `sparring gate` decides, which loads the project. `base` replaces the release file's own baseline. */
export async function readGate(cache: RunCache, run: StoredRun, base?: string): Promise<GateView> {
  // A run that is going would have the project loaded every second, so that is done only to confirm a PASS.
  const preview = run.manifest.status === 'running' && (await previewGate(cache, run, base));
  if (preview && !preview.isChecking) return preview;
  if (!cache.hasRelease() || !findProject(cache)) return decide(cache, run, base);
  cache.watch(listProjectFiles(cache, run));
  const against = base ? ['--baseline', cache.baselines().get(base) ?? base] : [];
  const outdated = await askCli<GateReport>(cache, ['gate'], [run.id, ...against]).then(
    ({ outdated }) => outdated,
    () => ['it could not be checked (sparring gate says why)'],
  );
  return decide(cache, run, base, outdated);
}

/** What can be shown before the project is loaded. A change to it can overturn only a PASS, so that is held back. */
export async function previewGate(cache: RunCache, run: StoredRun, base?: string): Promise<GateView> {
  const view = await decide(cache, run, base);
  return view.report?.decision === 'PASS' && findProject(cache) ? { isChecking: true } : view;
}

/** Without `outdated`, only the changes to the agent count, since finding those runs none of the project's code. */
async function decide(cache: RunCache, run: StoredRun, base?: string, outdated?: readonly string[]): Promise<GateView> {
  if (!cache.hasRelease()) return {};
  try {
    const release = await loadRelease(run.root);
    cache.watch(release.baseline ? [release.baseline] : []);
    const baseline = baselineFor(run.root, release, base && cache.base(base));
    const changes = outdated ?? (findProject(cache) ? await agentChanges(run) : []);
    return { report: decideRelease(run, release, baseline, changes) };
  } catch (error) {
    if (error instanceof InputError) return { problem: error.message };
    throw error;
  }
}

/** Those that the run is known to rest on, with the scenarios' folders, where a new file may appear. */
function listProjectFiles(cache: RunCache, run: StoredRun): string[] {
  const sources = Object.values(run.manifest.sources ?? {}).flatMap((part) =>
    Object.keys({ ...part?.code, ...part?.data, ...part?.settings }),
  );
  const scenarios = [...new Set([...run.scenarios().values()].map(({ file }) => file))];
  const folders = scenarios.map(dirname).filter((folder) => folder !== '.');
  return [...PROJECT_FILES, cache.projectFile ?? [], '.env', sources, scenarios, folders].flat();
}
