import { isPolite, isQuestion } from '../../check/text/manner.ts';
import type { UserEvent } from '../../record/record.ts';
import { splitWords } from '../../util/words.ts';
import { type Bins, binLengths, type LengthSpread } from './lengths.ts';

export const VERY_SHORT_WORDS = 3;
export const VARIETY_WINDOW = 100;
const MESSAGE_BINS: Bins = [0, 2, 4, 7, 11, 16, 21, 31, 51];

/** How a set of user messages is written. Shares are of the messages, and null when there are none. */
export interface Writing {
  count: number;
  words: LengthSpread;
  /** Words in the messages from turn 2 on. Compare this figure when the openings are scripted. */
  wordsAfterOpening: LengthSpread;
  veryShort: number | null;
  questions: number | null;
  polite: number | null;
  /** Messages of more than three words that the user had already sent in that conversation. */
  repeats: number | null;
  /** The share of distinct words among 100 in a row. Null below 100 words. */
  variety: number | null;
}

export class WritingTally {
  readonly #words: number[] = [];
  readonly #wordsAfterOpening: number[] = [];
  readonly #variety = new Variety();
  #veryShort = 0;
  #questions = 0;
  #polite = 0;
  #repeats = 0;

  add({ text, turn }: UserEvent, wasSentBefore: boolean): void {
    const words = splitWords(text);
    this.#words.push(words.length);
    if (turn > 1) this.#wordsAfterOpening.push(words.length);
    for (const word of words) this.#variety.add(word);
    if (words.length <= VERY_SHORT_WORDS) this.#veryShort++;
    else if (wasSentBefore) this.#repeats++;
    if (isQuestion(text)) this.#questions++;
    if (isPolite(text)) this.#polite++;
  }

  writing(): Writing {
    const words = binLengths(this.#words, MESSAGE_BINS);
    const share = (count: number): number | null => (words.count > 0 ? count / words.count : null);
    return {
      count: words.count,
      words,
      wordsAfterOpening: binLengths(this.#wordsAfterOpening, MESSAGE_BINS),
      veryShort: share(this.#veryShort),
      questions: share(this.#questions),
      polite: share(this.#polite),
      repeats: share(this.#repeats),
      variety: this.#variety.ratio(),
    };
  }
}

/**
 * The moving-average type-token ratio: the share of distinct words in a window that slides over the text.
 * The plain ratio falls as a sample grows, so it would make the smaller run look the more varied.
 */
class Variety {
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
