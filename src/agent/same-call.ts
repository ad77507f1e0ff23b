// One call may be known twice: as the model asked for it or the agent reported it, and as its tool got it.

import { listFields } from '../check/fields.ts';
import { matches, own } from '../check/match.ts';
import { isScalar } from '../check/scalar.ts';
import { decoded } from '../util/exact-json.ts';
import { isObject, toJson } from '../util/json.ts';

/**
 * Why two accounts of a write cannot be taken for one call. Undefined if they differ only as arguments do on their way
 * to a tool: by keys that one of them lacks, or by the type or spelling of a value.
 */
export function doubtAboutSameCall(name: string, args: unknown, otherArgs: unknown): string | undefined {
  const [one, other] = [args, otherArgs].map((given) => decoded(toJson(given ?? {})));
  const key =
    isObject(one) && isObject(other) ? (findConflict(one, other) ?? findRenamedConflict(one, other)) : undefined;
  if (key === undefined) return undefined;
  return `This turn shows two calls of ${name} that differ in "${key}", so it is not known whether that was one write or two. Report a call with the values that its tool got. If a tool of the agent's only changes the values and passes its call on, give it another name and list that in system.read_only.`;
}

function findConflict(one: Record<string, unknown>, other: Record<string, unknown>): string | undefined {
  return Object.keys(one).find((key) => !mayBeSame(decoded(one[key]), decoded(own(other, key))));
}

/** With no key in common, only the values can show that they are one call. */
function findRenamedConflict(one: Record<string, unknown>, other: Record<string, unknown>): string | undefined {
  const keys = Object.keys(one);
  if (keys.some((key) => Object.hasOwn(other, key))) return undefined;
  const [values = [], others = []] = [one, other].map((args) =>
    listFields(Object.values(args).map(decoded)).map(({ value }) => value),
  );
  return isAmong(values, others) || isAmong(others, values) ? undefined : keys[0];
}

function mayBeSame(one: unknown, other: unknown): boolean {
  if ([one, other].some((value) => value === undefined || value === null || value === '')) return true;
  if (isScalar(one) && isScalar(other)) return matches(one, other, 'lenient') || matches(other, one, 'lenient');
  if (Array.isArray(one) || Array.isArray(other)) {
    const [items, others] = [[one].flat(), [other].flat()];
    return isAmong(items, others) && isAmong(others, items);
  }
  return isObject(one) && isObject(other) && findConflict(one, other) === undefined;
}

/** A list may have been sorted, or lost its repeats. */
function isAmong(items: readonly unknown[], others: readonly unknown[]): boolean {
  return items.every(
    (item, at) => (at < others.length && mayBeSame(item, others[at])) || others.some((other) => mayBeSame(item, other)),
  );
}
