import { jsonIn } from '../util/exact-json.ts';
import type { Leaf } from '../util/json.ts';
import { isObject } from '../util/json.ts';
import { memo } from '../util/memo.ts';
import { credentialKind, isCredential, looksSecret } from './credential-fields.ts';
import type { LabelledSpan } from './secrets.ts';
import { SECRET } from './secrets.ts';

export const PASSWORD = 'password';

/** Shorter values, such as "1" or "NO", are masked only where they fill a declared field. */
const MIN_LENGTH_IN_TEXT = 3;
const MIN_LENGTH_BEFORE_ELLIPSIS = 6;
const CREDENTIAL_GROUP = /^(?:credentials?|secrets?|cookies?|tokens?)$/i;
const WORD_CHARACTER = /[A-Za-z\d]/;

const bySpelling = new WeakMap<ReadonlySet<string>, Map<string, string>>();

/** A credential, or the value of a personal field. */
export interface PrivateValue {
  text: string;
  /** `SECRET`, `PASSWORD`, or the personal field's name. */
  label: string;
}

/** The label of a value that `fields` lead to, or undefined if it is not private. */
export function labelAt(
  fields: readonly string[],
  leaf: Leaf,
  personalFields: ReadonlySet<string>,
): string | undefined {
  const field = fields.at(-1) ?? '';
  if (credentialKind(field) === 'password') return PASSWORD;
  if (typeof leaf === 'string' && (isCredential(field, leaf) || isCredentialPart(fields, leaf))) return SECRET;
  if (personalFields.size === 0) return undefined;
  const declared = memo(bySpelling, personalFields, () => new Map([...personalFields].map((one) => [bare(one), one])));
  return fields.map((name) => declared.get(bare(name))).findLast(Boolean);
}

/** Such as `cookies[0].value` or `tokens.refresh`. */
function isCredentialPart(fields: readonly string[], text: string): boolean {
  if (!/^(?:value|key|access|refresh)$/.test(fields.at(-1) ?? '') || !looksSecret(text)) return false;
  return fields.some((outer) => credentialKind(outer) === 'certain' || CREDENTIAL_GROUP.test(outer));
}

/** The same in snake, kebab and camel case. */
function bare(field: string): string {
  return field.replace(/[-_ ]/g, '').toLowerCase();
}

/** A header as a pair or as a name and a value. The digit tells a key from the next item in a list of field names. */
function namedCredential(name: unknown, value: unknown): PrivateValue[] {
  const isNamed = typeof name === 'string' && typeof value === 'string' && isCredential(name, value);
  return isNamed && looksSecret(value) && /^[^⟦]*\d/.test(value) ? [{ text: value, label: SECRET }] : [];
}

/** Also reads the fields of JSON text, in which many tools answer. */
export function privateValuesIn(value: unknown, personalFields: ReadonlySet<string>): PrivateValue[] {
  const found: PrivateValue[] = [];
  const fields: string[] = [];
  function visit(item: unknown): void {
    if (typeof item === 'string' || typeof item === 'number') {
      const label = labelAt(fields, item, personalFields);
      const text = String(item);
      if (label && text !== '' && !/^(?:⟦.*⟧|\[secret\])$/.test(text)) found.push({ text, label });
      if (/^\s*["\\]*(?:\[\s*)?[[{]\s*\\*"/.test(text)) visit(jsonIn(text));
    } else if (Array.isArray(item)) {
      if (item.length === 2) found.push(...namedCredential(item[0], item[1]));
      item.forEach(visit);
    } else if (isObject(item)) {
      if ('value' in item) found.push(...namedCredential(item.name ?? item.key, item.value));
      for (const field in item) {
        fields.push(field);
        visit(item[field]);
        fields.pop();
      }
    }
  }
  visit(value);
  return found;
}

/** The text itself, its escaped forms in JSON and in a URL, and the text without a header's scheme. */
export function listSpellings(text: string): string[] {
  const bare = text.replace(/^(?:Bearer|Basic|Token) /i, '');
  return [...new Set([text, JSON.stringify(text).slice(1, -1), encodeURIComponent(text.toWellFormed()), bare])];
}

/** Whether a match that begins or ends at `index` leaves the words around it whole. */
export function isBoundary(text: string, index: number): boolean {
  return !WORD_CHARACTER.test(text.charAt(index - 1)) || !WORD_CHARACTER.test(text.charAt(index));
}

/** Finds any number of values in a text, in any letter case, in one pass over it. */
export class PrivateValues {
  readonly #labels = new Map<string, string>();
  /** By their first letters: the values' lengths, longest first. */
  readonly #lengths = new Map<string, number[]>();
  readonly #shared: PrivateValues | undefined;

  /** `shared` is the whole run's. It gets only the values that could not be an ordinary word in another scenario. */
  constructor(shared?: PrivateValues) {
    this.#shared = shared;
  }

  get size(): number {
    return this.#labels.size + (this.#shared?.size ?? 0);
  }

  /** True if the value is new. */
  add({ text, label }: PrivateValue): boolean {
    if (text.length < MIN_LENGTH_IN_TEXT || this.#labels.has(fold(text))) return false;
    for (const spelling of listSpellings(text).map(fold)) {
      const start = spelling.slice(0, MIN_LENGTH_IN_TEXT);
      const lengths = memo(this.#lengths, start, () => []);
      if (!lengths.includes(spelling.length)) lengths.push(spelling.length);
      lengths.sort((a, b) => b - a);
      this.#labels.set(spelling, label);
    }
    if (looksSecret(text)) this.#shared?.add({ text, label });
    return true;
  }

  /** The spans may overlap. Without `sharedWords`, another scenario's names, places and dates are skipped. */
  find(text: string, { sharedWords = true } = {}): LabelledSpan[] {
    const spans = (this.#shared?.find(text) ?? []).filter(
      ({ start, end, label }) =>
        sharedWords || label === SECRET || label === PASSWORD || isIdentifier(text.slice(start, end)),
    );
    if (this.#labels.size === 0) return spans;
    const folded = fold(text);
    for (let start = 0; start + MIN_LENGTH_IN_TEXT <= text.length; start++) {
      for (const length of this.#lengths.get(folded.slice(start, start + MIN_LENGTH_IN_TEXT)) ?? []) {
        const end = start + length;
        const found = folded.slice(start, end);
        const label = found.length === length ? this.#labels.get(found) : undefined;
        if (label && (looksSecret(found) || (isBoundary(text, start) && isBoundary(text, end)))) {
          spans.push({ start, end, label });
          break;
        }
      }
    }
    return spans;
  }

  /** Finds the beginnings of values where a message has shortened them. */
  findShortened(text: string): LabelledSpan[] {
    if (!text.includes('…')) return [];
    return [...text.matchAll(/…/g)].flatMap(({ index: end }) => {
      const before = fold(text.slice(0, end));
      return [...this.#labels].flatMap(([value, label]) => {
        const head = value.slice(0, MIN_LENGTH_BEFORE_ELLIPSIS);
        let start = before.indexOf(head, end - value.length + 1);
        while (start >= 0 && !value.startsWith(before.slice(start))) start = before.indexOf(head, start + 1);
        return start < 0 ? [] : { start, end, label };
      });
    });
  }
}

function isIdentifier(value: string): boolean {
  return /[\d@]/.test(value) && !/^\d{4}-\d\d-\d\d$/.test(value);
}

/** Lower case of the same length, so that positions carry over. */
function fold(text: string): string {
  return text.replaceAll('İ', 'i').toLowerCase();
}
