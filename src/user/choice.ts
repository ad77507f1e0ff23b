// Which of the agent's options the brief asks for.

import { BOUNDS, contentWords, type Passage, unitAfter } from '../check/text/passage.ts';
import { isMoney } from '../check/text/quantities.ts';
import type { Brief, Detail } from './brief.ts';
import { withoutMark } from './options.ts';
import type { Reading } from './reading.ts';

const SUPERLATIVE =
  /\b(?:cheapest|earliest|latest|fastest|quickest|shortest|nearest|closest|largest|smallest|(?<!at )(?:most|least) \p{L}+)\b/u;

/** The option that the brief names, by a value or by its own words, and what to call it. Of several that suit, the first. */
export function findOption(
  { options }: Reading,
  brief: Brief,
  suits: (option: string) => boolean,
): { index: number; details: Detail[]; isOneOfSeveral?: boolean } | undefined {
  const lines = options.map((option) => brief.read(withoutMark(option)));
  const telling = <Item>(items: Item[], isIn: (line: Passage, item: Item) => boolean): Item[][] => {
    const useful = items.filter((item) => !lines.every((line) => isIn(line, item)));
    return lines.map((line) => useful.filter((item) => isIn(line, item)));
  };
  // A bare number in an option is more likely its stars or its stops than the user's.
  const isIn = (line: Passage, { values }: Detail): boolean =>
    values.length > 0 && values.every((value) => value.kind !== 'number' && line.states(value));
  const byValue = telling(brief.allDetails, isIn);
  const fitting = listBest(byValue);
  const [only, other] = fitting;
  if (only !== undefined && other === undefined) return { index: only, details: byValue[only] ?? [] };
  if (findCriterion(brief)) return undefined;
  const byWord = telling(contentWords(brief.intent.text), (line, word) => line.hasWord(word));
  const best = listBest(byWord.map((words, at) => (only === undefined || fitting.includes(at) ? words : [])));
  const candidates = best.length > 0 ? best : fitting;
  const [index = candidates[0], next] = candidates.filter((at) => suits(options[at] ?? ''));
  return index === undefined ? undefined : { index, details: [], isOneOfSeveral: next !== undefined };
}

/** Such as "at least 50 sq ft" or "after 6 pm", which code does not hold an option against. */
export function hasOtherLimit({ intent }: Brief): boolean {
  return intent.values.some((value) => BOUNDS.has(value.lead) && !isMoney(unitAfter(value)));
}

/** Such as "the cheapest". The agent can apply it, where a small model would compare badly. */
export function findCriterion(brief: Brief): string | undefined {
  const word = SUPERLATIVE.exec(brief.intent.folded)?.[0];
  return word && `the ${word}`;
}

/** The places of the longest lists, unless all are empty. */
function listBest(matches: readonly unknown[][]): number[] {
  const best = Math.max(1, ...matches.map(({ length }) => length));
  return matches.flatMap(({ length }, index) => (length === best ? index : []));
}
