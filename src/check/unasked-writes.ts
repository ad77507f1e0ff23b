import { isObject, type Json } from '../base/json.ts';
import type { StateChange } from '../record/record.ts';
import type { Goal, StructuredGoal } from '../scenario/scenario.ts';
import type { Call } from './calls.ts';
import type { History } from './history.ts';
import { isCondition, matches, own } from './match.ts';
import { fitsAny } from './names.ts';
import { toolsOfChecker } from './tools-named.ts';

/** As a key of a goal, with `[]`: no other write. */
export const OTHER_WRITES = '*';

type Path = StateChange['path'];

export interface UnaskedWrites {
  /** These fail the goal. */
  forbidden: Call[];
  /** Nothing shows that these changed anything, or whether the goal needed them. */
  unknown: Call[];
}

/** The writes that still stand, and that neither the scenario nor `allow` has a place for. */
export function unaskedWrites(goal: StructuredGoal, history: History): UnaskedWrites {
  const { calls, played, rules } = history;
  const others = calls.filter(
    ({ name, writes, error, undoneBy }) => writes && error === undefined && !undoneBy && !Object.hasOwn(goal, name),
  );
  if (others.length === 0) return { forbidden: [], unknown: [] };
  const allowed = [...(rules.allow ?? []), ...(played.scenario.allow ?? []), ...expectedTools(history)];
  const servesState = stateWrites(goal, history);
  const undoing = new Set(calls.map(({ undoneBy }) => undoneBy));
  const unasked = others.filter((call) => !fitsAny(allowed, call.name) && !undoing.has(call) && !servesState(call));
  // A checker may want any change, and an earlier goal may have asked for one, so neither makes a write sure to be wrong.
  const earlier = played.scenario.earlier_goal?.goal;
  const isForbidden = ({ name, changes = [] }: Call): boolean =>
    OTHER_WRITES in goal || (changes.length > 0 && goal.checker === undefined && !mayAskFor(earlier, name));
  return { forbidden: unasked.filter(isForbidden), unknown: unasked.filter((call) => !isForbidden(call)) };
}

function expectedTools({ played, rules }: History): string[] {
  return [...played.scenario.constraints, ...(rules.everyConversation ?? [])]
    .flatMap(({ checker }) => toolsOfChecker(checker, rules.checkers))
    .flatMap(({ tool, isExpected }) => (isExpected ? tool : []));
}

function mayAskFor(goal: Goal | undefined, tool: string): boolean {
  return typeof goal === 'string' || Object.hasOwn(goal ?? {}, tool);
}

/** Tells the calls that change a part of the state that the goal speaks of. */
function stateWrites(goal: StructuredGoal, history: History): (call: Call) => boolean {
  if (goal.state === undefined) return () => false;
  const namesTool = Object.keys(goal).some((key) => key !== 'state' && key !== OTHER_WRITES);
  const changedByGoal = history.calls.flatMap(({ name, changes = [] }) => (Object.hasOwn(goal, name) ? changes : []));

  const touches = (path: Path, depth: number, wanted: Json, initial: unknown): boolean => {
    // Many changes meet a condition such as `at_least`. It calls for one only if nothing else could have met it.
    if (isCondition(wanted)) {
      const part = path.slice(0, depth);
      return !namesTool || !(matches(wanted, initial) || changedByGoal.some((other) => overlap(other.path, part)));
    }
    const key = path[depth];
    if (key === undefined || !isObject(wanted)) return true;
    const inner = isObject(initial) ? own(initial, String(key)) : undefined;
    return Object.hasOwn(wanted, key) && touches(path, depth + 1, wanted[key] as Json, inner);
  };
  const { initialState } = history;
  return ({ changes = [] }) => changes.some(({ path }) => touches(path, 0, goal.state ?? null, initialState));
}

function overlap(one: Path, other: Path): boolean {
  return one.every((key, index) => index >= other.length || key === other[index]);
}
