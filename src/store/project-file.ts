import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readDocuments } from '../config/document.ts';
import { readText } from '../config/text.ts';
import { InputError } from '../util/errors.ts';
import { isObject } from '../util/json.ts';

export const PROJECT_FILES = ['sparring.yaml', 'sparring.yml', 'sparring.json'];

export function projectFileIn(folder: string): string | undefined {
  return PROJECT_FILES.map((name) => join(folder, name)).find((file) => existsSync(file));
}

/** As the project file declares them now. Runs can be read while it is broken, and then have only their own. */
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
