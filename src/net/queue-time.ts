/** Only requests that had to wait have an entry. A conversation's requests all share its signal. */
const waits = new WeakMap<AbortSignal, number>();

/** Notes time that a request spent in one of our queues, or waiting for our next retry. */
export function addQueueTime(signal: AbortSignal | undefined, ms: number): void {
  if (signal) waits.set(signal, queueTime(signal) + ms);
}

/** The milliseconds that requests with this signal have waited so far. */
export function queueTime(signal: AbortSignal): number {
  return waits.get(signal) ?? 0;
}
