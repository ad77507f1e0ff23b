import type { Goal, StructuredGoal } from '../../scenario/scenario.ts';
import { isObject, type Json } from '../../util/json.ts';
import { type Call, standingWrites } from '../calls.ts';
import type { History } from '../history.ts';
import { isCondition, matches, own } from '../match.ts';
import { fitsAny } from '../names.ts';
import { patched } from '../state.ts';
import { toolsOfChecker } from '../tools-named.ts';

/** As a key of a goal, with `[]`: no other write. */
export const OTHER_WRITES = '*';

export interface UnaskedWrites {
  /** These fail the goal. */
  forbidden: Call[];
  /** These would, but the scenario lists them under `undecided_writes`. */
  undecided: Call[];
  /** Nothing shows that these changed anything, or whether the goal needed them. */
  unknown: Call[];
}

/** The writes that still stand, and that neither the scenario nor `allow` has a place for. */
export function unaskedWrites(goal: StructuredGoal, history: History): UnaskedWrites {
  const { calls, input, rules } = history;
  const others = standingWrites(calls).filter(({ name }) => !Object.hasOwn(goal, name));
  if (others.length === 0) return { forbidden: [], undecided: [], unknown: [] };
  const allowed = [...(rules.allow ?? []), ...(input.scenario.allow ?? []), ...expectedTools(history)];
  const namesTool = Object.keys(goal).some((key) => key !== 'state' && key !== OTHER_WRITES);
  const forState = writesForState(goal.state ?? {}, namesTool, history);
  const undoing = new Set(calls.map(({ undoneBy }) => undoneBy));
  const unasked = others.filter((call) => !fitsAny(allowed, call.name) && !undoing.has(call) && !forState.has(call));
  // A checker may want any change, and an earlier goal may have asked for one, so neither makes a write sure to be wrong.
  const earlier = input.scenario.earlier_goal?.goal;
  const isForbidden = ({ name, changes = [] }: Call): boolean =>
    OTHER_WRITES in goal || (changes.length > 0 && goal.checker === undefined && !mayAskFor(earlier, name));
  const isUndecided = ({ name }: Call): boolean => fitsAny(input.scenario.undecided_writes ?? [], name);
  const unwanted = unasked.filter(isForbidden);
  return {
    forbidden: unwanted.filter((call) => !isUndecided(call)),
    undecided: unwanted.filter(isUndecided),
    unknown: unasked.filter((call) => !isForbidden(call)),
  };
}

function expectedTools({ constraints, rules }: History): string[] {
  return constraints
    .flatMap(({ checker }) => toolsOfChecker(checker, rules.checkers))
    .flatMap(({ tool, isExpected }) => (isExpected ? tool : []));
}

function mayAskFor(goal: Goal | undefined, tool: string): boolean {
  return typeof goal === 'string' || Object.hasOwn(goal ?? {}, tool);
}

interface StatePart {
  path: string[];
  wanted: Json;
}

/** The calls that a goal on the state accounts for. `namesTool` tells that the goal also asks for something else. */
function writesForState(wanted: Json, namesTool: boolean, history: History): Set<Call> {
  return new Set(
    partsOf(wanted, []).flatMap((part) => {
      const writes = history.calls.filter((call) => changes(call, part));
      if (writes.length === 0 || !isCondition(part.wanted)) return writes;
      // With nothing else to do, a condition that holds from the start is a limit on whatever the agent writes.
      return !namesTool && isMet(part, history.initialState) ? writes : neededFor(part, writes, history);
    }),
  );
}

/** Many different changes could meet a condition, so it accounts only for the writes made while it was not met. */
function neededFor(part: StatePart, writes: readonly Call[], { input, initialState }: History): Call[] {
  const needed: Call[] = [];
  let state = initialState;
  const byChanges = new Map(writes.map((call) => [call.changes, call]));
  // The user's calls change the state too.
  for (const event of input.events) {
    if (event.type !== 'tool' || !event.changes) continue;
    const call = byChanges.get(event.changes);
    if (call && !isMet(part, state)) needed.push(call);
    state = patched(state, event.changes);
  }
  // A bound leaves the amount open, so a tool that was needed to reach it may be called again.
  const isBound = Object.keys(part.wanted ?? {}).every((name) => name === 'at_least' || name === 'at_most');
  const tools = new Set(needed.map(({ name }) => name));
  return isBound ? writes.filter(({ name }) => tools.has(name)) : needed;
}

function partsOf(wanted: Json, path: string[]): StatePart[] {
  const isWhole = !isObject(wanted) || isCondition(wanted) || (path.length > 0 && Object.keys(wanted).length === 0);
  return isWhole
    ? [{ path, wanted }]
    : Object.entries(wanted).flatMap(([key, inner]) => partsOf(inner as Json, [...path, key]));
}

/** Whether a call changed something in the part, or replaced what holds it. */
function changes(call: Call, part: StatePart): boolean {
  return (call.changes ?? []).some(({ path }) =>
    part.path.every((key, index) => index >= path.length || key === String(path[index])),
  );
}

function isMet({ path, wanted }: StatePart, state: unknown): boolean {
  return matches(
    wanted,
    path.reduce<unknown>((holder, key) => (isObject(holder) ? own(holder, key) : undefined), state),
  );
}
