import { cpSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, writeFiles } from '../support/folders.ts';
import { startModel } from '../support/stand-in.ts';

/** A copy of a project with what a release stored for it. Never regenerate one: later releases must keep opening it. */
export function frozenProject(name) {
  const folder = folderWith({ '.sparring/.gitignore': '*' });
  cpSync(join('tests/fixtures/formats', name), folder, { recursive: true });
  renameSync(join(folder, 'runs'), join(folder, '.sparring/runs'));
  return folder;
}

/** Only `--replay` uses the user's turns of 0.1.0, so any other run of `project-v1` needs a model. */
export async function serveUserOf(folder) {
  const { url } = await startModel(() => '00417');
  writeFiles(folder, { '.env': `MODEL_URL=${url}` });
}
