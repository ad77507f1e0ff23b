import { readFileSync, realpathSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Jiti } from 'jiti';
import { globLibrary, jitiLibrary } from '../config/libraries.ts';
import { compilerFor, findModule, findUp, isPlainJavaScript } from '../config/module.ts';
import { digestText } from '../util/digest.ts';
import { fileDigest, readSource, readSyntax, SCRIPT_FILE } from './file-digest.ts';

/** Some modules and all of the user's code that they import, found without running any of it. */
export interface Code {
  digest: string;
  /** Each file's digest, by its real path. */
  files: Map<string, string>;
  /** The version of each installed package that the code imports. */
  packages: Map<string, string>;
  /** It imports something whose name is known only when it runs. */
  hasComputedImport: boolean;
}

/** The built package is one folder. Run from source, as in its tests, it is all of src/. */
const OWN_FOLDER =
  (import.meta.filename.endsWith('.ts') ? resolve(import.meta.dirname, '..') : import.meta.dirname) + sep;
const INSTALLED = /^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;
/** A computed import from a folder of its own, such as `./skills/*.js`, stands for all that matches. */
const IN_NAMED_FOLDER = /^(?:\.\.?\/)+[^.*][^*]*\/.*\*/;
const PACKAGE_NAME = /^(?:@[^/]+\/)?[\w-][^/:]*/;

const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*['"](\.{1,2}\/[^'"\n]+)['"]/g;

export function isSparring(path: string): boolean {
  return path.startsWith(OWN_FOLDER);
}

export function isInstalled(path: string): boolean {
  return path.includes(`${sep}node_modules${sep}`);
}

export function identifyCode(entries: readonly string[]): Code {
  const code = { files: new Map<string, string>(), packages: new Map<string, string>(), hasComputedImport: false };
  for (const entry of entries.map((file) => realpathSync(file))) {
    const found = new Set([entry]);
    for (const file of found) {
      if (code.files.has(file)) continue;
      const { digest, imports } = SCRIPT_FILE.test(file) ? readSyntax(file) : { digest: fileDigest(file), imports: [] };
      code.files.set(file, digest);
      code.hasComputedImport ||= imports.some((specifier) => specifier.includes('*'));
      for (const imported of imports.flatMap((specifier) => resolveImport(specifier, file, entry))) {
        const path = realpathSync(imported);
        const installed = INSTALLED.exec(path)?.[0];
        if (installed) code.packages.set(...readPackageVersion(installed));
        else if (!isSparring(path)) found.add(path);
      }
    }
  }
  return { ...code, digest: digestText([...code.files.values()].join()) };
}

/** Resolves as the loader of `entry` does. An unresolved import gives nothing, since the loader will report it. */
function resolveImport(specifier: string, importer: string, entry: string): string[] {
  const cwd = dirname(importer);
  if (IN_NAMED_FOLDER.test(specifier)) {
    const pattern = specifier.replace(/\*+/g, '*').replace(/(?:\.[cm]?js)?$/, '{,.ts,.mts,.tsx,.js,.mjs,.cjs}');
    return globLibrary().globSync(pattern, { cwd, absolute: true, expandDirectories: false }).sort();
  }
  if (specifier.includes('*') || isBuiltin(specifier) || /^sparring(?:\/|$)/.test(specifier)) return [];
  if (/^\.\.?(?:\/|$)/.test(specifier) || isAbsolute(specifier)) {
    const file = findModule(resolve(cwd, specifier.replace(/\?.*/, '')));
    if (file) return [file];
  }
  const installed = installedPackage(specifier, cwd, entry);
  if (installed) return [installed];
  const url = resolverFor(entry).esmResolve(specifier, { parentURL: pathToFileURL(importer), try: true });
  const file = url?.startsWith('file:') ? findModule(fileURLToPath(url)) : undefined;
  return file ? [file] : [];
}

/** Avoids loading jiti for plain JavaScript. Only a package's version counts, so its folder is enough. */
function installedPackage(specifier: string, cwd: string, entry: string): string | undefined {
  const name = PACKAGE_NAME.exec(specifier)?.[0];
  const folder = name && isPlainJavaScript(entry) ? findUp(join('node_modules', name), cwd) : undefined;
  // A linked package is the user's own code.
  return folder && isInstalled(realpathSync(folder)) ? folder : undefined;
}

/** A tsconfig.json that cannot be read does not stop plain JavaScript, which Node loads without it. */
function resolverFor(entry: string): Jiti {
  try {
    return compilerFor(entry);
  } catch {
    return jitiLibrary().createJiti(entry);
  }
}

function readPackageVersion(folder: string): [name: string, version: string] {
  const name = folder.slice(folder.lastIndexOf('node_modules') + 'node_modules/'.length).replace(sep, '/');
  try {
    return [name, String(JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')).version)];
  } catch {
    return [name, 'unknown'];
  }
}

/** The digest that 0.1.0 gave these modules, by which the files that it stored are recognised. It must never change. */
export function formerSourceDigest(entryFiles: readonly string[]): string {
  const files = new Set(entryFiles);
  const digests: string[] = [];
  for (const file of files) {
    const text = readSource(file);
    digests.push(digestText(text));
    for (const [, path = ''] of text.matchAll(RELATIVE_IMPORT)) {
      const imported = findModule(resolve(dirname(file), path));
      if (imported) files.add(imported);
    }
  }
  return digestText(digests.join());
}
