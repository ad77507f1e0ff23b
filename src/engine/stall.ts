import { wordsOf } from '../util/words.ts';

/** Counts the agent's answers in a row that did nothing and had no word that it had not used before. */
export class StallCounter {
  count = 0;
  readonly #used = new Set<string>();

  recordAnswer(text: string, acted: boolean): void {
    const known = this.#used.size;
    for (const word of wordsOf(text)) this.#used.add(word);
    this.count = acted || this.#used.size > known ? 0 : this.count + 1;
  }
}
