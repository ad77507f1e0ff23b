import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { RUN_FILES } from './manifest.ts';

/** Whether a living process on this machine is writing the run. */
export function isLocked(folder: string): boolean {
  const file = join(folder, RUN_FILES.lock);
  if (!existsSync(file)) return false;
  const [pid, host] = readFileSync(file, 'utf8').split(' ');
  try {
    return host === hostname() && process.kill(Number(pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

export function lock(folder: string): void {
  if (isLocked(folder)) throw new InputError(`The run ${basename(folder)} is still going in another process.`);
  writeFileSync(join(folder, RUN_FILES.lock), `${process.pid} ${hostname()}`);
}

export function unlock(folder: string): void {
  rmSync(join(folder, RUN_FILES.lock), { force: true });
}
