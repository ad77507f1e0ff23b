import { realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findUp } from '../config/module.ts';
import { identifyCode, isSparring } from '../source/code.ts';
import { InputError } from '../util/errors.ts';
import { currentProject, inProject } from '../util/project-scope.ts';
import { watchVariables } from './process-env.ts';

/** Node's own module loader, jiti and vitest. */
const LOADER = /^node:internal\/modules\/|[\\/]node_modules[\\/](?:jiti|vite(?:st|-node)?)[\\/]/;

/** The variables that modules read as they loaded, and the project whose values they got. */
const reads = new Map<string, { file: string; variable: string; root: string }>();

/**
 * A process loads a module once, so what it read from `process.env` then stays that of the first project to import it.
 * This runs `load`, which imports `path`, and refuses a project that would get another's value that way.
 */
export async function guardSharedModules<T>(path: string, load: () => Promise<T>): Promise<T> {
  const root = currentProject();
  if (root === undefined) return load();
  const loaded = await watchVariables(noteRead, load);
  const differing = [...reads.values()].filter(
    ({ variable, root: other }) => inProject(other, () => process.env[variable]) !== process.env[variable],
  );
  if (differing.length === 0) return loaded;
  const { files, packages } = identifyCode([path]);
  const folders = [...packages.keys()].flatMap((name) => findUp(join('node_modules', name), dirname(path)) ?? []);
  const shared = differing.find(
    ({ file }) => files.has(file) || folders.some((folder) => file.startsWith(realpathSync(folder) + sep)),
  );
  if (!shared) return loaded;
  throw new InputError({
    file: relative(root, shared.file),
    message: `This module read ${shared.variable} as it loaded for the project in ${shared.root}, and this project has another value. Read the variable where it is used, or run each project in its own process.`,
  });
}

function noteRead(variable: string): void {
  const root = currentProject();
  const file = root && findLoadingModule();
  if (file) reads.set(`${file} ${variable} ${root}`, { file, variable, root });
}

/** The module whose top level is running. The frames above it are only functions that it has called. */
function findLoadingModule(): string | undefined {
  const files = listCallers();
  const loader = files.findIndex((file) => LOADER.test(file));
  const file = files.slice(0, loader < 0 ? undefined : loader).findLast(isAbsolute);
  return file && !isSparring(file) ? file : undefined;
}

function listCallers(): string[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { stackTraceLimit: 50, prepareStackTrace: (_: Error, sites: unknown) => sites });
  const sites = new Error().stack as unknown as NodeJS.CallSite[];
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const names = sites.map((site) => site.getFileName() ?? '');
  return names.map((name) => (name.startsWith('file:') ? fileURLToPath(name) : name));
}
