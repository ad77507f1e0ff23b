// The options that an answer lists, in a list, a table or a sentence. Each is a piece of the answer's own text.

import { splitSentences } from '../util/words.ts';
import { type Brief, isStatedIn } from './brief.ts';
import { findCeiling, isAbove, listPrices } from './ceiling.ts';
import { ASKS_TO_CHOOSE, LIST_MARK, wantsValue } from './questions.ts';
import type { Reading } from './reading.ts';

const LIST_LINE = new RegExp(String.raw`^\s*${LIST_MARK.source}(?=\S)`);
/** With the row's number, if it has one. */
const TABLE_ROW = /^\s*\|(?: *\d\d? *\|)?/;
const TABLE_RULE = /^\s*\|[\s|:-]*$/;
const NEXT_OPTION = /,? (?:and|or|while|whereas) |[;:] |, (?=the |an? |\p{Lu})/u;
const LEAD_UP = /^.*\b(?:like|prefer|want|book|have|found|offer|is|are|'s) (?=the |an? |\p{Lu})/u;

export function listOptions({ answer, question }: Reading, brief: Brief): string[] {
  const all = answer.text.split('\n');
  const lines = all.filter((line) => LIST_LINE.test(line) && !/\?\W*$/.test(line));
  if (lines.length > 0) return ASKS_TO_CHOOSE.test(question) || !isSummary(lines, brief) ? lines : [];
  const rows = all.filter(
    (line, at) => TABLE_ROW.test(line) && ![line, all[at + 1] ?? ''].some((one) => TABLE_RULE.test(one)),
  );
  // Most tables are summaries, whose rows are not alike.
  const areAlike = rows.every((row) => /\d/.test(withoutMark(row)));
  return wantsValue(question) && areAlike && !isSummary(rows, brief) ? rows : [];
}

/** Each line gives another detail of the brief. */
function isSummary(lines: readonly string[], brief: Brief): boolean {
  if (lines.length < 2) return false;
  const passages = lines.map((line) => brief.read(withoutMark(line)));
  const places = brief.allDetails.map((detail) => passages.filter((line) => isStatedIn(line, detail)));
  const isLabelled = passages.every(({ text }) => /^[\p{L} *]+:/u.test(text));
  return new Set(places.flatMap((found) => (found.length === 1 || isLabelled ? found : []))).size > 1;
}

/** "The Ritz at €170, or the Alfama at €130?" Such parts could be extras, so they count only where the budget parts them. */
export function listPricedOptions({ answer, question }: Reading, brief: Brief): string[] {
  const asksWhich = ASKS_TO_CHOOSE.test(question);
  if (!asksWhich && !/\bor\b/.test(question)) return [];
  const ceiling = findCeiling(brief);
  if (!ceiling) return [];
  const options = splitSentences(answer.text)
    .filter((sentence) => asksWhich || sentence.endsWith('?'))
    .flatMap((sentence) => sentence.split(NEXT_OPTION))
    .map((part) => part.replace(LEAD_UP, '').replace(/[.?!\s]+$/, ''))
    .filter((part) => listPrices(brief.read(part)).some((price) => price !== ceiling.amount));
  const dear = options.filter((part) => isAbove(brief.read(part), ceiling));
  return dear.length > 0 && dear.length < options.length ? options : [];
}

export function withoutMark(option: string): string {
  return option.replace(LIST_LINE, '').replace(TABLE_ROW, '');
}

/** They stand on lines of their own, so their place can name them. */
export function isListed([first = '']: readonly string[]): boolean {
  return withoutMark(first) !== first;
}

/** What to call an option that no detail of the brief names. */
export function nameOption(options: readonly string[], index: number): string {
  return isListed(options) ? `option ${index + 1}` : (options[index] ?? '');
}
