import { parseExactly } from '../util/exact-json.ts';
import type { Json } from '../util/json.ts';
import { MAX_DEPTH } from './place.ts';

const STARTS_STRUCTURE = /^\s*[[{]/;

/**
 * Keeps long integers exact as text, and throws a RangeError for nesting past the limit. Programs write this, so the
 * slower checks for JSON that people type are left out.
 */
export function parseJsonText(text: string): Json {
  const value: Json = parseExactly(text);
  if (nestsDeeperThan(value, MAX_DEPTH)) throw new RangeError(`JSON nested more than ${MAX_DEPTH} levels deep`);
  return value;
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
