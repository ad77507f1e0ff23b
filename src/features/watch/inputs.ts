import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { listSourceFiles } from '../../agent/process/sources.ts';
import type { Project } from '../../project/project.ts';
import type { RunManifest } from '../../store/manifest.ts';
import { SOURCE_PARTS } from '../../store/sources.ts';
import { InputError } from '../../util/errors.ts';

/** The files that a run depends on, by their real paths. */
export function listInputs(
  project: Project,
  { sources = {}, system }: Pick<RunManifest, 'sources' | 'system'>,
): string[] {
  const root = realpathSync(project.root);
  const named = SOURCE_PARTS.flatMap((part) => Object.keys({ ...sources[part]?.code, ...sources[part]?.data }));
  const scenarios = project.suite.entries.map(({ file }) => file);
  const projectFile = realpathSync(project.written?.file ?? root);
  const server = sources.agent?.code || system.adapter === 'model' ? [] : guessServerFiles(root);
  return [...new Set([projectFile, '.env', '.env.local', ...scenarios, ...named, ...server])].map((path) =>
    resolve(root, path),
  );
}

/** Nothing shows what a server that runs by itself is made of, so the project's code and prompts stand for it. */
function guessServerFiles(root: string): string[] {
  try {
    return listSourceFiles({ run: '' }, root);
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}
