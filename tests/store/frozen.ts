import { cpSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../support/folders.ts';

/** A copy of a project with what a release stored for it. Never regenerate one: later releases must keep opening it. */
export function frozenProject(name) {
  const folder = folderWith({ '.sparring/.gitignore': '*' });
  cpSync(join('tests/fixtures/formats', name), folder, { recursive: true });
  renameSync(join(folder, 'runs'), join(folder, '.sparring/runs'));
  return folder;
}
