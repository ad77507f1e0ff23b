import { EXIT } from './exit.ts';

let interrupt: AbortController | undefined;

export function wasInterrupted(): boolean {
  return interrupt?.signal.aborted ?? false;
}

/** The first Ctrl-C lets the run store what it has. The second ends the process. */
export function interruption(): AbortSignal {
  if (interrupt) return interrupt.signal;
  interrupt = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) {
    process.on(name, () => (wasInterrupted() ? process.exit(EXIT.interrupted) : interrupt?.abort()));
  }
  return interrupt.signal;
}
