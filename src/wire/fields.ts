import { sliceText } from '../redact/cut.ts';
import { decoded } from '../util/exact-json.ts';
import { isObject, type Json } from '../util/json.ts';

export type Fields = Record<string, unknown>;

/** As `decoded`, for tracing tools, which may encode text, or JSON text, once more. */
export function decodedTwice(value: unknown): Json {
  if (typeof value !== 'string' || !value.startsWith('"')) return decoded(value);
  try {
    return decoded(JSON.parse(value));
  } catch {
    return value;
  }
}

export function asFields(value: unknown): Fields {
  return isObject(value) ? value : {};
}

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Text that is not empty. A number counts, because ids are often numbers. */
export function asText(value: unknown): string | undefined {
  if (typeof value === 'number') return String(value);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** A replicate or a trial. */
export function asIndex(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isInteger(value) && value >= 0 ? value : undefined;
}

/** A name from the log, short and printable enough for a message. */
export function quoted(name: unknown): string {
  return JSON.stringify(sliceText(asText(name) ?? '', 0, 40));
}
