import { jsonIn } from '../util/exact-json.ts';
import type { Json } from '../util/json.ts';

/** Arguments that are not JSON stay text, so that the caller can tell the model what it got wrong. */
export function parseArguments(written: unknown): Json {
  if (typeof written !== 'string') return (written ?? {}) as Json;
  const parsed = written.trim() ? jsonIn(written) : {};
  return parsed === undefined ? written : parsed;
}
