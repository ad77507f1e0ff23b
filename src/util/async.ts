import { memo } from './memo.ts';

/** What may cut a call short. */
export interface Deadline {
  timeoutMs: number;
  signal?: AbortSignal;
  /** Asked when the time is up: how many more milliseconds to allow. */
  extension?: () => number;
}

const abortListeners = new WeakMap<AbortSignal, Set<() => void>>();

/** Returns a function that stops listening. Calls share one real listener, because Node warns from the eleventh. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (!signal) return () => {};
  const listeners = memo(abortListeners, signal, () => listenTo(signal));
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function listenTo(signal: AbortSignal): Set<() => void> {
  const listeners = new Set<() => void>();

  signal.addEventListener('abort', () => {
    for (const listener of listeners) listener();
  });
  return listeners;
}

/** Calls `stop` with the signal's reason, or with `timeout()` once the time is up. Returns a function that cancels this. */
export function watch(deadline: Deadline, timeout: () => Error, stop: (reason: unknown) => void): () => void {
  const expire = (): void => {
    const more = deadline.extension?.() ?? 0;
    if (more > 0) timer = setTimeout(expire, more);
    else stop(timeout());
  };
  let timer = deadline.timeoutMs === Infinity ? undefined : setTimeout(expire, deadline.timeoutMs);
  const ignoreAbort = onAbort(deadline.signal, () => stop(deadline.signal?.reason));
  return () => {
    clearTimeout(timer);
    ignoreAbort();
  };
}

/** Settles as what `start` gives does, or rejects with the signal's reason. The work itself is not stopped. */
export function untilAborted<T>(signal: AbortSignal | undefined, start: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const ignoreAbort = onAbort(signal, () => reject(signal?.reason));
    start().then(resolve, reject).finally(ignoreAbort);
  });
}

/** Rejects with the signal's own reason, which `node:timers/promises` would wrap. */
export function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  const wait = (): Promise<void> =>
    new Promise((resolve) => {
      timer = setTimeout(resolve, milliseconds);
    });
  return untilAborted(signal, wait).finally(() => clearTimeout(timer));
}

/** Settles as `work` does, unless the deadline or its signal comes first. The work itself is not stopped. */
export function withDeadline<T>(work: T | PromiseLike<T>, deadline: Deadline, timeout: () => Error): Promise<T> {
  return new Promise((resolve, reject) => {
    const stopWatching = watch(deadline, timeout, (reason) => {
      stopWatching();
      reject(reason);
    });
    Promise.resolve(work).then(resolve, reject).finally(stopWatching);
  });
}

/**
 * The wait before retry number `retry`, counted from 1: half to all of a step that doubles from `firstMs` up to `maxMs`.
 * The jitter keeps calls that failed together from retrying together.
 */
export function backoffMs(retry: number, { firstMs, maxMs = Infinity }: { firstMs: number; maxMs?: number }): number {
  return Math.min(maxMs, firstMs * 2 ** (retry - 1)) * (0.5 + 0.5 * Math.random());
}

/** Waits for `work` to resolve or reject, but no longer than this. */
export function settlesWithin(work: Promise<unknown>, timeoutMs: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(false), timeoutMs);
    const settled = (): void => {
      clearTimeout(timer);
      resolve(true);
    };
    work.then(settled, settled);
  });
}
