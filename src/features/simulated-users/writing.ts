import { isPolite, isQuestion } from '../../check/text/manner.ts';
import type { UserEvent } from '../../record/record.ts';
import { wordsOf } from '../../util/words.ts';
import { type Bins, type LengthSpread, Lengths } from './lengths.ts';
import { Variety } from './variety.ts';

export const VERY_SHORT_WORDS = 3;
const MESSAGE_BINS: Bins = [0, 2, 4, 7, 11, 16, 21, 31, 51];

/** How a set of user messages is written. Shares are of the messages, and null when there are none. */
export interface Writing {
  count: number;
  words: LengthSpread;
  /** Words in the messages from turn 2 on: the like for like figure when openings are scripted. */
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
  readonly #words = new Lengths();
  readonly #wordsAfterOpening = new Lengths();
  readonly #variety = new Variety();
  #veryShort = 0;
  #questions = 0;
  #polite = 0;
  #repeats = 0;

  add({ text, turn }: UserEvent, wasSentBefore: boolean): void {
    const words = wordsOf(text);
    this.#words.add(words.length);
    if (turn > 1) this.#wordsAfterOpening.add(words.length);
    for (const word of words) this.#variety.add(word);
    if (words.length <= VERY_SHORT_WORDS) this.#veryShort++;
    else if (wasSentBefore) this.#repeats++;
    if (isQuestion(text)) this.#questions++;
    if (isPolite(text)) this.#polite++;
  }

  writing(): Writing {
    const words = this.#words.spread(MESSAGE_BINS);
    const share = (count: number): number | null => (words.count > 0 ? count / words.count : null);
    return {
      count: words.count,
      words,
      wordsAfterOpening: this.#wordsAfterOpening.spread(MESSAGE_BINS),
      veryShort: share(this.#veryShort),
      questions: share(this.#questions),
      polite: share(this.#polite),
      repeats: share(this.#repeats),
      variety: this.#variety.ratio(),
    };
  }
}
