import { existsSync, readFileSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { InputError } from '../util/errors.ts';
import { updateFile } from '../util/update-file.ts';
import { RUN_FILES } from './manifest.ts';

/** Whether a living process on this machine is writing the run. */
export function isLocked(folder: string): boolean {
  const file = join(folder, RUN_FILES.lock);
  if (!existsSync(file)) return false;
  const [pid, host, started] = readFileSync(file, 'utf8').split(' ');
  try {
    return (
      host === hostname() && process.kill(Number(pid), 0) && (!started || started === readProcessStart(Number(pid)))
    );
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

export function lock(folder: string): void {
  // Checked inside the update, so that of two processes which resume a run at once, only one gets it.
  updateFile(join(folder, RUN_FILES.lock), () => {
    if (isLocked(folder)) throw new InputError(`The run ${basename(folder)} is still going in another process.`);
    return `${process.pid} ${hostname()} ${readProcessStart(process.pid)}`;
  });
}

export function unlock(folder: string): void {
  rmSync(join(folder, RUN_FILES.lock), { force: true });
}

/** Distinguishes processes with the same id, which a restarted container reuses. Empty where there is no /proc. */
function readProcessStart(pid: number): string {
  const file = `/proc/${pid}/stat`;
  if (!existsSync(file)) return '';
  const stat = readFileSync(file, 'utf8');
  // proc(5): the state is field 3 and the start time is field 22. Field 2 is a name in brackets, which may hold spaces.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields[0] === 'Z' ? 'ended' : (fields[19] ?? '');
}
