import type { Call } from './calls.ts';
import { type Field, fieldsOf, lastKey } from './fields.ts';
import { scalarKey } from './scalar.ts';

const ID_WORD = /(?:^|_)(?:id|uuid|ref|reference|code|number|no|confirmation|pnr|locator)s?$/;

/** Field name -> the keys of its values. */
type Values = Map<string, Set<string>>;

const valuesByCall = new WeakMap<Call, Values>();

/** Which of the standing calls of one tool `cancel` cancels. */
export function undoneBy(cancel: Call, standing: readonly Call[], by: string | undefined): Call[] {
  const identifies = by === undefined ? isIdLike : (name: string): boolean => name === lastKey(by);
  // Arguments come first, because a result may hold the cancellation's own id.
  const ids = [cancel.args, cancel.result]
    .map((side) => group(fieldsOf(side).filter(({ name }) => identifies(name))))
    .find((values) => values.size > 0);
  if (!ids) {
    const args = group(fieldsOf(cancel.args));
    return standing.filter((call) => !disagree(args, valuesOf(call)));
  }
  // A customer's id fits all of their bookings, so only the calls that share the most ids are cancelled.
  const shared = standing.map((call) => (disagree(ids, valuesOf(call)) ? 0 : countShared(ids, valuesOf(call))));
  const most = Math.max(1, ...shared);
  return standing.filter((_, index) => shared[index] === most);
}

function isIdLike(name: string): boolean {
  return ID_WORD.test(name.replace(/(?<=[a-z])(?=[A-Z])|-/g, '_').toLowerCase());
}

function disagree(left: Values, right: Values): boolean {
  return [...left].some(([name, keys]) => right.has(name) && !overlap(keys, right.get(name)));
}

/** One id may go by two names: `id` in the booking's result, and `booking_id` in the cancellation. */
function countShared(ids: Values, earlier: Values): number {
  return [...ids].filter(([name, keys]) => overlap(keys, earlier.get(name) ?? earlier.get(''))).length;
}

function overlap(left: Set<string>, right: Set<string> | undefined): boolean {
  return [...left].some((key) => right?.has(key));
}

/** The name '' holds whatever could be an id: the id-like fields, and the words of a result that is plain text. */
function valuesOf(call: Call): Values {
  let values = valuesByCall.get(call);
  if (!values) {
    const fields = fieldsOf([call.args, call.result]);
    const words = typeof call.result === 'string' ? (call.result.match(/[\p{L}\p{N}_-]+/gu) ?? []) : [];
    const ids = [...fields.filter(({ name }) => isIdLike(name)).map(({ value }) => value), ...words];
    values = group([...fields, ...ids.map((value) => ({ name: '', value }))]);
    valuesByCall.set(call, values);
  }
  return values;
}

function group(fields: readonly Field[]): Values {
  const values: Values = new Map();
  for (const { name, value } of fields) values.set(name, (values.get(name) ?? new Set<string>()).add(scalarKey(value)));
  return values;
}
