// The several things that one English goal may ask for.

import { splitSentences } from '../../util/words.ts';
import { contentWords, type Passage } from './passage.ts';

const NEXT_WISH = new RegExp(
  [
    String.raw`;\s*|,? (?:and )?then `,
    String.raw`,? and (?=(?:an?|to|also|then|have|add|get|book|cancel|change|return)\b)`,
    // Any verb before its object, and any object before its participle.
    String.raw`,? and (?=(?!(?:not|for|on|in|at|of|from|with|by|that|if|all|only) )[a-z]+ (?:my|an?|the|it|them|me)\b)`,
    String.raw`,? and (?=(?:the|my) (?:[a-z]+ ){1,3}(?:[a-z]+ed|sent|paid)\b)`,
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
