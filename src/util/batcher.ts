import { setImmediate } from 'node:timers';

const MAX_SIZE = 64;
/** Sparring's own work after one wait takes less than this, so more is the project's code. */
const MAX_MS_EACH = 1;

let isInBatch = false;

/**
 * Resumes waiting tasks together, in a later turn of the event loop. Their promise callbacks then take each step in
 * turn, while its code is in the processor's cache, which saves a fifth of a busy run.
 * Slow tasks are resumed one at a time, so that timers and signals are handled between them.
 */
export class Batcher {
  readonly #waiting: (() => void)[] = [];
  #size = 1;

  add(resume: () => void): void {
    if (this.#waiting.push(resume) === 1) setImmediate(this.#resume);
  }

  wait(): Promise<void> {
    return new Promise((resolve) => this.add(resolve));
  }

  readonly #resume = (): void => {
    const batch = this.#waiting.splice(0, this.#size);
    if (this.#waiting.length > 0) setImmediate(this.#resume);
    const nextSize = batch.length === this.#size ? Math.min(MAX_SIZE, 2 * this.#size) : this.#size;
    const start = performance.now();
    // Stays so if the watchdog has to stop one of the tasks.
    this.#size = 1;
    isInBatch = batch.length > 1;
    const measure = (): void => {
      isInBatch = false;
      if (performance.now() - start < MAX_MS_EACH * batch.length) this.#size = nextSize;
    };
    // A tick that a promise callback asks for comes once those callbacks have run out.
    queueMicrotask(() => process.nextTick(measure));
    for (const resume of batch) resume();
  };
}

/**
 * Await this before timing the project's code, which would otherwise take its steps in turn with the rest of a batch,
 * and be charged with their time. Outside a batch there is nothing to wait for.
 */
export function leaveBatch(): Promise<void> | undefined {
  return isInBatch ? new Promise((resolve) => setImmediate(resolve)) : undefined;
}
