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
export function requestKey({ name, args }: Call, tool: KnownTool | undefined): string {
  const fields = listFields(args).filter((field) => !ATTEMPT_ID.test(field.name) && field.name !== tool?.idempotent);
  return JSON.stringify([name, fields.map((field) => `${field.name} ${scalarKey(field.value)}`).sort()]);
}

/** For two successful calls with one `requestKey`. Undefined when nothing shows it. */
export function writesAgain(first: Call, again: Call, tool: KnownTool | undefined): boolean | undefined {
  const { idempotent } = tool ?? {};
  if (typeof idempotent === 'boolean') return !idempotent;
  if (idempotent !== undefined) return haveSame(idempotent, first.args, again.args) !== true;
  const { changes: made = [] } = first;
  if (made.length > 0) return (again.changes ?? []).some((change) => !made.some((one) => rewrites(change, one)));
  // An id that the agent sent is only repeated. A fixture that keeps no state may give one id for everything.
  const issued = OWN_ID.filter((name) => fieldOf(again.args, name) === undefined);
  const isSameRecord = issued.map((name) => haveSame(name, first.result, again.result)).find((is) => is !== undefined);
  if (isSameRecord === false) return true;
  return isSameRecord && again.source !== 'fixture' ? false : undefined;
}

export function doubtAboutRepeat({ name, turn }: Call): string {
  return `cannot tell whether repeating ${name} at turn ${turn} wrote twice. Say so with "idempotent" on the tool, or have it return the "id" of what it wrote.`;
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
