import { isObject, type Json, type JsonObject } from '../base/json.ts';
import { assign } from './assign.ts';
import { compareScalars, isSameScalar, isScalar } from './scalar.ts';
import { regexOf } from './text/pattern.ts';

type Operator = (operand: Json, found: unknown) => boolean;

export const OPERATORS: Record<string, Operator> = {
  at_most: (bound, found) => compareScalars(found, bound) <= 0,
  at_least: (bound, found) => compareScalars(found, bound) >= 0,
  one_of: (choices, found) => [choices].flat().some((choice) => matches(choice, found)),
  matches: (pattern, found) => isScalar(found) && regexOf(String(pattern)).test(String(found)),
  includes: (wanted, found) => {
    const items = isObject(found) ? Object.values(found) : found;
    return Array.isArray(items) && hasEach([wanted].flat(), items);
  },
  not: (unwanted, found) => !matches(unwanted, found),
};

export interface Difference {
  /** Dotted. */
  path: string;
  wanted: Json;
  found: unknown;
}

export function isCondition(wanted: Json): wanted is JsonObject {
  const keys = isObject(wanted) ? Object.keys(wanted) : [];
  return keys.length > 0 && keys.every((key) => Object.hasOwn(OPERATORS, key));
}

export function matches(wanted: Json, found: unknown): boolean {
  if (wanted === null) return found === null || found === undefined;
  if (isScalar(wanted)) return isScalar(found) && isSameScalar(wanted, found);
  if (Array.isArray(wanted)) return Array.isArray(found) && found.length === wanted.length && hasEach(wanted, found);
  if (appliesAsCondition(wanted, found)) {
    return Object.entries(wanted).every(([name, operand]) => OPERATORS[name]?.(operand, found));
  }
  return isObject(found) && hasFields(wanted, found);
}

export function hasFields(wanted: JsonObject, found: Record<string, unknown>): boolean {
  return Object.entries(wanted).every(([key, value]) => matches(value, own(found, key)));
}

/** The innermost fields that keep `found` from matching. */
export function differences(wanted: JsonObject, found: Record<string, unknown>, prefix = ''): Difference[] {
  return Object.entries(wanted).flatMap(([key, value]) => {
    const inner = own(found, key);
    if (matches(value, inner)) return [];
    if (isObject(value) && isObject(inner) && !appliesAsCondition(value, inner)) {
      return differences(value, inner, `${prefix}${key}.`);
    }
    return [{ path: prefix + key, wanted: value, found: inner }];
  });
}

/** Data may have a field that is named like an operator. */
function appliesAsCondition(wanted: JsonObject, found: unknown): boolean {
  return isCondition(wanted) && !(isObject(found) && Object.keys(wanted).every((key) => Object.hasOwn(found, key)));
}

function hasEach(wanted: readonly Json[], items: readonly unknown[]): boolean {
  const fitting = wanted.map((want) => items.flatMap((item, index) => (matches(want, item) ? [index] : [])));
  return assign(fitting).size === wanted.length;
}

export function own<Value>(object: Record<string, Value>, key: string): Value | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}
