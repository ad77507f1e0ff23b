import { statSync } from 'node:fs';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { InputError } from '../../util/errors.ts';
import type { LogFile } from './logged.ts';

const NATURAL_ORDER = new Intl.Collator('en', { numeric: true });

/** The files that paths, folders and globs name, each once. Folders and globs pass over hidden files. */
export async function findLogs(patterns: readonly string[], cwd: string): Promise<LogFile[]> {
  const found = new Map<string, LogFile>();
  for (const pattern of patterns) {
    const paths = await expand(pattern, cwd);
    if (paths.length === 0) throw new InputError(`No file matches "${pattern}" in ${cwd}.`);
    for (const path of paths.map((each) => resolve(each)).sort(NATURAL_ORDER.compare)) {
      const inside = relative(cwd, path);
      const name = inside.startsWith(`..${sep}`) || isAbsolute(inside) ? path : inside;
      found.set(path, { path, name: name.replaceAll(sep, '/'), size: statSync(path).size });
    }
  }
  return [...found.values()];
}

async function expand(pattern: string, cwd: string): Promise<string[]> {
  const path = resolve(cwd, pattern);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isDirectory()) return [path];
  const { glob } = await import('tinyglobby');
  const options = { absolute: true, ignore: ['**/node_modules/**'] };
  return stats ? glob('**', { ...options, cwd: path }) : glob(pattern.replaceAll(sep, '/'), { ...options, cwd });
}
