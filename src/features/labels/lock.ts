import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isLocked, lock } from '../../store/lock.ts';
import { InputError } from '../../util/errors.ts';

const PREFIX = '.lock';
/** A claim that no living process on this machine holds may be another machine's, so it counts for this long. */
const ABANDONED_AFTER_MS = 20_000;
const MAX_WAIT_MS = 30_000;
const MAX_RETRY_MS = 20;

/**
 * One writer at a time, so that viewers and imports never undo each other. Each writer makes a claim of its own and goes
 * on only if it then sees no other, so clearing an abandoned claim can never remove a new one.
 */
export function whileLocked<Value>(root: string, change: () => Value): Value {
  const folder = join(root, 'labels');
  mkdirSync(folder, { recursive: true });
  const deadline = Date.now() + MAX_WAIT_MS;
  while (Date.now() < deadline) {
    const claim = mkdtempSync(join(folder, `${PREFIX}-`));
    try {
      lock(claim);
      const others = listClaims(folder).filter((other) => other !== claim);
      if (others.length === 0) return change();
      for (const other of others.filter(isAbandoned)) rmSync(other, { recursive: true, force: true });
    } finally {
      rmSync(claim, { recursive: true, force: true });
    }
    // Random, so that two writers who saw each other do not meet again.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Math.random() * MAX_RETRY_MS);
  }
  throw new InputError('Another process is still writing labels/. If it is suspended, resume or end it.');
}

function listClaims(folder: string): string[] {
  return readdirSync(folder).flatMap((name) => (name.startsWith(PREFIX) ? join(folder, name) : []));
}

function isAbandoned(claim: string): boolean {
  const since = statSync(claim, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
  return Math.abs(Date.now() - since) > ABANDONED_AFTER_MS && !isLocked(claim);
}
