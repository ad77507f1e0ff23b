import { Fault } from '../util/fault.ts';
import { memo } from '../util/memo.ts';

/** Only an attempt with the caller's middleware has an entry. */
const clocks = new WeakMap<AbortSignal, MiddlewareClock>();

/** The time that one attempt has spent in the caller's middleware, not counting its waits for `next`. */
export class MiddlewareClock {
  readonly #signal: AbortSignal;
  #running = 0;
  #since = 0;
  #earlierMs = 0;

  private constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  static find(signal: AbortSignal): MiddlewareClock | undefined {
    return clocks.get(signal);
  }

  static open(signal: AbortSignal): MiddlewareClock {
    return memo(clocks, signal, () => new MiddlewareClock(signal));
  }

  /** For how long middleware has been running without a break. */
  get currentMs(): number {
    return this.#running > 0 ? performance.now() - this.#since : 0;
  }

  get totalMs(): number {
    return this.#earlierMs + this.currentMs;
  }

  /** Times one middleware's hook. The clock runs `inside` it, except while it waits for something `outside`. */
  timeHook(): Record<'inside' | 'outside', <T>(work: () => T | Promise<T>) => Promise<T>> {
    const open = { inside: 0, outside: 0 };
    const isRunning = (): number => Number(open.inside > 0 && open.outside === 0);
    const count = (side: keyof typeof open, change: number): void => {
      const before = isRunning();
      open[side] += change;
      this.#add(isRunning() - before);
    };
    const during = async <T>(side: keyof typeof open, work: () => T | Promise<T>): Promise<T> => {
      count(side, 1);
      try {
        return await work();
      } finally {
        count(side, -1);
      }
    };
    return { inside: (work) => during('inside', work), outside: (work) => during('outside', work) };
  }

  /** An attempt that failed while middleware had kept it waiting for half the time limit says nothing of the agent. */
  explainFailure(error: unknown, limitSeconds: number): Fault | undefined {
    const seconds = this.currentMs / 1000;
    if (error instanceof Fault || seconds < limitSeconds / 2) return undefined;
    return new Fault(
      'infrastructure_error',
      `A middleware failed: it had not finished after ${seconds.toFixed(1)} s.`,
      {
        halts: 'bad_input',
        errorCode: 'middleware_failed',
      },
    );
  }

  #add(change: number): void {
    // After a failure, the clock has to go on showing what was running then.
    if (this.#signal.aborted) return;
    if (this.#running + change === 0) this.#earlierMs = this.totalMs;
    else if (this.#running === 0) this.#since = performance.now();
    this.#running += change;
  }
}
