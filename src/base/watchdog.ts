import { randomUUID } from 'node:crypto';
import { isMainThread, Worker } from 'node:worker_threads';
import { prepareForTermination } from './terminate.ts';
import { isDebugging } from './time-limit.ts';
import { SHARED, THREAD_SOURCE, TICK_MS } from './watchdog-thread.ts';

/** Code that is holding up the event loop, and may be stopped. */
export interface Blocker {
  /** The same for as long as it is the same piece of work. */
  key: unknown;
  limitMs: number;
  /** Called in the code's own async context, just before it is stopped. */
  leaveContext(): void;
  /** Called once it has been stopped. Every promise callback that was due at that moment is lost. */
  onStopped(wasInterrupted: boolean): void;
}

/** Stopping code can leave it half way through a change to shared state, so code that is merely late is let finish. */
const GRACE_MS = 1000;
const MAX_WAIT_FOR_THREAD_MS = 2000;

const shared = new Int32Array(new SharedArrayBuffer(4 * Object.keys(SHARED).length));
const blockedMs = new Map<unknown, number>();
let lastSample: { key: unknown; at: number } | undefined;
let thread: Worker | undefined;
let findBlocker: () => Blocker | undefined = () => undefined;
let onSignal: (() => void) | undefined;

/** From now on, asks `find` whose code is running whenever the event loop does not turn. It gives nothing for ours. */
export function watchEventLoop(find: () => Blocker | undefined): void {
  findBlocker = find;
  startWatchdog();
}

/** For a process that handles SIGINT and SIGTERM itself: they take effect while the event loop is blocked too. */
export function watchSignals(listener: () => void): void {
  onSignal = listener;
  startWatchdog();
  thread?.postMessage('signals');
  // A signal that came before the thread listened would be lost to an agent that blocks at once.
  if (thread) Atomics.wait(shared, SHARED.isListening, 0, MAX_WAIT_FOR_THREAD_MS);
}

/** Work that goes on through promises alone never lets the event loop turn, but is not stuck. */
export function noteProgress(): void {
  if (!lastSample) return;
  blockedMs.clear();
  lastSample = undefined;
}

/** Called early, the thread starts up while the project loads. */
export function startWatchdog(): void {
  if (thread || !isMainThread || !process.features.inspector) return;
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
  } catch {
    // Node's permission model may forbid threads, and a run can do without this one.
    return;
  }
  thread.on('error', () => {});
  thread.on('message', () => {
    Atomics.add(shared, SHARED.heartbeats, 1);
    noteProgress();
  });
  thread.unref();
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
