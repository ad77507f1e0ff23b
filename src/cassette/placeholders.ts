import { digestText } from '../base/digest.ts';
import { isObject, type Json } from '../base/json.ts';
import { isCredentialLabel, mask, PLACEHOLDER, pseudonym } from '../base/masking.ts';
import { isBoundary, type PrivateValue, type PrivateValues, spellingsOf } from '../base/private-values.ts';
import { nameOfSecret, REMOVED, secretNamed } from '../base/secrets.ts';
import type { Heard, Recording } from './recording.ts';

/** A label, a digest and a length, after "#" for a number. */
const DIGESTED = /^⟦(.+) ([0-9a-f]{10}) (#?)(\d+)⟧$/;

type Leaf = string | number;

/** A placeholder from which a conversation that knows the value can put it back. */
export function placeholderOf(found: Leaf, label: string): string {
  const text = String(found);
  const name = typeof found === 'string' && nameOfSecret(found);
  if (name) return `⟦env ${name}⟧`;
  return `⟦${label} ${shortDigest(text)} ${typeof found === 'number' ? '#' : ''}${text.length}⟧`;
}

/** The recording without these values. Only its reply is ever put back. */
export function maskRecording(recording: Recording, values: PrivateValues): Recording {
  const { heard, call, reply } = recording;
  return {
    ...recording,
    heard: heard && maskHeard(heard, values),
    call: call && maskCall(call, values),
    reply: mask(reply, { values, replace: placeholderOf }),
  };
}

export function maskCall(call: Json, values: PrivateValues): Json {
  return mask(call, { values, replace: pseudonym });
}

export function maskHeard(heard: readonly Heard[], values: PrivateValues): Heard[] {
  return heard.map(([speaker, text]) => [speaker, mask(text, { values, replace: pseudonym })]);
}

/** What one conversation has been told and has seen: all that a placeholder may be put back from. */
export class KnownValues {
  readonly #unread: unknown[] = [];
  readonly #texts = new Set<string>();
  /** By length: the digests of the pieces of that length, in the first `read` texts. */
  readonly #pieces = new Map<number, { read: number; byDigest: Map<string, string> }>();

  /** Costs nothing until a placeholder is met. */
  add(value: unknown): void {
    this.#unread.push(value);
  }

  addSpellings({ text }: PrivateValue): void {
    this.#unread.push(spellingsOf(text));
  }

  /** A credential that this conversation does not know gets no digest, against which guesses could be tried. */
  placeholderOf(found: Leaf, label: string): string {
    const placeholder = placeholderOf(found, label);
    return isCredentialLabel(label) && this.valueOf(placeholder) === undefined ? '⟦secret⟧' : placeholder;
  }

  valueOf(placeholder: string): Leaf | undefined {
    if (placeholder.startsWith('⟦env ')) return secretNamed(placeholder.slice('⟦env '.length, -1));
    const [, , digest, isNumber, length] = DIGESTED.exec(placeholder) ?? [];
    const text = digest && this.#piecesOf(Number(length)).get(digest);
    return text && isNumber ? Number(text) : text;
  }

  /** The private values behind a recording's placeholders, as far as this conversation knows them. */
  valuesIn(reply: Json): PrivateValue[] {
    return placeholdersIn(reply).flatMap((placeholder) => {
      const label = DIGESTED.exec(placeholder)?.[1];
      const value = label && this.valueOf(placeholder);
      return label && value !== undefined ? { text: String(value), label } : [];
    });
  }

  #piecesOf(length: number): Map<string, string> {
    for (const value of this.#unread.splice(0)) this.#read(value);
    const pieces = this.#pieces.get(length) ?? { read: 0, byDigest: new Map<string, string>() };
    this.#pieces.set(length, pieces);
    if (pieces.read === this.#texts.size) return pieces.byDigest;
    for (const text of [...this.#texts].slice(pieces.read)) {
      for (let start = 0; start + length <= text.length; start++) {
        if (!isBoundary(text, start) || !isBoundary(text, start + length)) continue;
        const piece = text.slice(start, start + length);
        // A simulated user often changes the case of what it repeats.
        for (const spelling of new Set([piece, piece.toLowerCase(), piece.toUpperCase()])) {
          pieces.byDigest.set(shortDigest(spelling), spelling);
        }
      }
    }
    pieces.read = this.#texts.size;
    return pieces.byDigest;
  }

  #read(value: unknown): void {
    if (typeof value === 'string' || typeof value === 'number') this.#texts.add(String(value));
    else if (Array.isArray(value)) for (const item of value) this.#read(item);
    else if (isObject(value)) this.#read(Object.entries(value));
  }
}

/** The reply with its values put back, or the first placeholder whose value `lookUp` does not know. */
export function restore(
  reply: Json,
  lookUp: (placeholder: string) => Leaf | undefined,
): { reply: Json } | { unknown: string } {
  const values = new Map<string, Leaf>();
  for (const placeholder of placeholdersIn(reply)) {
    const value = values.get(placeholder) ?? lookUp(placeholder);
    if (value === undefined) return { unknown: placeholder };
    values.set(placeholder, value);
  }
  const inText = (text: string): string => text.replace(PLACEHOLDER, (found) => String(values.get(found) ?? found));
  const filled = (value: Json): Json => {
    if (typeof value === 'string') return values.get(value) ?? inText(value);
    if (Array.isArray(value)) return value.map(filled);
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [inText(key), filled(item)]));
  };
  return { reply: values.size === 0 ? reply : filled(reply) };
}

/** Whether `stored` could be `text` with more of it masked, as it is once a value has reached a declared field. */
export function matchesMasked(text: string, stored: string): boolean {
  const partsOf = (whole: string): string[] => whole.replace(PLACEHOLDER, REMOVED).split(REMOVED);
  const parts = partsOf(stored);
  if (parts.length <= partsOf(text).length) return text === stored;
  let from = 0;
  const isInOrder = parts.every((part) => {
    const at = text.indexOf(part, from);
    from = at + part.length;
    return at >= 0;
  });
  return isInOrder && text.startsWith(parts[0] ?? '') && text.endsWith(parts.at(-1) ?? '');
}

function placeholdersIn(value: Json): string[] {
  if (typeof value === 'string') return value.match(PLACEHOLDER) ?? [];
  if (typeof value !== 'object' || value === null) return [];
  return (Array.isArray(value) ? value : Object.entries(value)).flatMap(placeholdersIn);
}

function shortDigest(text: string): string {
  return digestText(text).slice(0, 10);
}
