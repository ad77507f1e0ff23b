import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../../util/errors.ts';

/** In a folder that already holds other files, only the drafts are hidden from git. */
export function hideFromGit(folder: string, files: readonly string[]): void {
  if (statSync(folder, { throwIfNoEntry: false })?.isFile()) {
    throw new InputError(`${folder} is a file. Name a folder for the drafts.`);
  }
  mkdirSync(folder, { recursive: true });
  const path = join(folder, '.gitignore');
  const existing = existsSync(path) ? readFileSync(path, 'utf8') : '';
  const rules = new Set(existing.split(/\r?\n/));
  const wanted = readdirSync(folder).length === 0 ? ['*'] : files.map((file) => `/${basename(file)}`);
  const missing = rules.has('*') ? [] : wanted.filter((rule) => !rules.has(rule));
  if (missing.length > 0) appendFileSync(path, `${/[^\n]$/.test(existing) ? '\n' : ''}${missing.join('\n')}\n`);
}
