import { executionAsyncResource } from 'node:async_hooks';
import { clearImmediate, clearTimeout, setImmediate } from 'node:timers';

/** The parts of Node's timers that its own `finally` blocks would have seen to. */
interface Scheduled {
  _onTimeout?: unknown;
  _onImmediate?: ((...args: unknown[]) => void) | null;
  _argv?: unknown[];
  _idleNext?: Scheduled | null;
}

/**
 * Puts Node's own books in order before the running JavaScript is terminated, which skips every `finally` block.
 * Without this, Node aborts over a corrupt stack of async contexts, or counts dead timers and never exits.
 */
export function prepareForTermination(): void {
  const running = executionAsyncResource() as Scheduled;
  if ('_onTimeout' in running) clearTimeout(running as NodeJS.Timeout);
  if ('_onImmediate' in running) rescheduleFrom(running._idleNext);

  // Node empties the stack of async contexts only after an uncaught exception that was handled.
  const isCaptured = process.hasUncaughtExceptionCaptureCallback();
  if (!isCaptured) process.setUncaughtExceptionCaptureCallback(() => {});
  (process as unknown as { _fatalException(error: Error): void })._fatalException(
    new Error('Sparring stopped code that blocked the event loop.'),
  );
  if (!isCaptured) process.setUncaughtExceptionCaptureCallback(null);
}

/** The immediates that were due after the terminated one would never run. */
function rescheduleFrom(first: Scheduled | null | undefined): void {
  const due: Scheduled[] = [];
  for (let next = first; next; next = next._idleNext) due.push(next);
  for (const immediate of due) {
    const { _onImmediate: callback, _argv: args = [] } = immediate;
    clearImmediate(immediate as NodeJS.Immediate);
    if (callback) setImmediate(callback, ...args);
  }
}
