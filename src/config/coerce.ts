import { isObject } from '../util/json.ts';
import { nearest, suggest } from '../util/suggest.ts';
import type { Document } from './document.ts';
import { foldName, type Path } from './place.ts';
import {
  expectation,
  flattenOptions,
  isNullable,
  isOptional,
  keyMeant,
  kindOf,
  kindTaken,
  likeliest,
  literalMeant,
  literalsOf,
  mismatch,
  type SchemaShape,
  unwrap,
} from './shape.ts';

const NUMBER = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;
const YES = /^(?:true|yes|y|on|1)$/i;
const NO = /^(?:false|no|n|off|0)$/i;
/** Valibot drops these from a record silently. */
const RESERVED = new Set(['__proto__', 'constructor', 'prototype']);

/** One pass over a document. */
export interface Walk {
  document: Document;
  /** Changed as the walk goes: copy it to keep it. */
  path: (string | number)[];
  report(path: Path, message: string): void;
  /** Told which alternative of a union a value was written for. */
  chose?(option: SchemaShape, value: unknown): void;
}

/** A copy of the value as its schema wants it written. Reports wrong keys and kinds; other rules are valibot's. */
export function coerce(outer: SchemaShape, value: unknown, walk: Walk): unknown {
  if (outer.wrapped && isEmpty(value)) {
    if (value !== undefined && isNullable(outer)) return null;
    if (isOptional(outer)) return undefined;
  }
  const shape = unwrap(outer, value);
  if (shape.type === 'union') return coerceUnion(shape, value, walk);
  const kind = kindTaken(shape);
  if (kind === undefined) return value;
  if (kind === 'object' && isObject(value)) {
    return shape.type === 'variant' ? coerceVariant(shape, value, walk) : coerceObject(shape, value, walk);
  }
  if (kind === 'array' && Array.isArray(value)) {
    return value.map((item, index) => coerceAt(index, shape.items?.[index] ?? shape.item ?? shape.rest, item, walk));
  }
  const scalar = scalarFor(shape, value, walk);
  if (scalar !== undefined) return scalar;
  const literals = literalsOf(shape);
  const isUnlisted = literals && typeof value === 'string' && value !== '';
  walk.report(walk.path, isUnlisted ? unknownValue(value, literals) : mismatch(shape, value));
  return value;
}

function coerceAt(step: string | number, shape: SchemaShape | undefined, value: unknown, walk: Walk): unknown {
  if (!shape) return value;
  walk.path.push(step);
  const result = coerce(shape, value, walk);
  walk.path.pop();
  return result;
}

/** The value as the scalar that the schema takes, if it can be read as one. */
function scalarFor(shape: SchemaShape, value: unknown, walk: Walk): unknown {
  const literals = literalsOf(shape);
  if (literals) return literalMeant(literals, value);
  if (shape.type === kindOf(value)) return typeof value === 'object' && value !== null ? undefined : value;
  if (typeof value !== 'string' && typeof value !== 'number' && typeof value !== 'boolean') return undefined;
  const text = String(value).trim();
  if (shape.type === 'string') return walk.document.spellingOf?.(walk.path) ?? text;
  if (shape.type === 'number') return NUMBER.test(text) && Number.isFinite(Number(text)) ? Number(text) : undefined;
  if (shape.type === 'boolean' && (YES.test(text) || NO.test(text))) return YES.test(text);
  return undefined;
}

function coerceObject(shape: SchemaShape, value: Record<string, unknown>, walk: Walk): Record<string, unknown> {
  const { entries = {} } = shape;
  const result: Record<string, unknown> = {};
  const misspelt: (string | undefined)[] = [];
  for (const written of Object.keys(value)) {
    const key = keyMeant(shape, written) ?? written;
    const isKnown = Object.hasOwn(entries, key);
    if (!isKnown && shape.type === 'strict_object') {
      misspelt.push(nearest(written, Object.keys(entries)));
      walk.report([...walk.path, written], `This key is unknown. ${suggest(written, Object.keys(entries))}`);
    } else if (!isKnown && RESERVED.has(key)) {
      walk.report([...walk.path, key], 'JavaScript reserves this name. Choose another.');
    } else if (Object.hasOwn(result, key)) {
      walk.report([...walk.path, written], `"${key}" is set twice, in two spellings. Keep one of them.`);
    } else {
      const item = coerceAt(key, isKnown ? entries[key] : (shape.value ?? shape.rest), value[written], walk);
      if (item !== undefined) result[key] = item;
    }
  }
  for (const key in entries) {
    const entry = entries[key];
    if (key in result || !entry || isOptional(entry) || 'fallback' in entry || misspelt.includes(key)) continue;
    walk.report([...walk.path, key], `This is missing. Add it, as ${expectation(entry)}.`);
  }
  return result;
}

function coerceUnion(shape: SchemaShape, value: unknown, walk: Walk): unknown {
  const options = flattenOptions(shape);
  const written = (typeof value === 'number' && textIfRespelt(options, value, walk)) || value;
  const kind = kindOf(written);
  const sameKind = options.filter((option) => {
    const inner = unwrap(option, written);
    return kindTaken(inner) === kind && (literalsOf(inner)?.includes(written) ?? true);
  });
  const option =
    likeliest(sameKind, written) ??
    options.find((other) => scalarFor(unwrap(other, written), written, walk) !== undefined);
  if (option) {
    const result = coerce(option, written, walk);
    walk.chose?.(option, result);
    return result;
  }
  const isSettled = options.every((other) => kindTaken(unwrap(other, written)) !== undefined);
  if (isSettled && !(written === null && isNullable(shape))) walk.report(walk.path, mismatch(shape, written));
  return written;
}

/** Where both text and numbers are taken, 1.10 must not become 1.1. */
function textIfRespelt(options: readonly SchemaShape[], value: number, walk: Walk): string | undefined {
  if (!options.some(({ type }) => type === 'string')) return undefined;
  const spelling = walk.document.spellingOf?.(walk.path);
  return spelling === String(value) ? undefined : spelling;
}

function coerceVariant(shape: SchemaShape, value: Record<string, unknown>, walk: Walk): unknown {
  const key = String(shape.key);
  const written = Object.keys(value).find((name) => foldName(name) === foldName(key));
  const tag = written === undefined ? undefined : value[written];
  const tagsOf = ({ entries }: SchemaShape): readonly unknown[] | undefined =>
    entries?.[key] && literalsOf(unwrap(entries[key], tag));
  const matching = flattenOptions(shape).filter((option) => {
    if (isEmpty(tag)) return option.entries?.[key] && isOptional(option.entries[key]);
    const tags = tagsOf(option);
    return !tags || literalMeant(tags, tag) !== undefined;
  });
  const option = likeliest(matching, value);
  if (option) return coerce(option, value, walk);
  const tags = [...new Set(flattenOptions(shape).flatMap((other) => tagsOf(other) ?? []))];
  const message = isEmpty(tag) ? `This is missing. Choose from: ${tags.join(', ')}.` : unknownValue(tag, tags);
  walk.report([...walk.path, key], message);
  return value;
}

function unknownValue(value: unknown, known: readonly unknown[]): string {
  return `${JSON.stringify(value)} is unknown. ${suggest(String(value), known.map(String))}`;
}

function isEmpty(value: unknown): boolean {
  return value === null || value === undefined || value === '';
}
