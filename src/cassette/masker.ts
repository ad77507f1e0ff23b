import { digestText } from '../base/digest.ts';
import { isObject, type Json } from '../base/json.ts';
import { CREDENTIAL_FIELD, escapeRegExp, REMOVED, withoutSecrets } from '../base/secrets.ts';

export interface MaskSettings {
  /** Global patterns for values that differ from run to run, such as booking references. */
  volatile: readonly RegExp[];
  /** Field names, lower-cased. */
  volatileFields: ReadonlySet<string>;
  personalFields: ReadonlySet<string>;
}

type Leaf = string | number;

const PLACEHOLDER = /⟦[^⟦⟧]+⟧/g;
const PLACEHOLDER_OR_BETWEEN = /⟦[^⟦⟧]+⟧|[^⟦]+/g;
const SECRET = '⟦secret⟧';
/** Any other key may be a value, as in a table of orders by reference or by address. */
const FIELD_NAME = /^[a-z_]*$/i;
/** Shorter values, such as "1" or "NO", are masked only where they fill a whole field. */
const SHORTEST_IN_TEXT = 3;

/** Swaps one conversation's volatile and personal values for placeholders, and back. */
export class Masker {
  readonly #settings: MaskSettings;
  readonly #placeholders = new Map<string, string>();
  readonly #values = new Map<string, Leaf>();
  #volatileCount = 0;
  #anyKnown: RegExp | undefined;

  constructor(settings: MaskSettings) {
    this.#settings = settings;
  }

  /** Personal values are named by digest, so that two people can never share a recording. */
  learnPersonal(value: Json): void {
    mapLeaves(value, (leaf, fields) => {
      const personal = this.#personalField(fields);
      if (personal !== 'password' && fields.some(isCredential)) this.#remember(leaf, () => SECRET);
      else if (personal) this.#remember(leaf, () => `⟦${personal} ${digestText(String(leaf)).slice(0, 6)}⟧`);
      return leaf;
    });
  }

  /** Volatile values are numbered in order of appearance, which is all that two runs have in common. */
  learn(value: Json): void {
    if (typeof value === 'object') this.learnPersonal(value);
    const { volatile, volatileFields } = this.#settings;
    if (volatile.length === 0 && volatileFields.size === 0) return;
    const next = (): string => `⟦volatile ${++this.#volatileCount}⟧`;
    mapLeaves(value, (leaf, fields) => {
      if (fields.some((field) => volatileFields.has(field))) this.#remember(leaf, next);
      for (const pattern of volatile) for (const [found] of String(leaf).matchAll(pattern)) this.#remember(found, next);
      return leaf;
    });
  }

  maskText(text: string): string {
    if (this.#placeholders.size === 0) return withoutSecrets(text);
    this.#anyKnown ??= wholeValues([...this.#placeholders.keys()]);
    const hide = (found: string): string => this.#placeholders.get(found) ?? found;
    let masked = text.replace(this.#anyKnown, hide);
    // A pattern says for itself where a value starts and ends, which may be inside a word.
    for (const pattern of this.#settings.volatile) {
      masked = masked.replace(PLACEHOLDER_OR_BETWEEN, (part) =>
        part.startsWith('⟦') ? part : part.replace(pattern, hide),
      );
    }
    return withoutSecrets(masked);
  }

  /** For text that a run keeps, where volatile and personal values stay. */
  withoutCredentials(text: string): string {
    const credentials = [...this.#placeholders].flatMap(([value, placeholder]) =>
      placeholder === SECRET ? value : [],
    );
    return text.replace(wholeValues(credentials), REMOVED);
  }

  mask(value: Json): Json {
    const hide = (leaf: Leaf, fields: string[]): Leaf => {
      const isDeclared = fields.some(
        (field) => isCredential(field) || this.#settings.volatileFields.has(field) || this.#personalField([field]),
      );
      const placeholder = isDeclared ? this.#placeholders.get(String(leaf)) : undefined;
      return placeholder ?? (typeof leaf === 'string' ? this.maskText(leaf) : leaf);
    };
    return mapLeaves(value, hide, (key) => (FIELD_NAME.test(key) ? key : this.maskText(key)));
  }

  /** A placeholder whose value this conversation has not met stays as it is, and serves as a pseudonym. */
  unmask(value: Json): Json {
    if (this.#values.size === 0) return value;
    const restore = (text: string): string =>
      text.replace(PLACEHOLDER, (found) => String(this.#values.get(found) ?? found));
    return mapLeaves(
      value,
      (leaf) => (typeof leaf === 'string' ? (this.#values.get(leaf) ?? restore(leaf)) : leaf),
      restore,
    );
  }

  #personalField(fields: readonly string[]): string | undefined {
    return fields.findLast((field) => this.#settings.personalFields.has(field));
  }

  #remember(value: Leaf, name: () => string): void {
    const text = String(value);
    if (text === '' || text.startsWith('⟦') || this.#placeholders.has(text)) return;
    const placeholder = name();
    this.#placeholders.set(text, placeholder);
    if (placeholder !== SECRET) this.#values.set(placeholder, value);
    this.#anyKnown = undefined;
  }
}

function isCredential(field: string): boolean {
  return field === 'password' || CREDENTIAL_FIELD.test(field);
}

function wholeValues(values: string[]): RegExp {
  const longestFirst = values.filter((text) => text.length >= SHORTEST_IN_TEXT).sort((a, b) => b.length - a.length);
  return new RegExp(`(?<![A-Za-z\\d])(?:${longestFirst.map(escapeRegExp).join('|') || '(?!)'})(?![A-Za-z\\d])`, 'g');
}

/** `fields` names the objects' keys on the way to a leaf, lower-cased. */
function mapLeaves(
  value: Json,
  change: (leaf: Leaf, fields: string[]) => Leaf,
  rename = (key: string): string => key,
  fields: string[] = [],
): Json {
  if (typeof value === 'string' || typeof value === 'number') return change(value, fields);
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, change, rename, fields));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      rename(key),
      mapLeaves(item, change, rename, [...fields, key.toLowerCase()]),
    ]),
  );
}
