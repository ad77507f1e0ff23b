import { closeSync, existsSync, mkdirSync, openSync, readSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError, isSystemError } from './errors.ts';

/** A crash or a full disk leaves the old file whole. */
export function replaceFile(path: string, content: string | Uint8Array): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(draft, content);
    rename(draft, path);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw addRemedy(error, path);
  }
}

const RENAME_WAITS_MS = [10, 20, 40, 80, 160, 320, 640];

/** Windows refuses a rename while a virus scanner or an indexer has either file open, which soon passes. */
export function rename(from: string, to: string, waits = RENAME_WAITS_MS): void {
  try {
    renameSync(from, to);
  } catch (error) {
    if (waits.length === 0 || !isSystemError(error) || !['EPERM', 'EBUSY'].includes(error.code ?? '')) throw error;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, waits[0]);
    rename(from, to, waits.slice(1));
  }
}

/** Rewrites the message of a refused file operation, to name the path and the remedy. Returns the same error. */
export function addRemedy(error: unknown, path?: string): unknown {
  if (!isSystemError(error) || !error.path) return error;
  error.path = path ?? error.path;
  if (error.code === 'EROFS') {
    error.message = `${error.path} cannot be written: its file system is read-only. Mount it as writable, or work in a writable copy of the project.`;
  } else if (error.code === 'EACCES' || error.code === 'EPERM') {
    error.message = `${error.path} cannot be used: permission is denied. Give this user access to it and its folder, or work in a writable copy of the project.`;
  }
  return error;
}

/** A file's bytes, `size` at a time. Each chunk is overwritten by the next. */
export function* readChunks(file: string, size = 2 ** 20): Generator<Buffer> {
  const chunk = Buffer.allocUnsafe(size);
  const descriptor = openSync(file, 'r');
  try {
    for (let position = 0; ; ) {
      const length = readSync(descriptor, chunk, 0, size, position);
      if (length === 0) return;
      position += length;
      yield chunk.subarray(0, length);
    }
  } finally {
    closeSync(descriptor);
  }
}

/** What every stored file starts with. */
export interface Format {
  format: string;
  version: number;
}

export function checkFormat(found: unknown, expected: Format, file: string): void {
  const { format, version } = (found ?? {}) as Partial<Format>;
  if (format !== expected.format || typeof version !== 'number') {
    throw new InputError({ file, message: `This is not a ${expected.format} file.` });
  }
  if (version > expected.version) {
    const message = `This file has format version ${version}, and this Sparring reads up to ${expected.version}. Upgrade Sparring.`;
    throw new InputError({ file, message });
  }
}

/** Parses text that Sparring wrote, and names the cause when it has been damaged since. */
export function parseStored<T>(text: string, file: string, line?: number): T {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const message = /^(<{7}|={7}|>{7})/m.test(text)
      ? 'This file holds merge-conflict markers. Resolve the conflict, or restore the file from git.'
      : 'This is not valid JSON. Restore the file from git, or delete it.';
    throw new InputError({ file, line, message }, { cause });
  }
}

let isInside = false;

/**
 * Hides synchronous work from the observer of `node:fs`. Use it for Sparring's own frequent file operations, which
 * would each cost a stack trace to tell from the project's.
 */
export function unobserved<T>(work: () => T): T {
  const wasInside = isInside;
  isInside = true;
  try {
    return work();
  } finally {
    isInside = wasInside;
  }
}

export function isUnobserved(): boolean {
  return isInside;
}
