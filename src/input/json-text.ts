import type { Json } from '../base/json.ts';
import { MOST_DEPTH } from './place.ts';
import { isLongInteger } from './scalar.ts';

/** What may be an integer that a double would round, such as a 19-digit chat id. */
const LONG_DIGITS = /[[,:]\s*-?\d{16}/;
/** Escapes and quotes are matched only to tell the digits inside a string from a number. */
const QUOTE_OR_LONG_NUMBER = /\\.|"|(?<![\d.eE+-])-?\d{16}[\d.eE+-]*/g;
const STARTS_STRUCTURE = /^\s*[[{]/;

/**
 * Keeps long integers exact as text, and throws a RangeError for nesting past the limit. Programs write this, so the
 * slower checks for JSON that people type are left out.
 */
export function parseJsonText(text: string): Json {
  const value: Json = parseExactly(text);
  if (nestsDeeperThan(value, MOST_DEPTH)) throw new RangeError(`JSON nested more than ${MOST_DEPTH} levels deep`);
  return value;
}

/** The same, for a caller that has a limit on nesting of its own. */
export function parseExactly(text: string): Json {
  if (!LONG_DIGITS.test(text)) return JSON.parse(text);
  let isInString = false;
  const quoted = text.replace(QUOTE_OR_LONG_NUMBER, (token) => {
    if (token === '"') isInString = !isInString;
    return !isInString && isLongInteger(token) ? `"${token}"` : token;
  });
  return JSON.parse(quoted);
}

function nestsDeeperThan(value: Json | undefined, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  if (Array.isArray(value)) return value.some((child) => nestsDeeperThan(child, levels - 1));
  for (const key in value) if (nestsDeeperThan(value[key], levels - 1)) return true;
  return false;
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
