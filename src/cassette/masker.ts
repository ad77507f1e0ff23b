import { FORMER_CREDENTIAL_FIELD } from '../redact/former-masking.ts';
import { REMOVED, withoutSecrets } from '../redact/secrets.ts';
import { digestText } from '../util/digest.ts';
import type { Json, Leaf } from '../util/json.ts';
import { mapLeaves } from '../util/json.ts';
import { escapeRegExp } from '../util/text.ts';
import { runRegex, SlowRegexError } from '../watchdog/regex.ts';

export interface MaskSettings {
  /** Global patterns for values that differ from run to run, such as booking references. */
  volatile: readonly RegExp[];
  /** Field names, lower-cased. */
  volatileFields: ReadonlySet<string>;
  personalFields: ReadonlySet<string>;
}

// Stored keys depend on these patterns, so they do not follow those of redact/masking.ts, which decide what stays out of files.
const PLACEHOLDER = /⟦[^⟦⟧]+⟧/g;
const PLACEHOLDER_OR_BETWEEN = /⟦[^⟦⟧]+⟧|[^⟦]+/g;
const VOLATILE = /^⟦volatile \d+⟧$/;
const SECRET = '⟦secret⟧';
/** Any other key may be a value, as in a table of orders by reference or by address. */
const FIELD_NAME = /^[a-z_]*$/i;
/** Shorter values, such as "1" or "NO", are masked only where they fill a whole field. */
const MIN_LENGTH_IN_TEXT = 3;

/** Gives one conversation's values the form in which two runs are compared, as in cassettes' keys. */
export class Masker {
  /** Set once a volatile pattern has taken too long. The patterns are not run again, so keys are then unreliable. */
  fault: SlowRegexError | undefined;
  readonly #settings: MaskSettings;
  readonly #removeSecrets: (text: string) => string;
  readonly #placeholders = new Map<string, string>();
  /** The values that may differ in the next run, with their numbered placeholders. */
  readonly #varying = new Map<string, string>();
  readonly #values = new Map<string, Leaf>();
  readonly #counts = { volatile: 0, issued: 0 };
  #anyKnown: RegExp | undefined;

  constructor(settings: MaskSettings, removeSecrets = withoutSecrets) {
    this.#settings = settings;
    this.#removeSecrets = removeSecrets;
  }

  /** Personal values are named by digest, so that two people can never share a recording. */
  learnPersonal(value: Json): void {
    mapLeaves(value, (leaf, fields) => {
      const personal = this.#personalField(fields);
      if (personal !== 'password' && fields.some(isCredential)) this.#remember(leaf, () => SECRET);
      else if (personal) this.#remember(leaf, () => `⟦${personal} ${digestText(String(leaf)).slice(0, 6)}⟧`);
    });
  }

  /** Volatile values are numbered in order of appearance, which is all that two runs have in common. */
  learn(value: Json): void {
    if (typeof value === 'object') this.learnPersonal(value);
    const { volatile, volatileFields } = this.#settings;
    if (volatile.length === 0 && volatileFields.size === 0) return;
    const vary = (found: Leaf): void => {
      // A credential that is declared volatile has its placeholder for keys already.
      if (this.#placeholders.get(String(found)) === SECRET) this.learnIssued(String(found));
      else this.#remember(found, () => this.#numbered(found, 'volatile'));
    };
    mapLeaves(value, (leaf, fields) => {
      if (this.#isVolatile(fields)) vary(leaf);
      const text = String(leaf);
      for (const pattern of volatile) this.#run(pattern, text, () => text.match(pattern))?.forEach(vary);
    });
  }

  /**
   * A credential that the conversation was handed, which may be new in every run. With `inKeys` it is masked in keys
   * whatever its field is called.
   */
  learnIssued(value: string, { inKeys = false } = {}): void {
    if (this.#varying.has(value)) return;
    if (this.#placeholders.get(value) === SECRET) this.#numbered(value, 'issued');
    else if (inKeys) this.#remember(value, () => this.#numbered(value, 'issued'));
  }

  /** For text that a run keeps, where volatile and personal values stay. */
  withoutCredentials(text: string): string {
    const credentials = [...this.#placeholders.keys()].filter((value) => this.#placeholders.get(value) === SECRET);
    return text.replace(wholeValues(credentials), REMOVED);
  }

  maskText(text: string): string {
    return this.#removeSecrets(this.#replace(text, this.#placeholders));
  }

  mask(value: Json): Json {
    return this.#mask(value, this.#placeholders, (text) => this.maskText(text));
  }

  /** Masks only the values that may differ in the next run, so that nothing else is lost. */
  maskVarying(value: Json): Json {
    if (this.#varying.size === 0) return value;
    return this.#mask(value, this.#varying, (text) => this.#replace(text, this.#varying));
  }

  knows(value: string): boolean {
    return this.#placeholders.has(value);
  }

  lookUp(placeholder: string): Leaf | undefined {
    return this.#values.get(placeholder);
  }

  /**
   * Fills another conversation's masked text with this one's values. Undefined if the text has no volatile value, or
   * has a placeholder that this conversation has not met.
   */
  fillVolatile(masked: string): string | undefined {
    const placeholders = masked.match(PLACEHOLDER) ?? ([] as string[]);
    if (!placeholders.some((found) => VOLATILE.test(found))) return undefined;
    if (!placeholders.every((found) => this.#values.has(found))) return undefined;
    return masked.replace(PLACEHOLDER, (found) => String(this.#values.get(found)));
  }

  #mask(value: Json, placeholders: ReadonlyMap<string, string>, maskText: (text: string) => string): Json {
    const hide = (leaf: Leaf, fields: readonly string[]): Leaf => {
      const isDeclared = fields.some(isCredential) || this.#isVolatile(fields) || this.#personalField(fields);
      const placeholder = isDeclared ? placeholders.get(String(leaf)) : undefined;
      return placeholder ?? (typeof leaf === 'string' ? maskText(leaf) : leaf);
    };
    return mapLeaves(value, hide, (key) => (FIELD_NAME.test(key) ? key : maskText(key)));
  }

  #replace(text: string, placeholders: ReadonlyMap<string, string>): string {
    if (placeholders.size === 0) return text;
    this.#anyKnown ??= wholeValues([...this.#placeholders.keys()]);
    const hide = (found: string): string => placeholders.get(found) ?? found;
    let masked = text.replace(this.#anyKnown, hide);
    // A pattern says for itself where a value starts and ends, which may be inside a word.
    for (const pattern of this.#settings.volatile) {
      masked = masked.replace(PLACEHOLDER_OR_BETWEEN, (part) =>
        part.startsWith('⟦') ? part : (this.#run(pattern, part, () => part.replace(pattern, hide)) ?? part),
      );
    }
    return masked;
  }

  #run<T>(pattern: RegExp, text: string, search: () => T): T | undefined {
    try {
      return this.fault ? undefined : runRegex(pattern, text, search);
    } catch (error) {
      if (!(error instanceof SlowRegexError)) throw error;
      this.fault = error;
      return undefined;
    }
  }

  #personalField(fields: readonly string[]): string | undefined {
    return fields.findLast((field) => this.#settings.personalFields.has(field.toLowerCase()))?.toLowerCase();
  }

  #isVolatile(fields: readonly string[]): boolean {
    return fields.some((field) => this.#settings.volatileFields.has(field.toLowerCase()));
  }

  #numbered(value: Leaf, kind: 'volatile' | 'issued'): string {
    const placeholder = `⟦${kind} ${++this.#counts[kind]}⟧`;
    this.#varying.set(String(value), placeholder);
    this.#values.set(placeholder, value);
    return placeholder;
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
  return field.toLowerCase() === 'password' || FORMER_CREDENTIAL_FIELD.test(field);
}

function wholeValues(values: string[]): RegExp {
  const longestFirst = values.filter((text) => text.length >= MIN_LENGTH_IN_TEXT).sort((a, b) => b.length - a.length);
  return new RegExp(`(?<![A-Za-z\\d])(?:${longestFirst.map(escapeRegExp).join('|') || '(?!)'})(?![A-Za-z\\d])`, 'g');
}
