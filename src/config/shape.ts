import type { GenericSchema } from 'valibot';
import { truncate } from '../redact/cut.ts';
import { isObject } from '../util/json.ts';
import { nearest } from '../util/suggest.ts';
import { foldName } from './place.ts';

/** The parts of valibot's schemas that say what they hold. A pipe has those of its first schema. */
export interface SchemaShape extends GenericSchema {
  readonly wrapped?: SchemaShape;
  readonly entries?: Readonly<Record<string, SchemaShape>>;
  readonly rest?: SchemaShape;
  readonly item?: SchemaShape;
  readonly items?: readonly SchemaShape[];
  readonly value?: SchemaShape;
  readonly options?: readonly unknown[];
  readonly literal?: unknown;
  readonly key?: unknown;
  readonly getter?: (input: unknown) => SchemaShape;
}

const OPTIONAL = new Set(['optional', 'exact_optional', 'nullish']);
const OBJECTS = new Set(['object', 'strict_object', 'loose_object', 'object_with_rest', 'record', 'variant']);

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'keys with values',
  null: 'nothing',
};

export function isOptional(shape: SchemaShape): boolean {
  return OPTIONAL.has(shape.type);
}

export function isNullable(shape: SchemaShape): boolean {
  if (shape.type === 'nullable' || shape.type === 'nullish' || shape.type === 'null') return true;
  if (shape.type === 'union') return flattenOptions(shape).some(isNullable);
  return shape.wrapped !== undefined && isNullable(shape.wrapped);
}

/** The schema inside any `optional`, `nullable` and `lazy`. */
export function unwrap(shape: SchemaShape, value: unknown): SchemaShape {
  const inner = shape.wrapped ?? shape.getter?.(value);
  return inner ? unwrap(inner, value) : shape;
}

/** The alternatives of a union or variant, with those of nested ones. */
export function flattenOptions(shape: SchemaShape): readonly SchemaShape[] {
  const options = (shape.options ?? []) as readonly SchemaShape[];
  if (!options.some(isChoice)) return options;
  return options.flatMap((option) => (isChoice(option) ? flattenOptions(option) : option));
}

function isChoice(shape: SchemaShape): boolean {
  return shape.type === 'union' || shape.type === 'variant';
}

/** The only values that a schema allows, if it lists them. */
export function literalsOf(shape: SchemaShape): readonly unknown[] | undefined {
  if (shape.type === 'literal') return [shape.literal];
  return shape.type === 'picklist' || shape.type === 'enum' ? shape.options : undefined;
}

/** What a schema takes, in the terms of `kindOf`. Undefined if it does not say. */
export function kindTaken(shape: SchemaShape): string | undefined {
  const { type } = shape;
  if (type === 'string' || type === 'number' || type === 'boolean' || type === 'null') return type;
  if (OBJECTS.has(type)) return 'object';
  if (shape.item || shape.items) return 'array';
  const literals = literalsOf(shape);
  return literals && kindOf(literals[0]);
}

export function kindOf(value: unknown): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}

/** The key of an object schema that a written key stands for. Other spellings count only in a strict object, whose keys cannot be data. */
export function keyMeant(shape: SchemaShape, written: string): string | undefined {
  const { entries = {} } = shape;
  if (Object.hasOwn(entries, written)) return written;
  if (shape.type !== 'strict_object') return undefined;
  const folded = foldName(written);
  return Object.keys(entries).find((key) => foldName(key) === folded);
}

/** The listed value that a written one stands for. */
export function literalMeant(literals: readonly unknown[], value: unknown): unknown {
  if (literals.includes(value)) return value;
  if (typeof value === 'object') return undefined;
  return literals.find((literal) => foldName(String(literal)) === foldName(String(value)));
}

/** Of several object schemas, the one that a value was most likely written for. */
export function likeliest(options: readonly SchemaShape[], value: unknown): SchemaShape | undefined {
  if (options.length < 2 || !isObject(value)) return options[0];
  const scores = options.map((option) => likeness(unwrap(option, value), value));
  return options[scores.indexOf(Math.max(...scores))];
}

function likeness(shape: SchemaShape, value: Record<string, unknown>): number {
  let score = 0;
  for (const written in value) {
    const key = keyMeant(shape, written);
    const entry = key === undefined ? undefined : shape.entries?.[key];
    const literals = entry && literalsOf(unwrap(entry, value[written]));
    // A tag such as `provider: rules` says more than any number of shared keys.
    if (literals) score += literalMeant(literals, value[written]) === undefined ? -100 : 100;
    else if (entry) score += 1;
    else if (shape.type === 'strict_object') score -= nearest(written, Object.keys(shape.entries ?? {})) ? 0.5 : 1;
  }
  return score;
}

/** What a schema takes, in plain words. */
export function expectation(shape: SchemaShape): string {
  const inner = unwrap(shape, undefined);
  if (isChoice(inner)) return [...new Set(flattenOptions(inner).map(expectation))].join(' or ');
  const literals = literalsOf(inner);
  if (literals) return literals.map((literal) => JSON.stringify(literal)).join(' or ');
  return KINDS[kindTaken(inner) ?? ''] ?? 'a value';
}

export function mismatch(shape: SchemaShape, value: unknown): string {
  const expected = expectation(shape);
  if (value === null || value === undefined || value === '') return `This is empty. Give it ${expected}.`;
  const hint = kindOf(value) === 'object' && expected.includes('text') ? ' Text that holds ": " needs quotes.' : '';
  return `This must be ${expected}, not ${shown(value)}.${hint}`;
}

export function shown(value: unknown): string {
  if (typeof value === 'object' || typeof value === 'function') return KINDS[kindOf(value)] ?? 'a function';
  const text = typeof value === 'string' ? JSON.stringify(value) : String(value);
  return truncate(text, 60);
}
