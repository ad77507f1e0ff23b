import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import nodeModule, { createRequire } from 'node:module';
import { dirname, extname, join, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Jiti } from 'jiti';
import { InputError, messageOf, type Problem } from '../util/errors.ts';
import { isObject } from '../util/json.ts';
import { memo } from '../util/memo.ts';
import { suggest } from '../util/suggest.ts';
import { jitiLibrary } from './libraries.ts';

type Exports = Record<string, unknown>;

/** Node's error codes for a module that was written for a bundler or a compiler. */
const NEEDS_COMPILER =
  /MODULE_NOT_FOUND|UNKNOWN_FILE_EXTENSION|UNSUPPORTED_(?:DIR_IMPORT|TYPESCRIPT)|IMPORT_(?:ASSERTION|ATTRIBUTE)|REQUIRE_ESM/;

/** The real path of every module that `importModule` was asked for in this process. */
export const importedModules = new Set<string>();

type ImportGuard = (path: string, load: () => Promise<Exports>) => Promise<Exports>;
let importGuard: ImportGuard = (_path, load) => load();

/** Has `guard` run every import of a user's module. */
export function guardImports(guard: ImportGuard): void {
  importGuard = guard;
}

const compilers = new Map<string, Jiti>();
let lastCompiled: Promise<unknown> = Promise.resolve();

/** The exports of a user's JavaScript or TypeScript module. Messages call the file `name`. */
export async function importModule(file: string, name: string = file): Promise<Exports> {
  if (!existsSync(file)) throw new InputError({ file: name, message: 'There is no such file.' });
  const path = realpathSync(resolve(file));
  importedModules.add(path);
  return importGuard(path, () => loadModule(path, name));
}

async function loadModule(path: string, name: string): Promise<Exports> {
  const refusal = refuseNativeTypeScript();
  try {
    return await (isPlainJavaScript(path) ? importNatively(path) : importCompiled(path));
  } catch (error) {
    throw new InputError(loadProblem(error, path, name), { cause: error });
  } finally {
    refusal?.deregister();
  }
}

/** `module.registerHooks`, which Node 20 and its types lack. */
type RegisterHooks = (hooks: {
  resolve(specifier: string, context: Resolving, next: (specifier: string, context: Resolving) => Resolved): Resolved;
}) => { deregister(): void };
type Resolving = { conditions: Iterable<string> };
type Resolved = { url: string };

/**
 * Newer Nodes load the TypeScript that JavaScript imports themselves. That would be a second instance beside jiti's,
 * so that an agent and its hooks would each see their own backend. This hook refuses it, which leaves it to jiti.
 */
function refuseNativeTypeScript(): { deregister(): void } | undefined {
  return (nodeModule as { registerHooks?: RegisterHooks }).registerHooks?.({
    resolve(specifier, context, next) {
      const resolved = next(specifier, context);
      if (!/\.[cm]?ts$/.test(resolved.url) || ![...context.conditions].includes('import')) return resolved;
      throw Object.assign(new Error(`${resolved.url} needs compiling.`), { code: 'ERR_UNKNOWN_FILE_EXTENSION' });
    },
  });
}

/**
 * Whether Node and jiti would share one instance of the file. They do not for a `.js` file with
 * `import` outside a package of type "module", which jiti compiles when TypeScript imports it.
 */
export function isPlainJavaScript(path: string): boolean {
  if (extname(path) !== '.js') return /\.[cm]js$/.test(path);
  const manifest = findUp('package.json', dirname(path));
  if (manifest && /"type"\s*:\s*"module"/.test(readFileSync(manifest, 'utf8'))) return true;
  return !/^\s*(?:import|export)\b/m.test(readFileSync(path, 'utf8'));
}

async function importNatively(path: string): Promise<Exports> {
  try {
    const namespace: Exports = await import(pathToFileURL(path).href);
    const commonJs = createRequire(path).cache[path];
    return commonJs ? readExports(commonJs.exports) : { ...namespace };
  } catch (error) {
    const code = isObject(error) ? String(error.code) : '';
    if (error instanceof SyntaxError || NEEDS_COMPILER.test(code)) return importCompiled(path);
    throw error;
  }
}

/** One at a time, because jiti runs a shared import twice if it is asked again before the first has finished. */
function importCompiled(path: string): Promise<Exports> {
  const load = async (): Promise<Exports> => readExports(await compilerFor(path).import(path));
  const loading = lastCompiled.then(load, load);
  lastCompiled = loading;
  return loading;
}

/** Compiles the module at `path` with all that it imports, and resolves their imports. */
export function compilerFor(path: string): Jiti {
  const { createJiti } = jitiLibrary();
  const tsconfig = findUp('tsconfig.json', dirname(path));
  // jiti keeps its cache in the nearest node_modules, which may not outlive another project's.
  const key = `${tsconfig} ${findUp('node_modules', dirname(path))}`;
  // The copy that is running, so that a project need not install Sparring to import `currentCase`.
  const built = join(import.meta.dirname, 'index.js');
  const alias = existsSync(built)
    ? { 'sparring/agent': join(import.meta.dirname, 'agent.js'), sparring: built }
    : undefined;
  return memo(compilers, key, () => createJiti(path, { tsconfigPaths: tsconfig ?? false, jsx: true, alias }));
}

/** CommonJS exports are both the default export and the named ones. */
function readExports(loaded: unknown): Exports {
  const members: Exports = Object(loaded);
  // Not a plain read, to which jiti's wrapper always answers true.
  const isModule = Object.hasOwn(members, '__esModule') || Reflect.get(members, Symbol.toStringTag) === 'Module';
  return isModule ? { ...members } : { default: loaded, ...members };
}

export function findUp(name: string, folder: string): string | undefined {
  if (existsSync(join(folder, name))) return join(folder, name);
  return dirname(folder) === folder ? undefined : findUp(name, dirname(folder));
}

/** Points at the innermost place in the user's own code that the error names. */
function loadProblem(error: unknown, path: string, name: string): Problem {
  const trace = (error instanceof Error && error.stack) || '';
  const places = [
    ...trace.matchAll(/(?:^\s*(?:at (?:async )?)?|\()(?:file:\/\/)?((?:\/|[A-Z]:)[^\n]*?):(\d+)(?::\d+)?\)?$/gm),
  ];
  const ownFolder = dirname(import.meta.filename);
  const [place] = places
    .map(([frame, source = '', line]) => ({ source: frame.includes('file://') ? decodeURI(source) : source, line }))
    .filter(({ source }) => !source.includes('node_modules') && dirname(source) !== ownFolder);
  const reason = messageOf(error).split('\n')[0]?.trim();
  const line = place && Number(place.line);
  if (!place || place.source === path) return { file: name, line, message: `This module failed to load: ${reason}` };
  return { file: place.source, line, message: `${name} failed to load: ${reason}` };
}

const EXTENSIONS = ['.ts', '.mts', '.cts', '.tsx', '.js', '.mjs', '.cjs', '.jsx'];

/** The file that an import of `path` means, which may lack its extension or name the compiled one. */
export function findModule(path: string): string | undefined {
  const stem = path.replace(/\.[cm]?js$/, '');
  const candidates = [path, ...EXTENSIONS.map((extension) => stem + extension)];
  const file = candidates.find((candidate) => existsSync(candidate) && statSync(candidate).isFile());
  return file ?? (existsSync(path) && statSync(path).isDirectory() ? findModule(resolve(path, 'index')) : undefined);
}

/** Reads `./agent.ts`, `desk:talk` or `./desk.ts:talk`. */
export function resolveReference(reference: string, root: string): { file: string; name?: string } {
  const [, path = '', name] = /^(.*?)(?::([\p{L}_$][\p{L}\p{N}_$]*))?$/su.exec(reference) ?? [];
  const file = findModule(resolve(root, path));
  if (!file) throw new InputError(`There is no module "${path}". Paths are relative to the project file.`);
  return { file, name };
}

export function importFunction<F>(reference: string, root: string): Promise<F> {
  return importExport(reference, root, 'a function', (value): value is F => typeof value === 'function');
}

/** The named export, or else the default one. `what` says in words what `fits` accepts. */
export async function importExport<T>(
  reference: string,
  root: string,
  what: string,
  fits: (value: unknown) => value is T,
): Promise<T> {
  const { file, name = 'default' } = resolveReference(reference, root);
  const exports = await importModule(file, relative(root, file));
  const found = exports[name] ?? (exports.default as Record<string, unknown> | undefined)?.[name];
  if (fits(found)) return found;
  const others = Object.keys(exports).filter((key) => fits(exports[key]));
  if (name !== 'default') {
    throw new InputError(`${reference}: the module exports no "${name}" that is ${what}. ${suggest(name, others)}`);
  }
  const example = `${reference}:${others[0] ?? 'talk'}`;
  throw new InputError(`${reference} has no default export that is ${what}. Add one, or name one as in ${example}.`);
}

/** A package as the user's module at `importer` would get it, so that both have the same copy. */
export function importBeside<T>(specifier: string, importer: string): Promise<T> {
  return import(compilerFor(importer).esmResolve(specifier, { parentURL: pathToFileURL(importer) }));
}
