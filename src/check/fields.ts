import { decoded } from '../util/exact-json.ts';
import { isObject } from '../util/json.ts';
import { isScalar, type Scalar } from './scalar.ts';

export interface Field {
  name: string;
  value: Scalar;
}

/** Every scalar at any depth, under the name of the nearest key. */
export function listFields(value: unknown, name = '', fields: Field[] = []): Field[] {
  if (isScalar(value)) fields.push({ name, value });
  else if (Array.isArray(value)) for (const item of value) listFields(item, name, fields);
  else if (isObject(value)) for (const [key, inner] of Object.entries(value)) listFields(inner, key, fields);
  return fields;
}

/** The scalars at a dotted path. A list on the way gives each of its items, unless the path has an index there. */
export function valuesAt(value: unknown, path: string): Scalar[] {
  let found = [value];
  for (const key of path.match(/[^.[\]*]+/g) ?? []) found = found.flatMap((inner) => step(decoded(inner), key));
  return listFields(found).map((field) => field.value);
}

function step(value: unknown, key: string): unknown[] {
  if (Array.isArray(value)) return /^\d+$/.test(key) ? [value[Number(key)]] : value.flatMap((item) => step(item, key));
  return isObject(value) && Object.hasOwn(value, key) ? [value[key]] : [];
}

export function lastKey(path: string): string {
  return path.slice(path.lastIndexOf('.') + 1);
}

export function firstKey(path: string): string {
  return path.replace(/[.[].*/, '');
}
