import { randomUUID } from 'node:crypto';
import { isMainThread, Worker } from 'node:worker_threads';
import { messageOf } from '../util/errors.ts';
import { canTerminate, prepareForTermination } from './terminate.ts';
import { SHARED, THREAD_SOURCE, TICK_MS } from './thread.ts';
import { isDebugging } from './time-limit.ts';

/** Code that is blocking the event loop, and may be stopped. */
export interface Blocker {
  /** The same for as long as it is the same piece of work. */
  key: unknown;
  limitMs: number;
  /** Called in the code's own async context, just before it is stopped. */
  leaveContext(): void;
  /** Called once it has been stopped. Every promise callback that was due at that moment is lost. */
  onStopped(wasInterrupted: boolean): void;
}

/** Stopping code can leave it half way through a change to shared state, so code that is merely late is allowed to finish. */
const GRACE_MS = 1000;
const MAX_WAIT_FOR_THREAD_MS = 2000;
const CANNOT_STOP = 'Code that blocks the event loop cannot be stopped';
const CANNOT_RECEIVE_SIGNALS = 'Ctrl-C and SIGTERM will not work while code blocks the event loop';

const shared = new Int32Array(new SharedArrayBuffer(4 * Object.keys(SHARED).length));
const blockedMs = new Map<unknown, number>();
const warned = new Set<string>();
let lastSample: { key: unknown; at: number } | undefined;
let thread: Worker | undefined;
let hasStarted = false;
let findBlocker: () => Blocker | undefined = () => undefined;
let onSignal: (() => void) | undefined;

/** From now on, asks `find` whose code is running whenever the event loop does not turn. It gives nothing for Sparring's own. */
export function watchEventLoop(find: () => Blocker | undefined): void {
  startWatchdog();
  if (canTerminate()) findBlocker = find;
  else warnOnce(CANNOT_STOP, 'its timers or its handling of exceptions have changed');
  // A signal that came before the thread listened would be lost to an agent that blocks at once.
  if (thread && onSignal) Atomics.wait(shared, SHARED.isListening, 0, MAX_WAIT_FOR_THREAD_MS);
}

/** For a process that handles SIGINT and SIGTERM itself: they take effect while the event loop is blocked too. */
export function watchSignals(listener: () => void): void {
  onSignal = listener;
  startWatchdog();
  thread?.postMessage('signals');
}

/** Work that goes on through promises alone never lets the event loop turn, but is not stuck. */
export function noteProgress(): void {
  if (!lastSample) return;
  blockedMs.clear();
  lastSample = undefined;
}

/** Called early, the thread starts up while the project loads. */
export function startWatchdog(): void {
  if (hasStarted || !isMainThread) return;
  hasStarted = true;
  if (!process.features.inspector) {
    warnOnce(CANNOT_STOP, 'it was built without the inspector');
    return;
  }
  // Named afresh, because the user's module may have loaded another copy of this package.
  const name = `sparring.watchdog.${randomUUID()}`;
  Object.assign(globalThis, { [Symbol.for(name)]: probe });
  try {
    thread = new Worker(THREAD_SOURCE, {
      eval: true,
      workerData: { shared, probe: `globalThis[Symbol.for('${name}')]` },
      // Keeps the user's loaders and preloaded modules out of the thread.
      env: {},
      execArgv: ['--expose-internals', '--no-warnings'],
    });
  } catch (error) {
    // Node's permission model may forbid threads, and a run can do without this one.
    warnOnce(CANNOT_STOP, messageOf(error));
    return;
  }
  thread.on('error', (error) => {
    thread = undefined;
    warnOnce(CANNOT_STOP, messageOf(error));
  });
  thread.on('message', (message: unknown) => {
    if (typeof message === 'string') warnOnce(CANNOT_RECEIVE_SIGNALS, message);
    Atomics.add(shared, SHARED.heartbeats, 1);
    noteProgress();
  });
  thread.unref();
}

function warnOnce(consequence: string, cause: string): void {
  if (warned.has(consequence)) return;
  warned.add(consequence);
  process.emitWarning(`${consequence} on this Node (${process.version}): ${cause}`, 'SparringWarning');
}

/** Runs on top of the interrupted code, in its async context. */
function probe(wasSignalled: boolean): void {
  try {
    const blocker = isDebugging() ? undefined : findBlocker();
    if (blocker && timeBlockedBy(blocker.key) >= (wasSignalled ? 2 * TICK_MS : blocker.limitMs + GRACE_MS)) {
      stop(blocker, wasSignalled);
    }
  } finally {
    Atomics.add(shared, SHARED.probes, 1);
  }
}

function timeBlockedBy(key: unknown): number {
  const at = performance.now();
  const total = (blockedMs.get(key) ?? 0) + (lastSample && lastSample.key === key ? at - lastSample.at : TICK_MS);
  blockedMs.set(key, total);
  lastSample = { key, at };
  return total;
}

function stop(blocker: Blocker, wasSignalled: boolean): void {
  noteProgress();
  blocker.leaveContext();
  prepareForTermination();
  process.nextTick(() => {
    if (wasSignalled) onSignal?.();
    blocker.onStopped(wasSignalled);
  });
  // Waits until the request is queued behind this probe, so that no other code runs in between and is hit instead.
  const requests = Atomics.load(shared, SHARED.stopRequests);
  thread?.postMessage('stop');
  const deadline = performance.now() + MAX_WAIT_FOR_THREAD_MS;
  // Not Atomics.wait: V8 crashes if that is called on top of code that is in Atomics.wait itself.
  while (Atomics.load(shared, SHARED.stopRequests) === requests && performance.now() < deadline);
}
