import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { type Document, problemAt } from '../config/document.ts';
import type { Path } from '../config/place.ts';
import { readText } from '../config/text.ts';
import { declareEnvironmentSecrets, declareSecret } from '../redact/secrets.ts';
import type { Problem } from '../util/errors.ts';
import { isObject } from '../util/json.ts';
import { inProject, registerProject } from '../util/project-scope.ts';
import { setVariables } from './process-env.ts';

/** The first to set a variable wins, and the real environment comes before both. */
export const ENVIRONMENT_FILES = ['.env.local', '.env'];
/** Node 20 takes an indent into the next name, and Node 24 takes the next line as the value of `NAME= `. */
const STRAY_SPACE = /^[ \t]+(?=$|#|\w[\w ]*=)|(?<==)[ \t]+$/gm;
/** Its groups are the `$` that escapes it, the name and the default. */
export const VARIABLE = /\$(\$?)\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** Makes a project known to `inProject`, with the variables and secrets of its `.env` files. */
export function loadEnvironment(root: string): void {
  const variables: Record<string, string | undefined> = {};
  for (const name of ENVIRONMENT_FILES) {
    if (!existsSync(join(root, name))) continue;
    const text = readText(join(root, name), name).replace(STRAY_SPACE, '');
    for (const [key, value] of Object.entries(parseEnv(text))) variables[key] ??= value;
  }
  registerProject(root);
  setVariables(root, variables);
  inProject(root, declareEnvironmentSecrets);
}

/** Fills in `${NAME}` and `${NAME:-default}` after parsing, so that a value can never change the file's structure. */
export function withVariables(document: Document, problems: Problem[]): Document {
  function fill(value: unknown, path: Path): unknown {
    if (Array.isArray(value)) return value.map((item, index) => fill(item, [...path, index]));
    if (isObject(value)) {
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item, [...path, key])]));
    }
    if (typeof value !== 'string') return value;
    if (path.at(-1) === 'api_key_env' && process.env[value]) declareSecret(process.env[value]);
    return value.replace(VARIABLE, (written, escaped: string, name: string, fallback?: string) => {
      if (escaped) return written.slice(1);
      const found = process.env[name] || fallback;
      if (path.includes('headers')) declareSecret(process.env[name]);
      if (found !== undefined) return found;
      const message = `The environment variable ${name} is not set. Set it, put it in .env, or write \${${name}:-default}.`;
      problems.push(problemAt(document, path, message));
      return written;
    });
  }
  return { ...document, value: fill(document.value, []) };
}
