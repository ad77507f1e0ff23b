import type { Task } from './task.ts';

/** So many timeouts alone, over so long and with no conversation finished in time, mean that the agent is down. */
const MIN_TIMEOUTS_TO_HALT = 3;
const MIN_WAIT_TO_HALT_MS = 5000;

/** The conversations that have to be run again alone, and what their timeouts show so far. */
export class Retries {
  readonly #queue: Task[] = [];
  /** They timed out alone too. */
  #unconfirmed: Task[] = [];
  #lastSuccessAt = -1;
  #silence = { timeouts: 0, ms: 0 };

  get size(): number {
    return this.#queue.length;
  }

  /** Nothing has finished in time since these turns began, and they timed out alone as well. */
  get isAgentDown(): boolean {
    return this.#silence.timeouts >= MIN_TIMEOUTS_TO_HALT && this.#silence.ms >= MIN_WAIT_TO_HALT_MS;
  }

  add(task: Task): void {
    this.#queue.push(task);
  }

  addFirst(task: Task): void {
    this.#queue.unshift(task);
  }

  next(): Task | undefined {
    return this.#queue.shift();
  }

  /**
   * A conversation finished in time. With `retryUnconfirmed`, those that timed out alone get one more attempt, because the
   * agent may have been busy with abandoned turns until now.
   */
  noteSuccess(retryUnconfirmed: boolean): void {
    this.#lastSuccessAt = performance.now();
    this.#silence = { timeouts: 0, ms: 0 };
    for (const task of retryUnconfirmed ? this.#unconfirmed.splice(0) : []) {
      task.isLastAttempt = true;
      task.unconfirmed = undefined;
      this.add(task);
    }
  }

  /** Keeps a task that timed out alone after `ms`, until the others have shown whether that stands. */
  keepUnconfirmed(task: Task, ms: number): void {
    this.#unconfirmed.push(task);
    // Neighbours in a suite tend to fail alike, so the next one comes from the other end.
    this.#queue.reverse();
    if (this.#hasSuccessAfterTimeoutOf(task)) return;
    this.#silence.timeouts++;
    this.#silence.ms += ms;
  }

  /** Takes the timeouts that stand now. With `isFinal`, no other conversation will show any more. */
  takeConfirmed(isFinal: boolean): Task[] {
    if (this.#queue.length > 0 || this.#unconfirmed.length === 0) return [];
    const confirmed = this.#unconfirmed.filter((task) => isFinal || this.#hasSuccessAfterTimeoutOf(task));
    this.#unconfirmed = this.#unconfirmed.filter((task) => !confirmed.includes(task));
    return confirmed;
  }

  /** Nothing is known of any of them, so all are to be stored as unscored. */
  giveUp(reason: string): void {
    this.#queue.push(...this.#unconfirmed.splice(0));
    for (const task of this.#queue) Object.assign(task, { givenUp: reason, unconfirmed: undefined });
    this.#silence = { timeouts: 0, ms: 0 };
  }

  #hasSuccessAfterTimeoutOf({ timedOut }: Task): boolean {
    return timedOut !== undefined && this.#lastSuccessAt >= timedOut.error.startedAt;
  }
}
