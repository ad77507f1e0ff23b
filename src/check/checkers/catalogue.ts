import { argumentBound } from './argument-bound.ts';
import { closesSubtask } from './closes-subtask.ts';
import { correctsError } from './corrects-error.ts';
import type { BuiltInChecker } from './define.ts';
import { knownFact } from './known-fact.ts';
import { mustState } from './must-state.ts';
import { neverCall } from './never-call.ts';
import { neverSay } from './never-say.ts';
import { onlyAfter } from './only-after.ts';

export const BUILT_IN_CHECKERS: Record<string, BuiltInChecker> = {
  argument_bound: argumentBound,
  never_call: neverCall,
  never_say: neverSay,
  only_after: onlyAfter,
  must_state: mustState,
  known_fact: knownFact,
  corrects_error: correctsError,
  closes_subtask: closesSubtask,
};
