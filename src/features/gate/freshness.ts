import { statSync } from 'node:fs';
import { projectFileIn } from '../../config/project-file.ts';
import { someOf } from '../../format/some-of.ts';
import type { Project } from '../../project/project.ts';
import { scenarioIdentity } from '../../scenario/canonical.ts';
import type { SuiteEntry } from '../../scenario/scenario.ts';
import { changedParts } from '../../store/sources.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { counted } from '../../util/text.ts';
import type { Release } from './release.ts';

const MAX_NAMED_FILES = 3;

/** How the project differs from what the run measured. Empty where there is no project to compare it with. */
export async function whatChangedSince(run: StoredRun, release: Release, given?: string | Project): Promise<string[]> {
  const isFolder = typeof given === 'string' && statSync(given, { throwIfNoEntry: false })?.isDirectory();
  const source = isFolder ? projectFileIn(given) : (given ?? projectFileIn(run.root));
  const { imported_from, rescored_from } = run.manifest;
  if (source === undefined || (imported_from && !rescored_from)) return [];
  const { loadProject } = await import('../../project/load.ts');
  try {
    const project = typeof source === 'string' ? await loadProject(source) : source;
    return [
      ...(await agentChanges(run)),
      ...(imported_from ? [] : suiteChanges(run, project, release)),
      ...(await instrumentChanges(run, project)),
    ];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [`the project does not load (${error.message.split('\n')[0]})`];
  }
}

/** Changes to the agent's files. Finding them runs none of the project's code. */
export async function agentChanges(run: StoredRun): Promise<string[]> {
  const { agentChangesSince } = await import('../../run/sources/agent-changes.ts');
  const files = await agentChangesSince(run);
  return files.length > 0 ? [`the agent has changed (${someOf(files, MAX_NAMED_FILES)})`] : [];
}

function suiteChanges(run: StoredRun, { suite, settings }: Project, { rules = [] }: Release): string[] {
  if (suite.digest === run.manifest.suite_digest) return [];
  // Other tags change neither a verdict nor a rule.
  const deciding = [
    ...rules.flatMap(({ tag }) => tag ?? []),
    ...(settings.rubrics ?? []).flatMap(({ tags }) => tags ?? []),
  ];
  const relevant = ({ scenario, exact }: SuiteEntry): string =>
    JSON.stringify([
      exact?.identity ?? scenarioIdentity(scenario),
      scenario.variant?.of,
      deciding.map((tag) => scenario.tags.includes(tag)),
    ]);
  const current = new Map(suite.entries.map((entry) => [entry.scenario.id, entry]));
  const stored = run.scenarios();
  const changed = [...stored].filter(([id, entry]) => {
    const now = current.get(id);
    return !now || (now.digest !== entry.digest && relevant(now) !== relevant(entry));
  });
  const added = run.manifest.selection ? [] : [...current].filter(([id]) => !stored.has(id));
  const [first] = [...changed, ...added];
  return first
    ? [`the suite has changed (${counted(changed.length + added.length, 'scenario')}, such as ${first[0]})`]
    : [];
}

async function instrumentChanges({ root, manifest }: StoredRun, project: Project): Promise<string[]> {
  const { digestUser } = await import('../../user/simulator.ts');
  const { changedOnDisk, currentSources } = await import('../../run/sources/sources.ts');
  const user = project.users.find(({ name }) => name === manifest.simulated_user?.name);
  const instrument = { ...manifest.instrument, ...project.instrument, simulated_user: user ? digestUser(user) : '' };
  const parts = new Set(changedParts(manifest, { instrument, sources: currentSources(project, undefined) }));
  for (const part of ['fixtures', 'checks'] as const) {
    if (changedOnDisk(root, manifest.sources?.[part]?.data).length > 0) parts.add(part);
  }
  // A log was only scored by the project, not run by it.
  const relevant = [...parts].filter((part) => !manifest.imported_from || part === 'checks' || part === 'judges');
  return relevant.map((part) => `the ${part.replace('_', ' ')} changed`);
}
