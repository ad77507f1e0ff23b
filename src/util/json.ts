export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** The deepest nesting in a file that users write, and in JSON text. */
export const MAX_DEPTH = 64;
const MAX_VALUE_LENGTH = 10_000_000;
const MAX_VALUE_DEPTH = 100;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Objects that both have are merged in turn. Any other value of `own`, a list too, replaces that of `base`. */
export function mergeDeeply(base: Record<string, unknown>, own: Record<string, unknown>): Record<string, unknown> {
  const merged = Object.entries(own).map(([key, value]) => {
    const before = base[key];
    return [key, isObject(before) && isObject(value) ? mergeDeeply(before, value) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}

/** A deep copy as it would be after storing, so that a live value and its replay cannot differ. */
export function toJson(value: unknown): Json {
  const text = JSON.stringify(value);
  return text === undefined ? null : JSON.parse(text);
}

/** `toJson` for what an agent or a tool hands over. `what` starts the message of a refusal. */
export function toBoundedJson(value: unknown, what: string): Json {
  if (isDeeperThan(MAX_VALUE_DEPTH, value)) {
    throw new Error(`${what} is nested more than ${MAX_VALUE_DEPTH} levels deep, or contains itself.`);
  }
  let text: string;
  try {
    text = JSON.stringify(value) ?? 'null';
  } catch (cause) {
    throw new Error(`${what} cannot be written as JSON: ${cause}`, { cause });
  }
  if (text.length <= MAX_VALUE_LENGTH) return JSON.parse(text);
  throw new Error(`${what} is over ${MAX_VALUE_LENGTH.toLocaleString('en')} characters long.`);
}

export function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  // What has its own `toJSON`, such as a row from an ORM, may have cycles that it never writes.
  if ('toJSON' in value && typeof value.toJSON === 'function') return false;
  if (levels === 0) return true;
  // Every imported line passes through here, and these loops allocate nothing.
  if (Array.isArray(value)) {
    for (const item of value) if (isDeeperThan(levels - 1, item)) return true;
  } else for (const key in value) if (isDeeperThan(levels - 1, (value as Record<string, unknown>)[key])) return true;
  return false;
}

export type Leaf = string | number;

/** A copy with each text and number changed, and each key renamed. `fields` is the path of keys, and is reused. */
export function mapLeaves<Value>(
  value: Value,
  change: (leaf: Leaf, fields: readonly string[]) => unknown,
  rename = (key: string): string => key,
): Value {
  const fields: string[] = [];
  function visit(item: unknown): unknown {
    if (typeof item === 'string' || typeof item === 'number') return change(item, fields);
    if (Array.isArray(item)) return item.map(visit);
    return isObject(item) ? Object.fromEntries(Object.entries(item).map(visitEntry)) : item;
  }
  function visitEntry([key, item]: [string, unknown]): [string, unknown] {
    fields.push(key);
    const entry: [string, unknown] = [rename(key), visit(item)];
    fields.pop();
    return entry;
  }
  return visit(value) as Value;
}
