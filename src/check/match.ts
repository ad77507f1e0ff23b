import { decoded } from '../util/exact-json.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { assign } from './assign.ts';
import { nameWords } from './names.ts';
import { compareScalars, isSameScalar, isScalar, type Scalar } from './scalar.ts';
import { isRespelling, mentions, parseAmount } from './text/mention.ts';
import { matchesRegex } from './text/pattern.ts';

/**
 * How to read a near match, such as a list in another order or a figure in another spelling. What matches `strict`
 * surely matches, and what does not match `lenient` surely does not. `broad` is for what must not be there: it also
 * finds a value inside a longer text or a list.
 */
export type Strictness = 'strict' | 'lenient' | 'broad';

type Operator = (operand: Json, found: unknown, strictness: Strictness) => boolean;

export const OPERATORS: Record<string, Operator> = {
  at_most: (bound, found) => compareScalars(plainAmount(found), bound) <= 0,
  at_least: (bound, found) => compareScalars(plainAmount(found), bound) >= 0,
  one_of: (choices, found, strictness) => [choices].flat().some((choice) => matches(choice, found, strictness)),
  matches: (pattern, found) => isScalar(found) && matchesRegex(String(pattern), String(found)),
  includes: (wanted, found, strictness) => {
    const container = decoded(found);
    const items = isObject(container) ? Object.values(container) : container;
    return Array.isArray(items) && hasEach([wanted].flat(), items, (want, item) => matches(want, item, strictness));
  },
  in_order: (wanted, found, strictness) => {
    const [wants, items] = [[wanted].flat(), decoded(found)];
    return isListOf(wants.length, items) && wants.every((want, index) => matches(want, items[index], strictness));
  },
  any_order: (wanted, found, strictness) => {
    const [wants, items] = [[wanted].flat(), decoded(found)];
    return isListOf(wants.length, items) && hasEach(wants, items, (want, item) => matches(want, item, strictness));
  },
  not: (unwanted, found, strictness) => !matches(unwanted, found, strictness === 'strict' ? 'broad' : 'strict'),
};

const SIDES = ['old', 'new', 'from', 'to', 'source', 'target', 'current', 'replacement'];

export interface FieldDifference {
  /** Dotted. */
  path: string;
  wanted: Json;
  found: unknown;
}

/** A wanted list of several items, beside a found list of the same length. */
interface Column {
  key: string;
  wants: Json[];
  items: unknown[];
  isAnyOrder: boolean;
}

export function isCondition(wanted: Json): wanted is JsonObject {
  const keys = isObject(wanted) ? Object.keys(wanted) : [];
  return keys.length > 0 && keys.every((key) => Object.hasOwn(OPERATORS, key));
}

export function matches(wanted: Json, found: unknown, strictness: Strictness = 'strict'): boolean {
  if (wanted === null) return found === null || found === undefined;
  if (isScalar(wanted)) {
    if ((isScalar(found) && isSameScalar(wanted, found)) || isSameJson(wanted, found, strictness)) return true;
    return strictness !== 'strict' && mayMatch(wanted, found, strictness);
  }
  if (strictness !== 'strict' && isListOf(1, wanted) && isScalar(found))
    return matches(wanted[0] as Json, found, strictness);
  if (Array.isArray(wanted)) {
    return matches({ [strictness === 'strict' ? 'in_order' : 'any_order']: wanted }, found, strictness);
  }
  if (appliesAsCondition(wanted, found)) {
    return Object.entries(wanted).every(([name, operand]) => OPERATORS[name]?.(operand, found, strictness));
  }
  const fields = decoded(found);
  return isObject(fields) && hasFields(wanted, fields, strictness);
}

export function hasFields(
  wanted: JsonObject,
  found: Record<string, unknown>,
  strictness: Strictness = 'strict',
): boolean {
  return unmatchedKeys(wanted, found, strictness).length === 0;
}

/** The innermost fields that keep `found` from matching. */
export function differences(wanted: JsonObject, found: Record<string, unknown>, prefix = ''): FieldDifference[] {
  return unmatchedKeys(wanted, found, 'strict').flatMap((key) => {
    const [value = null, inner] = [wanted[key], own(found, key)];
    if (isObject(value) && isObject(inner) && !appliesAsCondition(value, inner)) {
      return differences(value, inner, `${prefix}${key}.`);
    }
    return [{ path: prefix + key, wanted: value, found: inner }];
  });
}

function unmatchedKeys(wanted: JsonObject, found: Record<string, unknown>, strictness: Strictness): string[] {
  const columns = Object.entries(wanted).flatMap(([key, value]) => columnOf(key, value, own(found, key)) ?? []);
  return Object.keys(wanted).filter((key) => {
    const column = columns.find((one) => one.key === key);
    const asPaired = column && matchesAsPaired(column, columns, strictness);
    const fits = (value: unknown): boolean => matches(wanted[key] ?? null, value, strictness);
    if (asPaired !== undefined || Object.hasOwn(found, key)) return !(asPaired ?? fits(own(found, key)));
    // A field that is missing may lie one level down, as in { booking: { to } }. Whether it is the same one is not sure.
    const places = [
      undefined,
      ...Object.values(found).flatMap((inner) => (isObject(inner) && Object.hasOwn(inner, key) ? [inner[key]] : [])),
    ];
    return !(strictness === 'strict' ? places.every(fits) : places.some(fits));
  });
}

function columnOf(key: string, wanted: Json, found: unknown): Column | undefined {
  const wants = isObject(wanted) && Object.keys(wanted).length === 1 ? wanted.any_order : wanted;
  if (!Array.isArray(wants) || wants.length < 2) return undefined;
  const items = decoded(found);
  return isListOf(wants.length, items) ? { key, wants, items, isAnyOrder: wants !== wanted } : undefined;
}

/**
 * Lists of one length whose names share a word may pair up by position, and match in any order that keeps their pairs.
 * Crossed pairs are certainly wrong only in lists such as `old_ids` and `new_ids`. Undefined: match the list by itself.
 */
function matchesAsPaired(column: Column, columns: readonly Column[], strictness: Strictness): boolean | undefined {
  const words = nameWords(column.key).filter((word) => word !== 'id');
  const related = columns.filter(
    ({ key, wants, isAnyOrder }) =>
      wants.length === column.wants.length &&
      isAnyOrder === column.isAnyOrder &&
      nameWords(key).some((word) => words.includes(word)),
  );
  if (related.length < 2) return undefined;
  const rows = [...column.wants.keys()];
  const fits = (want: number, item: number): boolean =>
    related.every(({ wants, items }) => matches(wants[want] ?? null, items[item], strictness));
  if (hasEach(rows, rows, fits)) return true;
  const stems = new Set(
    related.map(({ key }) =>
      nameWords(key)
        .filter((word) => !SIDES.includes(word))
        .join(),
    ),
  );
  return strictness === 'strict' || stems.size === 1 ? false : undefined;
}

function mayMatch(wanted: Scalar, found: unknown, strictness: Strictness): boolean {
  if (Array.isArray(found)) {
    return (strictness === 'broad' || found.length === 1) && found.some((item) => matches(wanted, item, strictness));
  }
  if (!isScalar(found)) return false;
  return (
    isRespelling(wanted, found) ||
    (strictness === 'broad' && typeof wanted === 'string' && mentions(String(found), wanted))
  );
}

/** "€250" as 250. Anything else stays as it is. */
function plainAmount(found: unknown): unknown {
  const amount = typeof found === 'string' ? parseAmount(found) : Number.NaN;
  return Number.isNaN(amount) ? found : amount;
}

/** JSON text stands for its value, however it is spaced or its keys are ordered. */
function isSameJson(wanted: Json, found: unknown, strictness: Strictness): boolean {
  const value = decoded(wanted);
  if (isScalar(value)) return false;
  const other = decoded(found);
  return !isScalar(other) && matches(value, other, strictness) && matches(other, value, strictness);
}

/** Data may have a field that is named like an operator. */
function appliesAsCondition(wanted: JsonObject, found: unknown): boolean {
  return isCondition(wanted) && !(isObject(found) && Object.keys(wanted).every((key) => Object.hasOwn(found, key)));
}

function isListOf(length: number, value: unknown): value is unknown[] {
  return Array.isArray(value) && value.length === length;
}

function hasEach<Want, Item>(
  wants: readonly Want[],
  items: readonly Item[],
  fits: (want: Want, item: Item) => boolean,
): boolean {
  const fitting = wants.map((want) => items.flatMap((item, index) => (fits(want, item) ? [index] : [])));
  return assign(fitting).size === wants.length;
}

export function own<Value>(object: Record<string, Value>, key: string): Value | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}
