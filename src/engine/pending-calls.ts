import type { ToolEvent } from '../record/record.ts';
import { watch } from '../util/async.ts';
import { Fault } from '../util/fault.ts';
import { TimeLimitError } from './timeout.ts';

/** Tool calls that the agent did not wait for before it answered. */
export class PendingCalls {
  readonly #running: ReadonlySet<Promise<unknown>>;
  readonly #seconds: number;
  readonly #givenUp = new Set<Promise<unknown>>();
  #waitedFrom = 0;

  constructor(running: ReadonlySet<Promise<unknown>>, seconds: number) {
    this.#running = running;
    this.#seconds = seconds;
  }

  /** Waits for each call once, for at most the time limit, so that what it did is recorded before the answer. */
  async settle(signal: AbortSignal): Promise<void> {
    const calls = [...this.#running].filter((call) => !this.#givenUp.has(call));
    if (calls.length === 0) return;
    this.#waitedFrom = performance.now();
    await new Promise((resolve) => {
      const stopWatching = watch({ timeoutMs: this.#seconds * 1000, signal }, () => new Error(), resolve);
      Promise.allSettled(calls).then(resolve).finally(stopWatching);
    });
    for (const call of calls) this.#givenUp.add(call);
  }

  /** A write that is unfinished at the end may yet land, so neither a pass nor a failure would be known to be right. */
  faultOver(unfinished: Iterable<ToolEvent>): Fault | undefined {
    const write = [...unfinished].find(({ read_only }) => !read_only);
    if (!write) return undefined;
    const message = `The agent answered without waiting for ${write.name}, which had not finished ${this.#seconds} s later (system.timeout_seconds), so what it wrote is unknown. Mark the tool readOnly: true if it writes nothing.`;
    return new Fault('infrastructure_error', message, { cause: new TimeLimitError(message, this.#waitedFrom) });
  }
}
