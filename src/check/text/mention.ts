import { fold, numberOf, type Scalar } from '../scalar.ts';
import { phrasePositions } from './pattern.ts';
import { isSameQuantity, type Quantity, quantitiesIn } from './quantities.ts';
import type { Span } from './sentences.ts';

/** Where a value is named. `quantity` is how it was read, unless it is plain text. */
export interface Mention extends Span {
  quantity?: Quantity;
}

/** Ways to give a figure that `quantitiesIn` does not read. Beside one, a value that was not found may still be there. */
const UNREAD: Record<Quantity['kind'], RegExp> = {
  number:
    /\b(?:dozen|couple|pair|both|single|double|twice|half|quarter|grand|million|billion|cents?|pence|fifty|hundred|thousand)\b|\d ?[km]\b|\d \d{3}\b/,
  date: /\b(?:today|tonight|tomorrow|yesterday|weekend|week|month|christmas|eve|(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thu(?:rs)?|fri|sat|sun|first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|teen|ie)th)\b|(?:teen|ie)th\b/,
  time: /\b(?:half|quarter|past|o'?"?clock|morning|afternoon|evening|night|midnight|at \d\d?(?![\d:]))\b|\b\d\d?[h.]\d\d\b|\b[a-z]+ [ap]\.?m\b/,
  duration:
    /\b(?:fortnight|overnight|tomorrow|tonight|today|weekend|until|till|forever|indefinite\w*|unlimited|limit|any ?time|whenever|as long as|immediate\w*|instant\w*|(?:all|same|next|few|several|of|the) (?:hour|day|night|week|month|year|minute)s?)\b/,
};
/** A shorter code would match unrelated digits that have a full stop or a dash between them. */
const MIN_CODE_LENGTH = 4;
const MAX_DATE_SERIAL = 100_000;
const NOTHING = /\b(?:free|no|none|nothing|complimentary|waived?|included)\b/;

/** What a value reads as when all of it is one quantity or range, such as "2 hours" or "3-5 days". Else empty. */
export function parseQuantities(value: Scalar): Quantity[] {
  if (typeof value === 'number') return [{ kind: 'number', value, unit: '', start: 0, end: 0 }];
  // People refer to a datetime by its day.
  const text = fold(String(value)).replace(/^(\d{4}-\d\d-\d\d)[t ]\d\d:\S+$/, '$1');
  // Past 15 digits it is an id, and two of them can round to one number.
  if (/\d{16}/.test(text)) return [];
  return quantitiesIn(text).filter((quantity) => {
    const rest = text.slice(quantity.end).trim().replace(/s$/, '');
    return quantity.start === 0 && (rest === '' || (quantity.kind === 'number' && rest === quantity.unit));
  });
}

/** Where folded text names a value, in any usual spelling. With `dayAlone`, "the 6th" names 6 May. */
export function findMentions(value: Scalar, text: string, dayAlone = false): Mention[] {
  const wanted = parseQuantities(value);
  if (wanted.length === 0) {
    const phrase = fold(String(value)).replaceAll('_', ' ');
    return phrasePositions(phrase, text.replaceAll('_', ' ')).map((start) => ({ start, end: start + phrase.length }));
  }
  const said = quantitiesIn(text);
  const isVaguer = (want: Quantity, other: Quantity): boolean =>
    want.kind === 'date' && other.kind === 'date' && want.day.month !== undefined && other.day.month === undefined;
  const found = wanted.map((want) =>
    said.filter((other) => isSameQuantity(want, other) && (dayAlone || !isVaguer(want, other))),
  );
  const lacksAnEnd = wanted[0]?.kind === 'duration' && found.some((matches) => matches.length === 0);
  return lacksAnEnd ? [] : found.flat().map((quantity) => ({ start: quantity.start, end: quantity.end, quantity }));
}

export function findPositions(value: Scalar, text: string, dayAlone = false): number[] {
  return findMentions(value, text, dayAlone).map(({ start }) => start);
}

export function mentions(text: string, value: Scalar, dayAlone = false): boolean {
  return findMentions(value, fold(text), dayAlone).length > 0;
}

/** "€1,340" is an amount too. NaN for anything else, and for "1.340", which has two readings. */
export function parseAmount(value: Scalar): number {
  const plain = numberOf(value);
  if (plain !== undefined) return plain;
  const [quantity, other] = parseQuantities(value);
  const isScaled = quantity?.kind === 'number' && /^(?:k|m|million|billion|grand|cent)$/.test(quantity.unit);
  return quantity?.kind === 'number' && !other && !isScaled ? quantity.value : Number.NaN;
}

/** Whether two values may be one figure: 1250.5 and "$1,250.50", or a date and a spreadsheet's number for it. */
export function isRespelling(wanted: Scalar, found: Scalar): boolean {
  if (/\d:\d\d/.test(String(wanted)) && /\d-\d\d-\d/.test(String(wanted))) return false;
  const serial = typeof wanted === 'number' && wanted > 0 && wanted < MAX_DATE_SERIAL ? wanted : undefined;
  if (serial && String(found).startsWith(new Date(Date.UTC(1899, 11, 30 + serial)).toISOString().slice(0, 10)))
    return true;
  if (typeof wanted === 'number' && typeof found === 'number')
    return Math.abs(wanted - found) < Math.abs(wanted) * 1e-12;
  const unspaced = (value: Scalar): string => fold(String(value)).replace(/[ ()]|(?<=.)-/g, '');
  if (/\d/.test(String(wanted)) && unspaced(wanted) === unspaced(found)) return true;
  const [wants, founds] = [parseQuantities(wanted), parseQuantities(found)];
  return wants.some((want) => founds.some((other) => isSameQuantity(want, other) || isSameQuantity(other, want)));
}

/** Whether folded English text may give a figure like `wanted` in words that were not read. */
export function hasUnreadFigure(wanted: Quantity, text: string): boolean {
  if (wanted.kind === 'number' && wanted.value === 0) return NOTHING.test(text);
  if (wanted.kind === 'number' && wanted.value === 1 && /\b(?:an?|one)\b/.test(text)) return true;
  const read = quantitiesIn(text).filter(({ kind }) => kind !== 'number');
  const unread = read.reduce(
    (rest, { start, end }) => rest.slice(0, start) + '#'.repeat(end - start) + rest.slice(end),
    text,
  );
  return UNREAD[wanted.kind].test(unread);
}

/** Whether folded text holds an id, however it is grouped: 4111-1111 for 41111111. */
export function hasCode(text: string, code: string): boolean {
  const signs = [...squashed(code)];
  if (signs.length < MIN_CODE_LENGTH || !/\d/.test(code)) return false;
  // Compiling a pattern for each code costs far more than this search, and most texts lack the code.
  if (!squashed(text).includes(signs.join(''))) return false;
  return new RegExp(
    `(?<![a-z\\d])${signs.join(signs.length > MIN_CODE_LENGTH + 1 ? '[ ().–—-]{0,2}' : '[ –-]?')}(?![a-z\\d])`,
  ).test(text);
}

/** Only the letters and digits. */
export function squashed(text: string): string {
  return text.replace(/[^\p{L}\p{N}]+/gu, '');
}
