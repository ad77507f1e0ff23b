import * as v from 'valibot';
import { pick, type Random } from '../stats/random.ts';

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
/** About a third of messages are a yes, a no or a goodbye, which are never put as questions. */
const SHARE_OPEN_TO_QUESTIONS = 2 / 3;

export function drawManner(manner: Manner | undefined, turn: number, random: () => Random): MessageManner {
  if (!manner) return BRIEFLY;
  const draw = random();
  const words = pick(turn === 1 ? manner.opening_words : manner.later_words, draw);
  return {
    length: words <= MAX_FEW_WORDS ? `${MAX_FEW_WORDS} words or fewer` : `about ${words} words`,
    words: words > MAX_FEW_WORDS ? words : undefined,
    isQuestion: draw() < manner.questions / SHARE_OPEN_TO_QUESTIONS,
    isPolite: draw() < manner.polite,
  };
}
