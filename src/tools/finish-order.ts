import { setImmediate } from 'node:timers/promises';

/** A replayed call stops waiting for the calls that finished before it after this many idle turns of the event loop. */
const MAX_IDLE_YIELDS = 20;

/**
 * Lets concurrent calls finish on replay in the order in which they did live. What the agent calls next, and which
 * writes come before that call, depends on it.
 */
export class FinishOrder {
  #finished = 0;

  /** For a call that starts now. */
  start(): { outlasted(): number; finish(outlasted: number): Promise<void> } {
    const before = this.#finished;
    return {
      outlasted: () => this.#finished - before,
      finish: async (outlasted) => {
        for (let idle = 0; this.#finished - before < outlasted && idle < MAX_IDLE_YIELDS; idle++) {
          const seen = this.#finished;
          await setImmediate();
          if (this.#finished > seen) idle = 0;
        }
        this.#finished++;
      },
    };
  }
}
