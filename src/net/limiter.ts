import { onAbort } from '../util/async.ts';
import { addQueueTime } from './queue-time.ts';

export interface LimiterOptions {
  /** Never more than this at once. */
  max?: number;
  /** With this, it starts small, and then admits only as many as a server that queues them could answer in this time. */
  maxWaitMs?: number;
}

/** The right to do one piece of work. Call exactly one of its methods; later calls do nothing. */
export interface Permit {
  /** The server accepted the work. */
  served(): void;
  /** The server said that it is too busy, and to wait this long. */
  throttled(waitMs: number): void;
  /** Nothing was learnt about the server's load. */
  release(): void;
}

const INITIAL_LIMIT = 8;
/** A model that is slow by nature looks like a queue, so latency alone never lowers the limit below this. */
const MIN_FOR_LATENCY = 4;
/** Three refusals in close succession exceed this share. An occasional one among many answers does not. */
const OVERLOAD_SHARE = 0.25;
/** A longer wait means that a quota is spent, so every request waits. */
const BRIEF_WAIT_MS = 2_000;
/** This many refusals with no answer between them pause every request. */
const REFUSALS_BEFORE_PAUSE = 4;
/** After this many answers at a reduced limit, one more request at once is tried. It doubles when that is refused. */
const PROBE_AFTER = { min: 4, max: 256 };

/** Admits work in order of arrival, as much at once as the server behind it turns out to take. */
export class AdaptiveLimiter {
  #max = Infinity;
  #maxWaitMs = Infinity;
  readonly #queue = new Set<() => void>();
  #active = 0;
  /** Latency divided by the work under way: what one piece would take if the server did them one by one. */
  #serviceMs: number | undefined;
  /** The concurrency that the server accepts, as learnt from its refusals. */
  #window = Infinity;
  /** The level that was last refused, until work succeeds at it. */
  #ceiling: number | undefined;
  #refusedShare = 0;
  #refusalsInARow = 0;
  #probeAfter = PROBE_AFTER.min;
  #servedSinceChange = 0;
  #pausedUntil = 0;
  #wakeUp: NodeJS.Timeout | undefined;

  constructor(options: LimiterOptions = {}) {
    this.tighten(options);
  }

  /** Where several users share a limiter, the strictest of their settings applies. */
  tighten({ max = Infinity, maxWaitMs = Infinity }: LimiterOptions): void {
    this.#max = Math.min(this.#max, max);
    this.#maxWaitMs = Math.min(this.#maxWaitMs, maxWaitMs);
  }

  get active(): number {
    return this.#active;
  }

  get limit(): number {
    return Math.min(this.#max, this.#window, this.#latencyLimit());
  }

  /** Rejects only with the signal's reason. */
  acquire(signal?: AbortSignal): Promise<Permit> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      if (this.#queue.size === 0 && this.#hasRoom()) return resolve(this.#admit());
      const queuedAt = performance.now();
      const enter = (): void => {
        ignoreAbort();
        addQueueTime(signal, performance.now() - queuedAt);
        resolve(this.#admit());
      };
      const ignoreAbort = onAbort(signal, () => {
        this.#queue.delete(enter);
        reject(signal?.reason);
        this.#drain();
      });
      this.#queue.add(enter);
      this.#drain();
    });
  }

  #latencyLimit(): number {
    if (this.#maxWaitMs === Infinity) return Infinity;
    if (this.#serviceMs === undefined) return INITIAL_LIMIT;
    return Math.max(MIN_FOR_LATENCY, Math.floor(this.#maxWaitMs / this.#serviceMs));
  }

  #hasRoom(): boolean {
    return this.#active < this.limit && performance.now() >= this.#pausedUntil;
  }

  #admit(): Permit {
    const level = ++this.#active;
    const start = performance.now();
    let isOpen = true;
    const close = (learn?: () => void): void => {
      if (!isOpen) return;
      isOpen = false;
      this.#active--;
      learn?.();
      this.#drain();
    };
    return {
      served: () => close(() => this.#onServed(level, performance.now() - start)),
      throttled: (waitMs) => close(() => this.#onThrottled(level, waitMs)),
      release: () => close(),
    };
  }

  #onServed(level: number, latencyMs: number): void {
    const sample = latencyMs / level;
    this.#serviceMs = 0.7 * (this.#serviceMs ?? sample) + 0.3 * sample;
    this.#refusedShare *= 0.9;
    this.#refusalsInARow = 0;
    if (this.#ceiling === undefined) {
      if (this.#queue.size > 0) this.#window++;
    } else if (this.#window < this.#ceiling) {
      if (++this.#servedSinceChange >= this.#probeAfter) this.#window = this.#ceiling;
    } else if (level >= this.#ceiling) {
      this.#ceiling = undefined;
      this.#probeAfter = PROBE_AFTER.min;
    }
  }

  #onThrottled(level: number, waitMs: number): void {
    this.#refusedShare = 0.9 * this.#refusedShare + 0.1;
    const wasProbe = this.#window === this.#ceiling && level >= this.#ceiling;
    if (wasProbe) this.#probeAfter = Math.min(PROBE_AFTER.max, 2 * this.#probeAfter);
    if (wasProbe || this.#refusedShare > OVERLOAD_SHARE) {
      // What is still under way has not been refused, so it is the best guess at what the server takes.
      this.#window = Math.max(1, Math.min(this.#window, this.#active));
      this.#ceiling = this.#window + 1;
      this.#servedSinceChange = 0;
    }
    // While the server is handling other requests of ours, a brief refusal concerns only the request that got it.
    const isRefusingAll = ++this.#refusalsInARow >= REFUSALS_BEFORE_PAUSE || this.#serviceMs === undefined;
    if ((isRefusingAll && this.#active === 0) || waitMs > BRIEF_WAIT_MS) {
      this.#pausedUntil = Math.max(this.#pausedUntil, performance.now() + waitMs);
    }
  }

  #drain(): void {
    clearTimeout(this.#wakeUp);
    for (const enter of this.#queue) {
      if (!this.#hasRoom()) break;
      this.#queue.delete(enter);
      enter();
    }
    if (this.#queue.size > 0 && this.#active < this.limit) {
      this.#wakeUp = setTimeout(() => this.#drain(), Math.max(1, this.#pausedUntil - performance.now()));
    }
  }
}
