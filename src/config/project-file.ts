import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '../util/errors.ts';
import { isObject } from '../util/json.ts';
import { readDocuments } from './document.ts';
import { readText } from './text.ts';

export const PROJECT_FILES = ['sparring.yaml', 'sparring.yml', 'sparring.json'];

export function projectFileIn(folder: string): string | undefined {
  return PROJECT_FILES.map((name) => join(folder, name)).find((file) => existsSync(file));
}

/** The personal fields in the project file now. A broken file gives none, so that stored runs can still be read. */
export function declaredPersonalFields(root: string): string[] {
  const file = projectFileIn(root);
  if (!file) return [];
  try {
    if (!readText(file).includes('personal_fields')) return [];
    const settings = readDocuments(file)[0]?.value;
    const fields = isObject(settings) && isObject(settings.cassettes) ? settings.cassettes.personal_fields : [];
    return [fields ?? []].flat().map((field) => String(field).toLowerCase());
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

export const RELEASE_FILES = ['release.yaml', 'release.yml', 'release.json'];
export const STORE_FOLDER = '.sparring';

export function releaseFileIn(root: string): string | undefined {
  return RELEASE_FILES.map((name) => join(root, name)).find((file) => existsSync(file));
}

/** The nearest folder, at or above `start`, with a project file or stored runs. Otherwise `start` itself. */
export function findRoot(start: string = process.cwd()): string {
  for (let folder = resolve(start); ; folder = dirname(folder)) {
    if (projectFileIn(folder) || existsSync(join(folder, STORE_FOLDER))) return folder;
    if (folder === dirname(folder)) return resolve(start);
  }
}
