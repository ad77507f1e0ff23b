import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { findRoot } from '../../config/project-file.ts';
import { withoutCredentials } from '../../redact/credentials.ts';
import { folderFor } from '../../scenario/file-names.ts';
import { PEER_FORMATS, type PeerFormat } from '../../scenario/peer-format.ts';
import { InputError } from '../../util/errors.ts';
import { fromRoot } from '../../util/paths.ts';
import { inProject } from '../../util/project-scope.ts';
import { assess } from './assess.ts';
import { assignIds, defaultPrefix } from './ids.ts';
import { readTasks } from './read-tasks.ts';
import { loadTarget } from './target.ts';
import type { Task } from './task.ts';
import { modelWarnings, reachWarnings } from './warnings.ts';
import { findLeftOver, type ImportedScenario, writeScenario } from './write.ts';

const HAD_CREDENTIALS = 'Credentials or card numbers were taken out. Put test values in place of [secret].';

export interface ScenarioImportOptions {
  /** The project file or its folder. By default, the nearest. */
  project?: string;
  /** By default, imported/ in the first folder of scenarios. */
  out?: string;
  /** What the ids start with. By default, the tasks' domain or the file's name. */
  prefix?: string;
}

export interface ScenarioImport {
  format: PeerFormat;
  folder: string;
  draftFolder: string;
  scenarios: ImportedScenario[];
  /** Files from an earlier import whose tests the source no longer has. */
  leftOver: string[];
  /** What the project needs before it can run them. */
  warnings: string[];
}

/** Writes a scenario file for each test in another tool's file. One whose verdict could be wrong goes to drafts/. */
export async function importScenarios(file: string, options: ScenarioImportOptions = {}): Promise<ScenarioImport> {
  const target = await loadTarget(options.project ?? findRoot());
  const { root, settings } = target;
  const path = resolve(file);
  const folder = resolve(options.out ?? folderFor('imported', settings?.scenarios ?? [], root));
  const draftFolder = join(root, 'drafts');
  for (const place of [folder, draftFolder]) {
    if (statSync(place, { throwIfNoEntry: false })?.isFile()) throw new InputError(`${place} is a file, not a folder.`);
  }
  const { format, tasks: read } = await inProject(root, () => readTasks(path, file, target));
  const tasks = read.map(withoutItsCredentials);
  const ids = assignIds(tasks, options.prefix ?? defaultPrefix(path, tasks));
  const entries = tasks.map((task, index) => ({ task, id: ids[index] ?? '' }));
  const assessed = entries.map((entry) => ({ ...entry, assessment: assess(entry.task, entry.id, target) }));
  if (!assessed.some(({ assessment }) => assessment.scenario)) {
    const reasons = [...new Set(assessed.flatMap(({ assessment }) => assessment.gaps))].slice(0, 3);
    throw new InputError({
      file,
      message: [`None of these ${PEER_FORMATS[format]} can be imported.`, ...reasons].join(' '),
    });
  }

  const destination = { target, folder, draftFolder, origin: `from ${fromRoot(root, path).replace(/\s/g, ' ')}` };
  const seen = new Set<string>();
  const scenarios = assessed.map(({ task, id, assessment }): ImportedScenario => {
    const isCopy = seen.has(id);
    seen.add(id);
    return writeScenario(id, task, isCopy ? { gaps: ['It repeats another test.'] } : assessment, destination);
  });
  const inSuite = assessed.flatMap(
    ({ assessment }, index) => (!scenarios[index]?.isDraft && assessment.scenario) || [],
  );
  return {
    format,
    folder: fromRoot(root, folder),
    draftFolder: fromRoot(root, draftFolder),
    scenarios,
    leftOver: findLeftOver(scenarios, destination),
    warnings: [...(await reachWarnings(scenarios, path, destination)), ...modelWarnings(inSuite, target)],
  };
}

function withoutItsCredentials(task: Task): Task {
  const { value, wasChanged } = withoutCredentials(task);
  return wasChanged ? { ...value, gaps: [...value.gaps, HAD_CREDENTIALS] } : task;
}
