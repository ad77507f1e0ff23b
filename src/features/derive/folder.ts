import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scenarioToYaml } from '../../scenario/canonical.ts';
import { InputError } from '../../util/errors.ts';
import type { DerivedDraft } from './draft.ts';

const HEADER = 'Drafted from a logged conversation. Read it before you move it to your scenarios.';

export function draftFile(id: string): string {
  return `${id}.yaml`;
}

/** In a folder that already holds other files, only the drafts are hidden from git. */
export function hideFromGit(folder: string, files: readonly string[]): void {
  if (statSync(folder, { throwIfNoEntry: false })?.isFile()) {
    throw new InputError(`${folder} is a file. Name a folder for the drafts.`);
  }
  mkdirSync(folder, { recursive: true });
  const path = join(folder, '.gitignore');
  const existing = existsSync(path) ? readFileSync(path, 'utf8') : '';
  const rules = new Set(existing.split(/\r?\n/));
  const wanted = readdirSync(folder).length === 0 ? ['*'] : files.map((file) => `/${file}`);
  const missing = rules.has('*') ? [] : wanted.filter((rule) => !rules.has(rule));
  if (missing.length > 0) appendFileSync(path, `${/[^\n]$/.test(existing) ? '\n' : ''}${missing.join('\n')}\n`);
}

/** Fails rather than replace a file. */
export function writeDraft(path: string, { scenario, notes }: DerivedDraft): void {
  const comments = [HEADER, ...notes].map((line) => `# ${line}\n`).join('');
  writeFileSync(path, comments + scenarioToYaml(scenario), { flag: 'wx' });
}
