import type { Json } from './json.ts';
import { isDeeperThan, MAX_DEPTH } from './json.ts';

/** What may be an integer that a double would round, such as a 19-digit chat id. */
const LONG_DIGITS = /[[,:]\s*-?\d{16}/;
/** Spelled out, so that the engine skips ahead. It rules out most texts several times faster than `LONG_DIGITS`. */
const MANY_DIGITS = new RegExp('\\d'.repeat(16));
/** Escapes and quotes are matched only to tell the digits inside a string from a number. */
const QUOTE_OR_LONG_NUMBER = /\\.|"|(?<![\d.eE+-])-?\d{16}[\d.eE+-]*/g;

/** An integer with more digits than a number can hold, such as a card number. */
export function isLongInteger(text: string): boolean {
  return /^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text));
}

/** `JSON.parse`, but long integers stay exact, as text. */
export function parseExactly(text: string): Json {
  if (!MANY_DIGITS.test(text) || !LONG_DIGITS.test(text)) return JSON.parse(text);
  let isInString = false;
  const quoted = text.replace(QUOTE_OR_LONG_NUMBER, (token) => {
    if (token === '"') isInString = !isInString;
    return !isInString && isLongInteger(token) ? `"${token}"` : token;
  });
  return JSON.parse(quoted);
}

/** Like `parseExactly`, but undefined for broken JSON. */
export function jsonIn(text: string): Json | undefined {
  try {
    return parseExactly(text);
  } catch {
    return undefined;
  }
}

const STARTS_STRUCTURE = /^\s*[[{]/;

/**
 * Keeps long integers exact as text, and throws a RangeError for nesting past the limit. It is for JSON that programs
 * write, and leaves out the slower checks of `parseJson`.
 */
export function parseJsonText(text: string): Json {
  const value: Json = parseExactly(text);
  if (isDeeperThan(MAX_DEPTH, value)) throw new RangeError(`JSON nested more than ${MAX_DEPTH} levels deep`);
  return value;
}

/** Logs and model APIs keep objects and lists as JSON text. Any other text, broken JSON included, stays as it is. */
export function decoded(value: unknown): Json {
  if (typeof value !== 'string' || !STARTS_STRUCTURE.test(value)) return (value ?? null) as Json;
  try {
    return parseJsonText(value);
  } catch {
    return value;
  }
}
