import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { digestText } from '../util/digest.ts';

const PLAIN_NAME = /^[a-z0-9][a-z0-9_-]{0,119}$/;

/** Any other id gets a digest, so that none can leave the folder or collide where letter case is ignored. */
export function scenarioFileName(id: string): string {
  if (PLAIN_NAME.test(id)) return `${id}.yaml`;
  return `${id.replace(/[^\w-]+/g, '_').slice(0, 100)}.${digestText(id).slice(0, 8)}.yaml`;
}

/** The folders that a project reads whole, so that a new file in one joins the suite. They may not exist yet. */
export function suiteFolders(patterns: readonly string[], root: string): string[] {
  return patterns
    .map((pattern) => resolve(root, pattern))
    .filter(
      (path) => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? !/[*?{[]|\.\w+$/.test(basename(path)),
    );
}

/** The folder called `name` among the project's folders of scenarios, or else inside the first. */
export function folderFor(name: string, patterns: readonly string[], root: string): string {
  const folders = suiteFolders(patterns, root);
  return folders.find((path) => path === resolve(path, '..', name)) ?? resolve(folders[0] ?? root, name);
}
