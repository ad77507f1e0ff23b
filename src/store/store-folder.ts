import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { STORE_FOLDER } from '../config/project-file.ts';

/** Makes a folder inside `.sparring`, which git is told to ignore. */
export function makeStoreFolder(root: string, name: string): void {
  if (mkdirSync(join(root, STORE_FOLDER, name), { recursive: true }))
    writeFileSync(join(root, STORE_FOLDER, '.gitignore'), '*\n');
}
