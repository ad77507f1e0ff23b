// The several things that one English goal may ask for.

import { splitSentences } from '../../util/words.ts';
import { DEEDS } from './goal-wording.ts';
import { contentWords, type Passage } from './passage.ts';

/** Verbs that ask for a change. */
export const CHANGES = [
  ...DEEDS,
  ...'freeze block unlock close open reset schedule set turn stop pause transfer'.split(' '),
].join('|');
export const DONE_TO_IT = /(?:[a-z]+ed|sent|paid|frozen)\b/;
const NEXT_WISH = new RegExp(
  [
    String.raw`;\s*|,? (?:and )?then `,
    String.raw`,? and (?=(?:an?|to|also|then|have|add|get|book|cancel|change|return)\b)`,
    String.raw`,? and (?=(?:${CHANGES}|tell|email|check|find) (?:\w+ )?(?:my|an?|the|it|them|me)\b)`,
    `,? and (?=(?:the|my) (?:[a-z]+ ){1,3}${DONE_TO_IT.source})`,
  ].join('|'),
);

/** Each in the goal's own words. */
export function splitWishes(goal: Passage): Passage[] {
  return splitSentences(goal.text)
    .flatMap((sentence) => sentence.split(NEXT_WISH))
    .filter((wish) => contentWords(wish).length > 0)
    .map((wish) => goal.with(wish));
}

/** Whether a text has a value, or else a word, that sets this wish apart from the others. */
export function touchesOn(text: Passage, wish: Passage, wishes: readonly Passage[]): boolean {
  const others = wish.with(wishes.flatMap((other) => (other === wish ? [] : other.text)).join('. '));
  const values = wish.values.filter((value) => !others.states(value));
  const words = contentWords(wish.text).filter((word) => !others.hasWord(word));
  if (values.length > 0) return values.some((value) => text.alludesTo(value));
  return words.length === 0 || words.some((word) => text.hasWord(word));
}
