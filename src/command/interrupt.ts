import { EXIT, exitWith } from './exit.ts';

let interrupt: AbortController | undefined;

export function wasInterrupted(): boolean {
  return interrupt?.signal.aborted ?? false;
}

export function interruptNow(): void {
  interrupt?.abort();
}

/** The first Ctrl-C lets the run store what it has. The second ends the process. */
export function interruption(): AbortSignal {
  if (interrupt) return interrupt.signal;
  interrupt = new AbortController();
  let signals = 0;
  for (const name of ['SIGINT', 'SIGTERM']) {
    process.on(name, () => (++signals > 1 ? exitWith(EXIT.interrupted) : interruptNow()));
  }
  return interrupt.signal;
}
