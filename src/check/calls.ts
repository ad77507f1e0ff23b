import type { RecordEvent, StateChange, ToolEvent } from '../record/record.ts';
import { failureBy, failureIn, mcpContent, signOfFailure } from '../record/tool-failure.ts';
import type { Undoes } from '../tools/tool.ts';
import { messageOf } from '../util/errors.ts';
import { decoded } from '../util/exact-json.ts';
import { Fault } from '../util/fault.ts';
import { isObject, type Json } from '../util/json.ts';
import { show } from './describe.ts';
import { type Field, fieldsOf, lastKey, valuesAt } from './fields.ts';
import type { CheckConfig, KnownTool } from './input.ts';
import { own } from './match.ts';
import { nameWords } from './names.ts';
import type { Scalar } from './scalar.ts';
import { scalarKey } from './scalar.ts';

export interface Call {
  name: string;
  args: Json;
  result: Json | undefined;
  /** Undefined when the call succeeded. */
  error: string | undefined;
  turn: number;
  /** A call that is not known to be read-only counts as a write, so that a wrong one cannot hide. */
  writes: boolean;
  /** What a fixture did to the state. */
  changes?: StateChange[];
  undoneBy?: Call;
}

export function readCalls(
  events: readonly RecordEvent[],
  undoes: Record<string, Undoes[]>,
  tools: CheckConfig['tools'] = {},
): Call[] {
  const calls: Call[] = [];
  const standing = new Map<string, Set<Call>>();
  for (const event of events) {
    if (event.type !== 'tool') continue;
    const call = callOf(event, own(tools, event.name));
    calls.push(call);
    if (call.error !== undefined) continue;
    for (const { tool, by } of own(undoes, call.name) ?? []) {
      for (const earlier of undoneBy(call, [...(standing.get(tool) ?? [])], by)) {
        earlier.undoneBy = call;
        standing.get(tool)?.delete(earlier);
      }
    }
    standing.set(call.name, (standing.get(call.name) ?? new Set<Call>()).add(call));
  }
  return calls;
}

/** The arguments, over the result: a tool that takes only an id tells in its result what was booked. */
export function valuesOf({ args, result }: Call): Record<string, unknown> {
  const outer = decoded(result);
  const returned = (isObject(outer) && decoded(mcpContent(outer))) || outer;
  return { ...(isObject(returned) && returned), ...(isObject(args) && args) };
}

/** Why a call that did not fail in a known way may have failed all the same. `asked` names fields that a goal checks. */
export function doubtAbout(call: Call, { tools = {} }: CheckConfig, asked: readonly string[] = []): string | undefined {
  const sign = own(tools, call.name)?.failed ? undefined : signOfFailure(call.result, call);
  if (sign === undefined || (isObject(sign) && asked.some((name) => nameWords(name).join('') in sign)))
    return undefined;
  return `cannot tell whether ${call.name} succeeded, as it returned ${show(sign)}. Say so with "failed" on the tool, or with "ok" or "error" in its result.`;
}

export function argumentOf(call: Call, path: string): Scalar[] {
  return valuesAt(valuesOf(call), path);
}

function callOf(event: ToolEvent, tool: KnownTool | undefined): Call {
  // Model APIs carry arguments and results as JSON text, and agents report them as they have them.
  const isReported = event.source === 'reported';
  const args = isReported ? decoded(event.args) : event.args;
  const result = isReported && event.result !== undefined ? decoded(event.result) : event.result;
  const error =
    event.error ?? (tool?.failed ? declaredFailure(tool, result, args) : failureIn(result, { ...event, args }));
  return { name: event.name, args, result, error, turn: event.turn, writes: !event.read_only, changes: event.changes };
}

function declaredFailure({ failed }: KnownTool, result: Json | undefined, args: Json): string | undefined {
  try {
    const reason = failed && failureBy(failed, result, args);
    return reason && show(reason);
  } catch (cause) {
    throw new Fault('infrastructure_error', `A tool's "failed" threw on ${show(result)}: ${messageOf(cause)}`, {
      cause,
    });
  }
}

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
function indexValues(call: Call): Values {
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
