import * as v from 'valibot';
import { isPolite, isQuestion } from '../check/text/manner.ts';
import { pick, seededRandom } from '../stats/random.ts';
import type { UserView } from './user.ts';

/** More would not fit in the tokens of one reply. */
export const MAX_WORDS = 100;

const share = v.pipe(v.number(), v.minValue(0), v.maxValue(1));
const lengths = v.pipe(
  v.array(v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(MAX_WORDS))),
  v.nonEmpty(),
  v.description('Numbers of words. Each message draws one.'),
);

/** How people write, in figures alone. `simulated-users --fit` makes one. */
export const mannerSchema = v.strictObject({
  opening_words: lengths,
  later_words: lengths,
  questions: v.pipe(share, v.description('The share of messages that are questions.')),
  polite: v.pipe(share, v.description('The share that say please, thanks or sorry.')),
});

export type Manner = v.InferOutput<typeof mannerSchema>;

/** How one message is to be written. */
export interface MessageManner {
  /** Completes "in …". */
  length: string;
  /** For a message of more than a few words, which a small model has to be told twice. */
  words?: number;
  isQuestion?: boolean;
  isPolite?: boolean;
}

export const BRIEFLY: MessageManner = { length: 'a few words' };
const MAX_FEW_WORDS = 3;
/** A conversation ends on a yes and a goodbye, which are never put as questions. Earlier messages ask in their place. */
const CLOSING_MESSAGES = 2;

/** `seed` is the conversation's. */
export function drawManner(manner: Manner | undefined, { turn, said }: UserView, seed: string): MessageManner {
  if (!manner) return BRIEFLY;
  const words = pick(turn === 1 ? manner.opening_words : manner.later_words, seededRandom(`${seed} ${turn}`));
  const own = said.filter(({ source }) => source !== 'scripted').map(({ text }) => text);
  const count = own.length + 1;
  const roundUp = seededRandom(seed);
  // A model often ignores the note, or does the thing unasked, so it is told by what it has written so far.
  const isDue = (expected: number, fits: (text: string) => boolean): boolean =>
    own.filter(fits).length < Math.floor(expected + roundUp());
  return {
    length: words <= MAX_FEW_WORDS ? `${MAX_FEW_WORDS} words or fewer` : `about ${words} words`,
    words: words > MAX_FEW_WORDS ? words : undefined,
    isQuestion: isDue(manner.questions * (count + Math.min(count, CLOSING_MESSAGES)), isQuestion),
    isPolite: isDue(manner.polite * count, isPolite),
  };
}
