import { closeSync, lstatSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { sleep } from './async.ts';
import { addRemedy, rename, unobserved } from './files.ts';

/** An update takes milliseconds, so a lock that lasts this long was left by a process that died. */
const ABANDONED_AFTER_MS = 3000;
const POLL_MS = 2;

/**
 * Replaces a file with what `produce` gives, one process at a time, so that `produce` may read the file first.
 * Undefined removes the file.
 * As in git, the new content is written into the lock, and renaming it both commits and unlocks.
 */
export function updateFile(path: string, produce: () => string | undefined): void {
  const lock = `${path}.lock`;
  const descriptor = acquire(lock);
  try {
    let text: string | undefined;
    try {
      text = produce();
      if (text !== undefined) writeFileSync(descriptor, text);
    } finally {
      closeSync(descriptor);
    }
    if (text !== undefined) rename(lock, path);
    else for (const file of [path, lock]) rmSync(file, { force: true });
  } catch (error) {
    rmSync(lock, { force: true });
    throw error;
  }
}

/** Await this before `updateFile` while conversations run, since that would block them all for as long as it waits. */
export async function waitUntilUnlocked(path: string): Promise<void> {
  const isLocked = watchLock(`${path}.lock`);
  while (unobserved(isLocked)) await sleep(POLL_MS);
}

function acquire(lock: string): number {
  const isLocked = watchLock(lock);
  let hasFolder = true;
  while (true) {
    try {
      if (!hasFolder) mkdirSync(dirname(lock), { recursive: true });
      return openSync(lock, 'wx');
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'ENOENT' && hasFolder) hasFolder = false;
      else if (code !== 'EEXIST') throw addRemedy(error, dirname(lock));
    }
    while (isLocked()) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS);
  }
}

/** Gives a test of whether the lock is held, which removes one that was abandoned. */
function watchLock(lock: string): () => boolean {
  // The file system's clock may be ahead of ours, so each holder is also timed from when it was first seen.
  let holder: { mtimeMs: number; seenAt: number } | undefined;
  return () => {
    const stats = lstatSync(lock, { throwIfNoEntry: false });
    if (!stats) return false;
    if (holder?.mtimeMs !== stats.mtimeMs) holder = { mtimeMs: stats.mtimeMs, seenAt: performance.now() };
    const age = performance.now() - Math.min(holder.seenAt, stats.mtimeMs - performance.timeOrigin);
    if (age > ABANDONED_AFTER_MS) rmSync(lock, { force: true });
    return age <= ABANDONED_AFTER_MS;
  };
}
