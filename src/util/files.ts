import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError } from './errors.ts';

/** A crash or a full disk leaves the old file whole. */
export function replaceFile(path: string, content: string | Uint8Array): void {
  const draft = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(draft, content);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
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
