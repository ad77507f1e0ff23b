import { executionAsyncResource } from 'node:async_hooks';
import { clearImmediate, clearTimeout, setImmediate, setTimeout } from 'node:timers';

/** The private fields of Node's timeouts and immediates. */
interface Scheduled {
  _onTimeout?: unknown;
  _onImmediate?: ((...args: unknown[]) => void) | null;
  _argv?: unknown[];
  _idleNext?: Scheduled | null;
}

/** Whether this Node still has the private parts that `prepareForTermination` uses. */
export function canTerminate(): boolean {
  const [timeout, immediate] = [setTimeout(() => {}), setImmediate(() => {})];
  const hasFields = '_onTimeout' in timeout && ['_onImmediate', '_argv', '_idleNext'].every((key) => key in immediate);
  clearTimeout(timeout);
  clearImmediate(immediate);
  return hasFields && typeof Reflect.get(process, '_fatalException') === 'function';
}

/**
 * Terminating JavaScript skips every `finally` block, Node's own too, so this does their clean-up beforehand.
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
