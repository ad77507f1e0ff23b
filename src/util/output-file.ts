import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { InputError } from './errors.ts';
import { readChunks } from './files.ts';

const MAX_HEAD_BYTES = 4096;

/** A kind of file that Sparring writes where the user says. */
export interface OutputKind {
  /** Such as "a baseline". */
  name: string;
  /** Matches the first 4 KiB of every such file. */
  start: RegExp;
}

/**
 * Throws unless `file` can be written without loss: it is new, empty, a device, or an earlier output of this kind.
 * Call it before any model does work whose result would go there.
 */
export function checkOutputFile(file: string, kind: OutputKind): void {
  const problem = findProblem(resolve(file), kind);
  if (problem) throw new InputError({ file, message: `${problem} Name another file.` });
}

function findProblem(path: string, { name, start }: OutputKind): string | undefined {
  // /dev/stdout may lead to a log that the shell has opened.
  if (/^\/dev\/(std(out|err)|fd\/\d+)$/.test(path)) return undefined;
  let nearest = path;
  while (!existsSync(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
  const stats = statSync(nearest);
  if (nearest === path && stats.isDirectory()) return 'This is a folder.';
  if (nearest !== path && !stats.isDirectory()) return `${nearest} is not a folder.`;
  const [head] = stats.isFile() ? readChunks(path, MAX_HEAD_BYTES) : [];
  if (head && !start.test(new TextDecoder().decode(head))) {
    return `This exists and is not ${name} that Sparring wrote, so it is not replaced.`;
  }
  try {
    accessSync(nearest, constants.W_OK);
    return undefined;
  } catch {
    return `${nearest} is read-only.`;
  }
}
