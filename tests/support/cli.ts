import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { folderWith } from './folders.ts';

export const CLI = resolve('dist/cli.js');

/** Runs the built CLI in a folder. A last argument that is an object adds to the environment. */
export function sparring(folder, ...args) {
  const env = { ...process.env, ...(typeof args.at(-1) === 'object' && args.pop()) };
  return new Promise((done) => {
    execFile(process.execPath, [CLI, ...args], { cwd: folder, env, maxBuffer: 1 << 28 }, (error, stdout, stderr) => {
      done({
        code: error ? error.code : 0,
        stdout,
        stderr,
        json: args.includes('--json') ? parsed(stdout) : undefined,
      });
    });
  });
}

function parsed(text) {
  return text ? JSON.parse(text) : undefined;
}

/** A temporary project in which `import … from 'sparring'` finds the built package. */
export function projectWith(files) {
  const folder = folderWith(files);
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  symlinkSync(resolve('.'), join(folder, 'node_modules/sparring'), 'junction');
  return folder;
}
