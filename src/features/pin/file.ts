import { appendFileSync, existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import type { Project } from '../../project/project.ts';
import { InputError } from '../../util/errors.ts';

export function draftsFolder({ root }: Project): string {
  return join(root, 'drafts');
}

/** The first folder that the project reads whole, so that a new file in it joins the suite. */
export function suiteFolder({ root, settings }: Project): string | undefined {
  const isFolder = (path: string): boolean =>
    statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? (!extname(path) && !/[*?{[]/.test(basename(path)));
  return settings.scenarios.map((pattern) => resolve(root, pattern)).find(isFolder);
}

/** `place` is a YAML file, or the folder for one. */
export function fileFor(id: string, place: string): string {
  if (/\.ya?ml$/i.test(place)) return resolve(place);
  if (statSync(place, { throwIfNoEntry: false })?.isFile() || /\.(?:jsonl?|[ct]sv|[cm]?[jt]s)$/i.test(place)) {
    throw new InputError(
      `A pinned scenario is written as YAML, so it cannot go to ${place}. Name a .yaml file or a folder.`,
    );
  }
  return resolve(place, `${id.replace(/[^\p{L}\p{N}_-]+/gu, '-').replace(/^(.{60}).+(.{20})$/u, '$1$2')}.yaml`);
}

export function checkIsNew(file: string): void {
  if (existsSync(file))
    throw new InputError({ file, message: 'This exists, so it is not replaced. Name another id or file.' });
}

/** A draft is hidden from git before it is written. */
export function writeScenario(file: string, text: string, { isDraft }: { isDraft: boolean }): void {
  checkIsNew(file);
  mkdirSync(dirname(file), { recursive: true });
  const ignoreFile = join(dirname(file), '.gitignore');
  if (isDraft) appendFileSync(ignoreFile, `${existsSync(ignoreFile) ? '\n' : ''}/${basename(file)}\n`);
  writeFileSync(file, text, { flag: 'wx' });
}
