import { isObject, type Json } from '../base/json.ts';
import { MOST_DEPTH } from '../input/place.ts';
import { isLongInteger } from '../input/scalar.ts';

/** A member whose integer a double would round, such as a 19-digit chat id. */
const LONG_INTEGER = /":(?<!\\":)\s*(-?\d{16,})(?=\s*[,}])/g;
const STARTS_STRUCTURE = /^\s*[[{]/;

export type Fields = Record<string, unknown>;

/**
 * Keeps long integers exact as text, and throws a RangeError for nesting past the limit. Programs write logs, so the
 * slower checks for JSON that people type are left out.
 */
export function parseJson(text: string): Json {
  const value: Json = JSON.parse(
    text.replace(LONG_INTEGER, (member, digits) => (isLongInteger(digits) ? `":"${digits}"` : member)),
  );
  if (nestsDeeperThan(value, MOST_DEPTH)) throw new RangeError(`JSON nested more than ${MOST_DEPTH} levels deep`);
  return value;
}

function nestsDeeperThan(value: Json | undefined, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  if (Array.isArray(value)) return value.some((child) => nestsDeeperThan(child, levels - 1));
  for (const key in value) if (nestsDeeperThan(value[key], levels - 1)) return true;
  return false;
}

/** Logs keep objects and lists as JSON text. Any other text, broken JSON included, stays as it is. */
export function decoded(value: unknown): Json {
  if (typeof value !== 'string' || !STARTS_STRUCTURE.test(value)) return (value ?? null) as Json;
  try {
    return parseJson(value);
  } catch {
    return value;
  }
}

/** As `decoded`, for tracing tools, which may encode text, or JSON text, once more. */
export function decodedTwice(value: unknown): Json {
  if (typeof value !== 'string' || !value.startsWith('"')) return decoded(value);
  try {
    return decoded(JSON.parse(value));
  } catch {
    return value;
  }
}

export function fieldsOf(value: unknown): Fields {
  return isObject(value) ? value : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Text that is not empty. A number counts, because ids are often numbers. */
export function textOf(value: unknown): string | undefined {
  if (typeof value === 'number') return String(value);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** A replicate or a trial. */
export function indexOf(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isInteger(value) && value >= 0 ? value : undefined;
}

/** A name from the log, short and printable enough for a message. */
export function quoted(name: unknown): string {
  return JSON.stringify((textOf(name) ?? '').slice(0, 40));
}
