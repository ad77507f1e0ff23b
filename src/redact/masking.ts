import { digestText } from '../util/digest.ts';
import type { Leaf } from '../util/json.ts';
import { mapLeaves } from '../util/json.ts';
import { labelAt, PASSWORD, type PrivateValues } from './private-values.ts';
import type { LabelledSpan, SecretScope } from './secrets.ts';
import { findSecrets, REMOVED, replaceSpans, SECRET } from './secrets.ts';

/** Every placeholder that a cassette may hold. Other text between these brackets is data. */
export const PLACEHOLDER =
  /⟦(?:env [^⟦⟧]+|(?:volatile|issued) \d+|secret|[^⟦⟧]+ (?:hidden|[0-9a-f]{6}(?:[0-9a-f]{4} #?\d+)?))⟧/g;
/** Any other key may be a value, as in a table of orders by address. */
const FIELD_NAME = /^[a-z_][a-zA-Z_]*$/;
/** Outside a declared field, a shorter number is more likely a count or a price. */
const MIN_DIGITS = 5;

export interface Masking {
  values?: Pick<PrivateValues, 'find' | 'findShortened'>;
  /** Any value in these fields, or in a credential's, is masked whole. */
  personalFields?: ReadonlySet<string>;
  /** Also mask what is left of a value before "…". */
  shortened?: boolean;
  scope?: SecretScope;
  /** Gives what replaces a private value, or the value itself to keep it. */
  replace(found: Leaf, label: string): Leaf;
}

export function isCredentialLabel(label: string): boolean {
  return label === SECRET || label === PASSWORD;
}

/** For what people read. A pseudonym tells two people apart, and reveals nothing of a credential. */
export function pseudonym(found: Leaf, label: string): string {
  return isCredentialLabel(label) ? REMOVED : `⟦${label} ${digestText(String(found)).slice(0, 6)}⟧`;
}

/** A copy of a JSON value with its secrets and private values replaced, in texts, numbers and keys. */
export function mask<Value>(value: Value, masking: Masking): Value {
  if (typeof value === 'string') return maskLeaf(value, masking, []) as Value;
  const secretsOnly = { replace: masking.replace, scope: masking.scope };
  const maskKey = (key: string): string => maskText(key, FIELD_NAME.test(key) ? secretsOnly : masking);
  return mapLeaves(value, (leaf, fields) => maskLeaf(leaf, masking, fields), maskKey);
}

function maskLeaf(leaf: Leaf, masking: Masking, fields: readonly string[]): Leaf {
  const text = String(leaf);
  const label = masking.personalFields && labelAt(fields, leaf, masking.personalFields);
  if (label && text !== '' && text !== REMOVED && text.search(PLACEHOLDER) < 0) {
    const replaced = masking.replace(leaf, label);
    if (replaced !== leaf) return replaced;
  }
  if (typeof leaf === 'string') return maskText(leaf, masking);
  const spans = text.length < MIN_DIGITS ? [] : (masking.values?.find(text) ?? []);
  const whole = spans.find(({ start, end }) => end - start === text.length);
  return whole ? masking.replace(leaf, whole.label) : leaf;
}

function maskText(text: string, { values, shortened, scope, replace }: Masking): string {
  const found = [
    ...findSecrets(text, scope),
    ...(values?.find(text) ?? []),
    ...((shortened && values?.findShortened(text)) || []),
  ];
  if (found.length === 0) return text;
  // What is masked already must not be masked again, as it would be if a value were "email".
  const taken = new Uint8Array(text.length);
  for (const { index, 0: whole } of text.matchAll(PLACEHOLDER)) taken.fill(1, index, index + whole.length);
  for (const { index } of text.matchAll(/\[secret\]/g)) taken.fill(1, index, index + REMOVED.length);
  const free = found.filter((span) => !taken[span.start] && !taken[span.end - 1]);
  return replaceSpans(text, mergeOverlapping(free), ({ start, end, label }) => replace(text.slice(start, end), label));
}

/** Spans that overlap become one, or replacing the first would leave part of the second. */
function mergeOverlapping(spans: LabelledSpan[]): LabelledSpan[] {
  const all: LabelledSpan[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = all.at(-1);
    if (last && span.start < last.end) {
      last.end = Math.max(last.end, span.end);
      if (isCredentialLabel(span.label)) last.label = span.label;
    } else all.push(span);
  }
  return all;
}
