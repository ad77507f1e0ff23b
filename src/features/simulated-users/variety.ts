export const VARIETY_WINDOW = 100;

/**
 * The moving-average type-token ratio: the share of distinct words in a window that slides over the text.
 * The plain ratio falls as a sample grows, so it would make the smaller run look the more varied.
 */
export class Variety {
  readonly #window: string[] = [];
  readonly #counts = new Map<string, number>();
  #words = 0;
  #distinct = 0;

  add(word: string): void {
    const slot = this.#words++ % VARIETY_WINDOW;
    const leaving = this.#window[slot];
    if (leaving !== undefined) {
      const left = (this.#counts.get(leaving) ?? 1) - 1;
      if (left > 0) this.#counts.set(leaving, left);
      else this.#counts.delete(leaving);
    }
    this.#window[slot] = word;
    this.#counts.set(word, (this.#counts.get(word) ?? 0) + 1);
    if (this.#words >= VARIETY_WINDOW) this.#distinct += this.#counts.size;
  }

  /** Null until a window is full. */
  ratio(): number | null {
    const windows = this.#words - VARIETY_WINDOW + 1;
    return windows > 0 ? this.#distinct / windows / VARIETY_WINDOW : null;
  }
}
