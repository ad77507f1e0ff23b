import { readdirSync, realpathSync, statSync } from 'node:fs';
import { extname, join, relative, resolve, sep } from 'node:path';
import type { Problem } from '../util/errors.ts';

type ScenarioFormat = 'yaml' | 'json' | 'lines' | 'table' | 'module';

const FORMATS: [RegExp, ScenarioFormat][] = [
  [/^\.ya?ml$/i, 'yaml'],
  [/^\.json$/i, 'json'],
  [/^\.(?:jsonl|ndjson)$/i, 'lines'],
  [/^\.[ct]sv$/i, 'table'],
  [/^\.[cm]?[jt]s$/i, 'module'],
];
const KNOWN_FORMATS = 'Scenarios are read from .yaml, .json, .jsonl, .csv, .tsv, .ts and .js files.';
const PYTHON_TASKS = "Convert tau-bench's tasks with: sparring scenarios import FILE";

/** Folders and globs pass over hidden files, Excel's locks, packages, declarations, tests, `_helper` modules and cassettes. */
const SKIPPED = /^(?:\.|~\$|node_modules$|_.*\.[cm]?[jt]s$)|\.(?:d|test|spec)\.[cm]?[jt]s$|\.cassette\.jsonl$/;
/** Only in the root: further down, `release.yaml` may well be a scenario. */
const PROJECT_FILES = ['sparring.yaml', 'release.yaml', 'package.json', 'package-lock.json', 'tsconfig.json'];

export interface ScenarioFile {
  path: string;
  /** Relative to the root, with forward slashes. */
  name: string;
  format: ScenarioFormat;
}

/** The files that the patterns name, each once, in the order of their names. */
export async function findFiles(
  patterns: readonly string[],
  root: string,
  ignore: readonly string[],
): Promise<{ files: ScenarioFile[]; problems: Problem[] }> {
  const ignored = [...ignore, ...PROJECT_FILES].map((path) => resolve(root, path) + sep);
  const found = new Map<string, ScenarioFile>();
  const problems: Problem[] = [];
  for (const pattern of patterns) {
    // A pattern that points into an ignored folder, such as drafts/, overrides the ignoring.
    const skipped = ignored.filter((prefix) => !(resolve(root, pattern) + sep).startsWith(prefix));
    const isWanted = (path: string): boolean => !skipped.some((prefix) => (path + sep).startsWith(prefix));
    const files = (await expand(pattern, root, isWanted)).flatMap((path): ScenarioFile[] => {
      const format = FORMATS.find(([extension]) => extension.test(extname(path)))?.[1];
      return format ? [{ path, name: relative(root, path).replaceAll(sep, '/'), format }] : [];
    });
    const advice = pattern.endsWith('.py') ? `${KNOWN_FORMATS} ${PYTHON_TASKS}` : KNOWN_FORMATS;
    if (files.length === 0) problems.push({ message: `No scenario file matches "${pattern}" in ${root}. ${advice}` });
    for (const file of files) found.set(file.path, file);
  }
  return { files: [...found.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), problems };
}

async function expand(pattern: string, root: string, isWanted: (path: string) => boolean): Promise<string[]> {
  const portable = pattern.replaceAll('\\', '/');
  const path = resolve(root, portable);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats) return stats.isDirectory() ? filesBelow(path, isWanted, []) : [path];
  const { glob } = await import('tinyglobby');
  const matches = await glob(portable, { cwd: root, absolute: true, ignore: ['**/node_modules/**'] });
  return matches
    .filter((match) => !SKIPPED.test(match.slice(match.lastIndexOf('/') + 1)))
    .map((match) => resolve(match))
    .filter(isWanted);
}

/** `above` holds the folders on the way here, so that a link to one of them is not followed for ever. */
function filesBelow(folder: string, isWanted: (path: string) => boolean, above: readonly string[]): string[] {
  const real = realpathSync(folder);
  if (above.includes(real)) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (SKIPPED.test(entry.name) || !isWanted(path)) return [];
    const target = entry.isSymbolicLink() ? statSync(path, { throwIfNoEntry: false }) : entry;
    return target?.isDirectory() ? filesBelow(path, isWanted, [...above, real]) : path;
  });
}

/** The absolute paths of the files that the patterns reach. */
export async function findPaths(
  patterns: readonly string[],
  root: string,
  ignore: string[] = [],
): Promise<Set<string>> {
  return new Set((await findFiles(patterns, root, ignore)).files.map(({ path }) => path));
}
