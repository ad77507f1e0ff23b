import { closeSync, existsSync, mkdirSync, openSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** An update takes milliseconds, so a lock that lasts this long was left by a process that died. */
const ABANDONED_AFTER_MS = 3000;
const POLL_MS = 2;

/**
 * Replaces a file with what `produce` gives, one process at a time, so that `produce` may read the file first.
 * As in git, the new content is written into the lock, and renaming it both commits and unlocks.
 */
export function updateFile(path: string, produce: () => string): void {
  const lock = `${path}.lock`;
  if (!existsSync(dirname(path))) mkdirSync(dirname(path), { recursive: true });
  const descriptor = acquire(lock);
  try {
    try {
      writeFileSync(descriptor, produce());
    } finally {
      closeSync(descriptor);
    }
    renameSync(lock, path);
  } catch (error) {
    rmSync(lock, { force: true });
    throw error;
  }
}

function acquire(lock: string): number {
  const waitingSince = performance.now();
  while (true) {
    try {
      return openSync(lock, 'wx');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
    const age =
      performance.timeOrigin + performance.now() - (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Infinity);
    if (Math.max(age, performance.now() - waitingSince) > ABANDONED_AFTER_MS) rmSync(lock, { force: true });
    else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS);
  }
}
