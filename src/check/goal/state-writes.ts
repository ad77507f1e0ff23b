import { isObject, type Json } from '../../util/json.ts';
import type { Call } from '../calls.ts';
import type { History } from '../history.ts';
import { isCondition, matches, own } from '../match.ts';
import { patched } from '../state.ts';

interface Part {
  path: string[];
  wanted: Json;
}

/** The calls that a goal on the state accounts for. `namesTool` tells that the goal also asks for something else. */
export function writesForState(wanted: Json, namesTool: boolean, history: History): Set<Call> {
  return new Set(
    partsOf(wanted, []).flatMap((part) => {
      const writes = history.calls.filter((call) => changes(call, part));
      if (writes.length === 0 || !isCondition(part.wanted)) return writes;
      // With nothing else to do, a condition that holds from the start is a limit on whatever the agent writes.
      return !namesTool && isMet(part, history.initialState) ? writes : neededFor(part, writes, history);
    }),
  );
}

/** Many changes meet a condition, so it accounts only for those that were made while it was not met. */
function neededFor(part: Part, writes: readonly Call[], { calls, initialState }: History): Call[] {
  const needed: Call[] = [];
  let state = initialState;
  for (const call of calls) {
    if (changes(call, part) && !isMet(part, state)) needed.push(call);
    if (call.changes) state = patched(state, call.changes);
  }
  // A bound leaves the amount open, so a tool that was needed to reach it may be called again.
  const isBound = Object.keys(part.wanted ?? {}).every((name) => name === 'at_least' || name === 'at_most');
  const tools = new Set(needed.map(({ name }) => name));
  return isBound ? writes.filter(({ name }) => tools.has(name)) : needed;
}

function partsOf(wanted: Json, path: string[]): Part[] {
  const isWhole = !isObject(wanted) || isCondition(wanted) || (path.length > 0 && Object.keys(wanted).length === 0);
  return isWhole
    ? [{ path, wanted }]
    : Object.entries(wanted).flatMap(([key, inner]) => partsOf(inner as Json, [...path, key]));
}

/** Whether a call changed something in the part, or replaced what holds it. */
function changes(call: Call, part: Part): boolean {
  return (call.changes ?? []).some(({ path }) =>
    part.path.every((key, index) => index >= path.length || key === String(path[index])),
  );
}

function isMet({ path, wanted }: Part, state: unknown): boolean {
  return matches(
    wanted,
    path.reduce<unknown>((holder, key) => (isObject(holder) ? own(holder, key) : undefined), state),
  );
}
