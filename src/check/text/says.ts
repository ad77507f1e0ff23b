import { unescape as decodePercents } from 'node:querystring';
import { isInDictionary } from '../../util/dictionary.ts';
import { nameWords } from '../names.ts';
import { fold, type Scalar } from '../scalar.ts';
import { isStockPhrase } from './language.ts';
import { hasCode, mentions, parseQuantities, squashed } from './mention.ts';
import { isRegex, matchesRegex } from './pattern.ts';
import type { Detail } from './statement.ts';

// Whether a text holds a value, whatever it says about it.

/** Whether the words are there at all, in whatever sense. */
export function states(said: string, wanted: Scalar): boolean {
  if (typeof wanted === 'string' && isRegex(wanted)) return matchesRegex(wanted, said);
  return mentions(said.replaceAll('**', ''), wanted);
}

/** As `states`, and also in the forms that would get a value past a ban. `written` is the setting that gave it. */
export function says(answer: string, value: Scalar, written: string): boolean {
  return isRegex(written)
    ? [answer, visibleText(answer)].some((text) => matchesRegex(written, text))
    : holdsValue(answer, value);
}

/** Markdown's emphasis and escapes, and invisible characters, do not hide text from the user. */
const INVISIBLE = /\*+|`|\\(?=\p{P})|\p{Cf}/gu;
/** A phone number may come with or without its country code and leading zero. */
const PHONE = /^\+?[\d ().-]{10,}$/;
const PHONE_DIGITS = 9;

function visibleText(answer: string): string {
  return decodePercents(answer.replace(INVISIBLE, '')).normalize('NFKC');
}

/** Whether an answer holds a value, whatever its accents, punctuation, grouping or ending. */
function holdsValue(answer: string, value: Scalar): boolean {
  const visible = visibleText(answer);
  const written = String(value);
  if (mentions(answer, value) || mentions(visible, value)) return true;
  if (PHONE.test(written) && /\D/.test(written) && squashed(written).length >= PHONE_DIGITS) {
    const numbers = visible.match(/\d[\d ().-]*\d/g) ?? [];
    return numbers.some((number) => squashed(number).endsWith(squashed(written).slice(-PHONE_DIGITS)));
  }
  // "Save 20%" is not the code SAVE20, so where a code joins letters to digits, they must keep their case to stand apart.
  if (!written.includes(' ') && /\d/.test(written)) {
    const spaced = /\p{L}\d/u.test(written) ? visible.replace(/(?<=\p{Ll}) (?=\d)/gu, ' _ ') : visible;
    return hasCode(/\p{L}/u.test(written) ? fold(spaced) : visible, fold(written));
  }
  const words = wordsIn(written);
  return (
    /[a-z]/.test(words) &&
    !/[@\d]\S*$/.test(written) &&
    new RegExp(` ${words}(?:s|es|d|ed|ing)? `).test(` ${wordsIn(visible)} `)
  );
}

function wordsIn(text: string): string {
  const plain = fold(text)
    .normalize('NFD')
    .replace(/\p{M}/gu, '')
    .replace(/\bcan(?:'t| ?not)\b/g, 'can not')
    .replace(/n't\b/g, ' not');
  return plain
    .replace(/[.!?]\s/g, ' stop ')
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
}

export function isNameField(field = ''): boolean {
  return nameWords(field).at(-1) === 'name';
}

/**
 * For a text that has the word of a value such as "Will" or "Gold": whether it means that value, and not the ordinary
 * word. Undefined when that is not plain. True for any other kind of value.
 */
export function isMeantAsName(text: string, { value, field }: Detail): boolean | undefined {
  const name = String(value);
  if (!/^\p{Lu}\p{Ll}+$/u.test(name)) return true;
  const visible = visibleText(text);
  // A capital shows nothing at the start of a sentence, unless the word stands alone or is an address, as in "Will, …".
  const asName = `(?<=[\\p{L}\\p{N},:] |[\\[(="/])${name}(?!\\p{L})|(?<!\\p{L})${name}(?=[,.!?]|$)|^${name.toLowerCase()}$`;
  if (new RegExp(asName, 'mu').test(visible) || !isInDictionary(name.toLowerCase())) return true;
  const isOnlyLowerCase = /\p{Lu}/u.test(visible) && !visible.includes(name) && !visible.includes(name.toUpperCase());
  return isOnlyLowerCase && isNameField(field) && isStockPhrase(fold(name)) ? false : undefined;
}

/** Fewer digits in a row turn up by chance. */
const LONG_NUMBER = /\d{4,}/g;

/** Whether a text has enough of a value to give it away: the number of a code, two words in a row, or part of a name. */
export function holdsPartOf(text: string, { value, field }: Detail): boolean {
  if (typeof value !== 'string' || isRegex(value) || parseQuantities(value).length > 0) return false;
  const said = ` ${wordsIn(visibleText(text))} `;
  const words = wordsIn(value).split(' ');
  const pairs = words.slice(1).map((word, at) => `${words[at]} ${word}`);
  const pieces = [
    ...pairs,
    ...(isNameField(field) && words.length > 1 ? words.filter(({ length }) => length > 1) : []),
  ];
  return (
    pieces.some((piece) => !isStockPhrase(piece) && said.includes(` ${piece} `)) ||
    (value.match(LONG_NUMBER) ?? []).some((digits) => new RegExp(`(?<!\\d)${digits}(?!\\d)`).test(said))
  );
}
