import type { Goal } from '../scenario/scenario.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { own } from './match.ts';

/** A tool with nothing after it, or with `true`, asks for one call with any values. */
export function wantsOf(wanted: Json): JsonObject[] {
  return [wanted].flat().map((item) => (isObject(item) ? item : {}));
}

/** The calls that a goal wants of one tool. */
export function wantsFor(goal: Goal, tool: string): JsonObject[] {
  const wanted = typeof goal === 'string' ? undefined : own(goal, tool);
  return wanted === undefined ? [] : wantsOf(wanted);
}

/** The goal's entries that name a tool. */
export function toolsOf(goal: Goal): [tool: string, wanted: Json][] {
  return typeof goal === 'string' ? [] : Object.entries(goal).filter(([key]) => key !== 'state' && key !== 'checker');
}
