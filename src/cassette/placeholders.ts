import { isCredentialLabel, type Masking, mask, PLACEHOLDER } from '../redact/masking.ts';
import { isBoundary, type PrivateValues } from '../redact/private-values.ts';
import { nameOfForeignSecret, nameOfSecret, REMOVED, secretNamed } from '../redact/secrets.ts';
import { digestText } from '../util/digest.ts';
import type { Leaf } from '../util/json.ts';
import { isObject, type Json, mapLeaves } from '../util/json.ts';
import { memo } from '../util/memo.ts';
import type { Recording, RecordingKind } from './recording.ts';

/** A label, a digest and a length, after "#" for a number. */
const DIGESTED = /^⟦.+ ([0-9a-f]{10}) (#?)(\d+)⟧$/;
/** As `Masker` writes a personal value or a password for keys. */
const PSEUDONYM = /⟦([^⟦⟧]+) [0-9a-f]{6}⟧/g;

type RecordedRequest = Pick<Recording, 'heard' | 'call'>;

/** A placeholder from which a conversation that knows the value can put it back. The salt is the recording's setup. */
function makePlaceholder(found: Leaf, label: string, salt: string): string {
  const text = String(found);
  const name = typeof found === 'string' && nameOfSecret(found);
  if (name) return `⟦env ${name}⟧`;
  return `⟦${label} ${shortDigest(salt + text)} ${typeof found === 'number' ? '#' : ''}${text.length}⟧`;
}

/** A placeholder that tells nothing of the value. */
function hidden(label: string): string {
  return isCredentialLabel(label) ? '⟦secret⟧' : `⟦${label} hidden⟧`;
}

export function isHidden(placeholder: string): boolean {
  return placeholder === '⟦secret⟧' || placeholder.endsWith(' hidden⟧');
}

/** What is looked for in a reply. A city that is personal in one scenario is a search result in another. */
export function valuesForReply(kind: RecordingKind, values: PrivateValues): Masking['values'] {
  return kind === 'tools'
    ? { find: (text) => values.find(text, { sharedWords: false }), findShortened: () => [] }
    : values;
}

/** The recording without these values. Only its reply is ever put back. */
export function maskRecording(recording: Recording, values: PrivateValues, scenario: unknown): Recording {
  const { kind, setup, call, reply, reads } = recording;
  const known = new KnownValues();
  known.add([scenario, call]);
  // A model repeats only what its request held, which the key covers already. A tool may give what nothing else has.
  const replace = (found: Leaf, label: string): string =>
    kind === 'tools' ? known.choosePlaceholder(found, label, setup) : makePlaceholder(found, label, setup);
  return {
    ...recording,
    ...maskRequest(recording, values),
    reply: mask(reply, { values: valuesForReply(kind, values), replace }),
    reads: reads && maskShown(reads, values),
  };
}

export function maskRequest({ heard, call }: RecordedRequest, values: PrivateValues): RecordedRequest {
  return {
    heard: heard?.map(([speaker, text]) => [speaker, maskShown(text, values)]),
    call: call && maskShown(call, values),
  };
}

/** For the parts of a recording that are never put back. */
export function maskShown<Value>(value: Value, values: PrivateValues, personalFields?: ReadonlySet<string>): Value {
  return mask(value, { values, personalFields, replace: (_, label) => hidden(label) });
}

/** For what `Masker` gave, whose pseudonyms are short digests of the values. */
export function withoutPseudonyms<Value extends Json>(value: Value): Value {
  const text = JSON.stringify(value);
  return text.includes('⟦') ? JSON.parse(text.replace(PSEUDONYM, (_, label) => hidden(label))) : value;
}

/** What one conversation has been told and has seen: all that a placeholder may be put back from. */
export class KnownValues {
  readonly #unread: unknown[] = [];
  readonly #texts = new Set<string>();
  /** By salt and length: the digests of the pieces of that length, in the first `read` texts. */
  readonly #pieces = new Map<string, { read: number; byDigest: Map<string, string> }>();

  /** Costs nothing until a placeholder is met. */
  add(value: unknown): void {
    this.#unread.push(value);
  }

  has(text: string): boolean {
    return this.#indexPieces(text.length, '').has(shortDigest(text));
  }

  /** A value that is not known here could not be put back, so it gets no digest to try guesses against. */
  choosePlaceholder(found: Leaf, label: string, salt: string): string {
    const placeholder = makePlaceholder(found, label, salt);
    if (this.lookUp(placeholder, salt) !== undefined) return placeholder;
    const foreign = typeof found === 'string' && nameOfForeignSecret(found);
    return foreign ? `⟦env ${foreign}⟧` : hidden(label);
  }

  lookUp(placeholder: string, salt: string): Leaf | undefined {
    if (placeholder.startsWith('⟦env ')) return secretNamed(placeholder.slice('⟦env '.length, -1));
    const [, digest, isNumber, length] = DIGESTED.exec(placeholder) ?? [];
    const text = digest && this.#indexPieces(Number(length), salt).get(digest);
    return text && isNumber ? Number(text) : text;
  }

  #indexPieces(length: number, salt: string): Map<string, string> {
    for (const value of this.#unread.splice(0)) this.#read(value);
    const pieces = memo(this.#pieces, `${salt} ${length}`, () => ({ read: 0, byDigest: new Map<string, string>() }));
    if (pieces.read === this.#texts.size) return pieces.byDigest;
    for (const text of [...this.#texts].slice(pieces.read)) {
      for (let start = 0; start + length <= text.length; start++) {
        if (!isBoundary(text, start) || !isBoundary(text, start + length)) continue;
        const piece = text.slice(start, start + length);
        // A simulated user often changes the case of what it repeats.
        for (const spelling of new Set([piece, piece.toLowerCase(), piece.toUpperCase()])) {
          pieces.byDigest.set(shortDigest(salt + spelling), spelling);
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

/** A reply with its values put back. The placeholders whose value is unknown stay in it, and are listed. */
export interface Restored {
  reply: Json;
  unknown: string[];
}

export function restore(reply: Json, lookUp: (placeholder: string) => Leaf | undefined): Restored {
  if (!JSON.stringify(reply).includes('⟦')) return { reply, unknown: [] };
  const placeholders = [...new Set(maskedValuesIn(reply))];
  const values = new Map<Leaf, Leaf | undefined>(placeholders.map((found) => [found, lookUp(found)]));
  const inText = (text: string): string => text.replace(PLACEHOLDER, (found) => String(values.get(found) ?? found));
  return {
    reply: mapLeaves(reply, (leaf) => (typeof leaf === 'string' ? (values.get(leaf) ?? inText(leaf)) : leaf), inText),
    unknown: placeholders.filter((placeholder) => values.get(placeholder) === undefined),
  };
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

export function maskedValuesIn(value: Json): string[] {
  if (typeof value === 'string') return value.match(PLACEHOLDER) ?? [];
  if (typeof value !== 'object' || value === null) return [];
  return (Array.isArray(value) ? value : Object.entries(value)).flatMap(maskedValuesIn);
}

function shortDigest(text: string): string {
  return digestText(text).slice(0, 10);
}
