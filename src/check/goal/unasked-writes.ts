import type { Goal, StructuredGoal } from '../../scenario/scenario.ts';
import type { Call } from '../calls.ts';
import type { History } from '../history.ts';
import { fitsAny } from '../names.ts';
import { toolsOfChecker } from '../tools-named.ts';
import { writesForState } from './state-writes.ts';

/** As a key of a goal, with `[]`: no other write. */
export const OTHER_WRITES = '*';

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
  const namesTool = Object.keys(goal).some((key) => key !== 'state' && key !== OTHER_WRITES);
  const forState = writesForState(goal.state ?? {}, namesTool, history);
  const undoing = new Set(calls.map(({ undoneBy }) => undoneBy));
  const unasked = others.filter((call) => !fitsAny(allowed, call.name) && !undoing.has(call) && !forState.has(call));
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
