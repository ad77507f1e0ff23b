import { isObject } from './json.ts';

type Filter = (object: Record<string, unknown>) => boolean;

/**
 * Reads `a.b`, `a[0].b`, `a[-1]` and `a[*].b`, with or without a leading `$.`. Undefined where there is nothing.
 * An object that `mayEnter` rejects counts as empty.
 */
export function valueAt(value: unknown, path: string, mayEnter?: Filter): unknown {
  return descend(value, path.replace(/^\$(?!\w)/, '').match(/[^.[\]]+/g) ?? [], mayEnter);
}

function descend(value: unknown, [step, ...rest]: string[], mayEnter?: Filter): unknown {
  if (step === undefined) return value;
  if (isObject(value)) {
    return Object.hasOwn(value, step) && mayEnter?.(value) !== false ? descend(value[step], rest, mayEnter) : undefined;
  }
  if (!Array.isArray(value)) return undefined;
  if (step === '*') return value.flatMap((item) => descend(item, rest, mayEnter) ?? []);
  return /^-?\d+$/.test(step) ? descend(value.at(Number(step)), rest, mayEnter) : undefined;
}
