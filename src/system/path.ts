import { isObject } from '../base/json.ts';

/** Reads `a.b`, `a[0].b`, `a[-1]` and `a[*].b`, with or without a leading `$.`. Undefined where there is nothing. */
export function valueAt(value: unknown, path: string): unknown {
  return descend(value, path.replace(/^\$(?!\w)/, '').match(/[^.[\]]+/g) ?? []);
}

function descend(value: unknown, [step, ...rest]: string[]): unknown {
  if (step === undefined) return value;
  if (isObject(value)) return Object.hasOwn(value, step) ? descend(value[step], rest) : undefined;
  if (!Array.isArray(value)) return undefined;
  if (step === '*') return value.flatMap((item) => descend(item, rest) ?? []);
  return /^-?\d+$/.test(step) ? descend(value.at(Number(step)), rest) : undefined;
}
