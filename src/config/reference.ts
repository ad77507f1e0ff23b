import { existsSync, statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { InputError } from '../util/errors.ts';
import { suggest } from '../util/suggest.ts';
import { importModule } from './module.ts';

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

/** The named export, or else the default one. */
export async function importFunction<F>(reference: string, root: string): Promise<F> {
  const { file, name = 'default' } = resolveReference(reference, root);
  const exports = await importModule(file, relative(root, file));
  const found = exports[name] ?? (exports.default as Record<string, unknown> | undefined)?.[name];
  if (typeof found === 'function') return found as F;
  const functions = Object.keys(exports).filter((key) => typeof exports[key] === 'function');
  if (name !== 'default') {
    throw new InputError(`${reference}: the module exports no function "${name}". ${suggest(name, functions)}`);
  }
  const example = `${reference}:${functions[0] ?? 'talk'}`;
  throw new InputError(`${reference} has no default export that is a function. Add one, or name one as in ${example}.`);
}
