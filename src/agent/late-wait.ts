import { sleep } from '../util/async.ts';

/** An agent that never rests must not hold the run open, so late work adds at most this to the wait. */
const LONGEST_EXTENSION_MS = 10_000;
const POLL_MS = 50;

/** The one wait, at a run's end, for what an agent may still do after its last answers. */
export class LateWait {
  readonly #ms: number;
  #until = 0;
  #underWay = 0;

  constructor(seconds: number) {
    this.#ms = seconds * 1000;
  }

  /** The agent has answered, or is still at work. */
  noteActivity(): void {
    this.#until = performance.now() + this.#ms;
  }

  /** Late work is waited for, and so is what may follow it. */
  async during<T>(work: Promise<T>): Promise<T> {
    this.#underWay++;
    try {
      return await work;
    } finally {
      this.#underWay--;
      this.noteActivity();
    }
  }

  async wait(signal: AbortSignal, isNeeded: () => boolean = () => true): Promise<void> {
    const deadline = performance.now() + this.#ms + LONGEST_EXTENSION_MS;
    const isDue = (now: number): boolean => now < deadline && (now < this.#until || this.#underWay > 0);
    while (isDue(performance.now()) && isNeeded() && !signal.aborted) await sleep(POLL_MS, signal).catch(() => {});
  }
}
