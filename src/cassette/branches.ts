import { memo } from '../util/memo.ts';
import type { Recording } from './recording.ts';

/** Each attempt runs the agent again, and the choices multiply. */
const MAX_ATTEMPTS = 16;

/**
 * Chooses among the replies that a merge left under one key. Only what the agent says next shows which of them the
 * later recordings follow, so a conversation that misses after a choice starts again with the next one.
 */
export class Branches {
  /** In the order in which the conversation met them. */
  readonly #forks = new Map<string, { chosen: number; count: number }>();
  #attempts = 1;
  #isAbandoned = false;

  choose(key: string, recordings: readonly Recording[]): Recording | undefined {
    if (recordings.length < 2) return recordings[0];
    const fork = memo(this.#forks, key, () => ({ chosen: 0, count: recordings.length }));
    return recordings.at(-1 - fork.chosen);
  }

  /** For a miss. True if another branch is left to try, in which case this one must not go on. */
  abandon(): boolean {
    this.#isAbandoned = this.#attempts < MAX_ATTEMPTS && this.#lastOpenFork() !== undefined;
    return this.#isAbandoned;
  }

  /** After an attempt. True if it was abandoned, and the conversation is to start again. */
  advance(): boolean {
    const open = this.#isAbandoned ? this.#lastOpenFork() : undefined;
    this.#isAbandoned = false;
    if (!open) return false;
    for (const [key, fork] of [...this.#forks].reverse()) {
      if (fork === open) break;
      this.#forks.delete(key);
    }
    open.chosen++;
    this.#attempts++;
    return true;
  }

  #lastOpenFork(): { chosen: number } | undefined {
    return [...this.#forks.values()].findLast(({ chosen, count }) => chosen + 1 < count);
  }
}
