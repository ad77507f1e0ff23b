import { setExitCode } from '../../command/exit.ts';
import type { RunningFlags } from '../../command/run-options.ts';
import { WORKER_VARIABLE } from './protocol.ts';
import { watchProject } from './watch.ts';
import { serveOneRun } from './worker.ts';

/** `run --watch`. Node cannot unload a module, so each run is made by a new process with the same arguments. */
export async function watchCommand(flags: RunningFlags): Promise<void> {
  const isWorker = process.env[WORKER_VARIABLE] !== undefined && process.send !== undefined;
  delete process.env[WORKER_VARIABLE];
  if (isWorker) await serveOneRun(flags);
  else setExitCode(await watchProject(flags));
}
