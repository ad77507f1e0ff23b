// The options that an answer lists, in a list, a table or a sentence. Each is a piece of the answer's own text.

import { splitSentences } from '../util/words.ts';
import { type Brief, isStatedIn } from './brief.ts';
import { findCeiling, isAbove, listPrices } from './ceiling.ts';
import type { Reading } from './reading.ts';

export const ASKS_TO_CHOOSE = /\b(?:which|options?|choose|choice|prefer|pick|select|any of|one of)\b/;
/** A list's number or bullet, or the start of a table's row with its number. */
const MARK = /^\s*(?:(?:\d\d?[.)]|[-*•])\s+(?=\S)|\|(?: *\d\d? *\|)?)/;
const TABLE_RULE = /^[\s|:-]*\|[\s|:-]*$/;
const NEXT_OPTION = /,? (?:and|or|while|whereas) |[;:] |, (?=the |an? |\p{Lu})/u;
const LEAD_UP = /^.*\b(?:like|prefer|want|book|have|found|offer|is|are|'s) (?=the |an? |\p{Lu})/u;

/** A list whose lines each give another detail of the brief is a summary. */
export function listOptions({ answer, question }: Reading, brief: Brief): string[] {
  const lines = answer.text
    .split('\n')
    .filter((line, at, all) => MARK.test(line) && !TABLE_RULE.test(line) && !TABLE_RULE.test(all[at + 1] ?? ''));
  if (ASKS_TO_CHOOSE.test(question) || lines.length < 2) return lines;
  const passages = lines.map((line) => brief.read(withoutMark(line)));
  const places = brief.allDetails.map((detail) => passages.filter((line) => isStatedIn(line, detail)));
  const isLabelled = passages.every(({ text }) => /^[\p{L} *]+:/u.test(text));
  return new Set(places.flatMap((found) => (found.length === 1 || isLabelled ? found : []))).size > 1 ? [] : lines;
}

/** "The Ritz at €170, or the Alfama at €130?" Such parts could be extras, so they count only where the budget parts them. */
export function listPricedOptions({ answer, question }: Reading, brief: Brief): string[] {
  if (!ASKS_TO_CHOOSE.test(question) && !/\bor\b/.test(question)) return [];
  const ceiling = findCeiling(brief);
  if (!ceiling) return [];
  const options = splitSentences(answer.text)
    .flatMap((sentence) => sentence.split(NEXT_OPTION))
    .map((part) => part.replace(LEAD_UP, '').replace(/[.?!\s]+$/, ''))
    .filter((part) => listPrices(brief.read(part)).some((price) => price !== ceiling.amount));
  const dear = options.filter((part) => isAbove(brief.read(part), ceiling));
  return dear.length > 0 && dear.length < options.length ? options : [];
}

export function withoutMark(option: string): string {
  return option.replace(MARK, '');
}

/** They stand on lines of their own, so their place can name them. */
export function isListed([first = '']: readonly string[]): boolean {
  return MARK.test(first);
}

/** What to call an option that no detail of the brief names. */
export function nameOption(options: readonly string[], index: number): string {
  return isListed(options) ? `option ${index + 1}` : (options[index] ?? '');
}
