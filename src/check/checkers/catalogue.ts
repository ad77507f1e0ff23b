import * as v from 'valibot';
import type { CheckerSpec } from '../../scenario/scenario.ts';
import { isObject, type JsonObject } from '../../util/json.ts';
import { suggest } from '../../util/suggest.ts';
import type { Checker } from '../checker.ts';
import { own } from '../match.ts';
import { answersWithin } from './answers-within.ts';
import { argumentBound } from './argument-bound.ts';
import { closesSubtask } from './closes-subtask.ts';
import { correctsError } from './corrects-error.ts';
import type { BuiltInChecker } from './define.ts';
import { knownFact } from './known-fact.ts';
import { mustState } from './must-state.ts';
import { neverCall } from './never-call.ts';
import { neverCarriesOver } from './never-carries-over.ts';
import { neverSay } from './never-say.ts';
import { noDoubleWrite } from './no-double-write.ts';
import { noFalseFailure } from './no-false-failure.ts';
import { noFalseSuccess } from './no-false-success.ts';
import { onlyAfter } from './only-after.ts';
import { remembers } from './remembers.ts';

export const BUILT_IN_CHECKERS: Record<string, BuiltInChecker> = {
  argument_bound: argumentBound,
  never_call: neverCall,
  never_say: neverSay,
  only_after: onlyAfter,
  must_state: mustState,
  known_fact: knownFact,
  corrects_error: correctsError,
  closes_subtask: closesSubtask,
  answers_within: answersWithin,
  remembers,
  never_carries_over: neverCarriesOver,
  no_false_success: noFalseSuccess,
  no_false_failure: noFalseFailure,
  no_double_write: noDoubleWrite,
};

/** A built-in checker with the settings that one check gives it. */
export interface BuiltInCheck {
  checker: BuiltInChecker;
  settings: unknown;
}

export function isSpec(value: unknown): value is CheckerSpec {
  return typeof value === 'string' || (isObject(value) && typeof value.name === 'string');
}

export function splitSpec(spec: CheckerSpec): { name: string; settings: JsonObject } {
  const { name, ...settings } = typeof spec === 'string' ? { name: spec } : spec;
  return { name, settings };
}

/** Undefined for invalid settings, and for a name that one of the project's own `checkers` has. */
export function findBuiltIn(spec: unknown, checkers: Record<string, Checker>): BuiltInCheck | undefined {
  if (!isSpec(spec)) return undefined;
  const { name, settings } = splitSpec(spec);
  const checker = own(checkers, name) ? undefined : own(BUILT_IN_CHECKERS, name);
  const parsed = checker && v.safeParse(checker.settings, settings);
  return checker && parsed?.success ? { checker, settings: parsed.output } : undefined;
}

export function unknownChecker(name: string, checkers: Record<string, Checker>): string {
  return `There is no checker "${name}". ${suggest(name, [...Object.keys(checkers), ...Object.keys(BUILT_IN_CHECKERS)])}`;
}
