import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Project } from '../../project/project.ts';
import { scenarioFileName, suiteFolders } from '../../scenario/file-names.ts';
import { InputError } from '../../util/errors.ts';
import { hideFromGit } from '../derive/index.ts';

export function draftsFolder({ root }: Project): string {
  return join(root, 'drafts');
}

export function suiteFolder({ root, settings }: Project): string | undefined {
  return suiteFolders(settings.scenarios, root)[0];
}

/** `place` is a YAML file, or the folder for one. */
export function fileFor(id: string, place: string): string {
  if (/\.ya?ml$/i.test(place)) return resolve(place);
  if (statSync(place, { throwIfNoEntry: false })?.isFile() || /\.(?:jsonl?|[ct]sv|[cm]?[jt]s)$/i.test(place)) {
    throw new InputError(
      `A pinned scenario is written as YAML, so it cannot go to ${place}. Name a .yaml file or a folder.`,
    );
  }
  return resolve(place, scenarioFileName(id));
}

export function checkIsNew(file: string): void {
  if (existsSync(file))
    throw new InputError({ file, message: 'This exists, so it is not replaced. Name another id or file.' });
}

/** A draft is hidden from git before it is written. */
export function writeScenario(file: string, text: string, { isDraft }: { isDraft: boolean }): void {
  checkIsNew(file);
  mkdirSync(dirname(file), { recursive: true });
  if (isDraft) hideFromGit(dirname(file), [file]);
  writeFileSync(file, text, { flag: 'wx' });
}
