import type { Call } from './calls.ts';
import { type Field, lastKey, listFields } from './fields.ts';
import { scalarKey } from './scalar.ts';

const ID_WORD = /(?:^|_)(?:id|uuid|ref|reference|code|number|no|confirmation|pnr|locator)s?$/;

/** Field name -> the keys of its values. */
type Values = Map<string, Set<string>>;

/** A call that may yet be undone. `values` is worked out at the first cancellation, and serves the later ones. */
export interface StandingCall {
  call: Call;
  values?: Values;
}

/** Which of the standing calls of one tool `cancel` cancels. */
export function undoneBy(cancel: Call, standing: readonly StandingCall[], by: string | undefined): StandingCall[] {
  const identifies = by === undefined ? isIdLike : (name: string): boolean => name === lastKey(by);
  // Arguments come first, because a result may hold the cancellation's own id.
  const ids = [cancel.args, cancel.result]
    .map((side) => group(listFields(side).filter(({ name }) => identifies(name))))
    .find((values) => values.size > 0);
  if (!ids) {
    const args = group(listFields(cancel.args));
    return standing.filter((call) => !disagree(args, indexValues(call)));
  }
  // A customer's id fits all of their bookings, so only the calls that share the most ids are cancelled.
  const shared = standing.map((call) => (disagree(ids, indexValues(call)) ? 0 : countShared(ids, indexValues(call))));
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
function indexValues(standing: StandingCall): Values {
  if (standing.values) return standing.values;
  const { args, result } = standing.call;
  const fields = listFields([args, result]);
  const words = typeof result === 'string' ? (result.match(/[\p{L}\p{N}_-]+/gu) ?? []) : [];
  const ids = [...fields.filter(({ name }) => isIdLike(name)).map(({ value }) => value), ...words];
  standing.values = group([...fields, ...ids.map((value) => ({ name: '', value }))]);
  return standing.values;
}

function group(fields: readonly Field[]): Values {
  const values: Values = new Map();
  for (const { name, value } of fields) values.set(name, (values.get(name) ?? new Set<string>()).add(scalarKey(value)));
  return values;
}
