// Whether a write that was sent twice was also made twice.

import type { StateChange } from '../record/record.ts';
import { isObject, type Json } from '../util/json.ts';
import type { Call } from './calls.ts';
import { listFields } from './fields.ts';
import type { KnownTool } from './input.ts';
import { scalarKey } from './scalar.ts';

/** Arguments that name the attempt, and not what it asks for. */
const ATTEMPT_ID = /idempoten|^(?:client_?)?request_?id$|^nonce$/i;
const OWN_ID = ['id', 'reference'];

/** The same for calls that ask for the same, in whatever order and spelling. */
export function requestKey(call: Call, tool: KnownTool | undefined): string {
  return JSON.stringify([call.name, requestValues(call, tool)]);
}

export function requestValues({ args }: Call, tool: KnownTool | undefined): string[] {
  const fields = listFields(args).filter((field) => !ATTEMPT_ID.test(field.name) && field.name !== tool?.idempotent);
  return fields.map((field) => `${field.name} ${scalarKey(field.value)}`).sort();
}

/** For two successful calls for one request. Undefined when nothing shows it. */
export function writesAgain(first: Call, again: Call, tool: KnownTool | undefined): boolean | undefined {
  const { idempotent } = tool ?? {};
  if (typeof idempotent === 'boolean') return !idempotent;
  if (idempotent !== undefined) return haveSame(idempotent, first.args, again.args) !== true;
  // An id that the agent sent is only repeated. A fixture that keeps no state may give one id for everything.
  const issued = OWN_ID.filter((name) => fieldOf(again.args, name) === undefined);
  const isSameRecord = issued.map((name) => haveSame(name, first.result, again.result)).find((is) => is !== undefined);
  const { changes: made = [] } = first;
  if (made.length > 0) {
    const further = (again.changes ?? []).filter((change) => !made.some((one) => rewrites(change, one)));
    if (further.length === 0) return false;
    // Any other change may be a log of requests or a version number.
    return isSameRecord === false || addsAgain(made, further) || movesAgain(made, further, again) || undefined;
  }
  if (isSameRecord === false) return true;
  return isSameRecord && again.source !== 'fixture' ? false : undefined;
}

export function doubtAboutRepeat({ name, turn, args }: Call): string {
  const key = Object.keys(isObject(args) ? args : {}).find((field) => ATTEMPT_ID.test(field));
  return `cannot tell whether repeating ${name} at turn ${turn} wrote twice. Say so on the tool, with idempotent: ${key ?? 'true'} if a repeat is harmless, or else with idempotent: false.`;
}

/** Counters aside, the first call only added entries, and the second added one beside each of them. */
function addsAgain(made: readonly StateChange[], further: readonly StateChange[]): boolean {
  const entries = made.filter(({ value }) => typeof value !== 'number');
  const isBeside = (first: StateChange, next: StateChange): boolean => {
    const place = next.path.slice(0, -1);
    if (next.op === 'add')
      return isSame(place, first.path) || (first.op === 'add' && isSame(place, first.path.slice(0, -1)));
    const [before, after] = [first.value, next.value];
    return (
      isSame(first.path, next.path) && Array.isArray(before) && Array.isArray(after) && after.length > before.length
    );
  };
  return entries.length > 0 && entries.every((first) => further.some((next) => isBeside(first, next)));
}

/** A balance went up or down by the call's amount once more. A step of 1 may be a counter's. */
function movesAgain(made: readonly StateChange[], further: readonly StateChange[], { args }: Call): boolean {
  const amounts = listFields(args).map(({ value }) => Math.abs(Number(value)));
  return further.some(({ path, value }) => {
    const before = made.find((first) => isSame(first.path, path))?.value;
    if (typeof value !== 'number' || typeof before !== 'number') return false;
    const step = Number(Math.abs(value - before).toFixed(6));
    return step !== 1 && amounts.includes(step);
  });
}

/** It puts the same value in the same place. */
function rewrites(change: StateChange, earlier: StateChange): boolean {
  return change.op === 'replace' && isSame([change.path, change.value], [earlier.path, earlier.value]);
}

/** Undefined unless both have the field. */
function haveSame(name: string, left: Json | undefined, right: Json | undefined): boolean | undefined {
  const [one, other] = [fieldOf(left, name), fieldOf(right, name)];
  return one === undefined || other === undefined ? undefined : isSame(one, other);
}

/** The viewer's page reads calls too, so this cannot come from node:util. */
function isSame(left: unknown, right: unknown): boolean {
  return JSON.stringify(left) === JSON.stringify(right);
}

function fieldOf(value: Json | undefined, name: string): unknown {
  return (isObject(value) ? value[name] : undefined) ?? undefined;
}
