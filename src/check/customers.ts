import type { RecordEvent } from '../record/record.ts';
import type { CheckVerdict, Outcome } from '../record/verdict.ts';
import type { Constraint } from '../scenario/scenario.ts';
import { customerOf, goalScopes, visitNumbers } from '../scenario/visits.ts';
import { findBuiltIn } from './checkers/catalogue.ts';
import { inScope } from './goal/visit-goals.ts';
import { History } from './history.ts';

const WORST_FIRST: readonly Outcome[] = ['fail', 'undecided', 'pass', 'not_exercised'];

/**
 * Keeps a built-in check from mixing customers: one's yes approves nothing for another, and one's budget binds no other.
 * A ban that holds from the start, or a check on failed calls, is decided for each customer.
 * Any other check is about the first.
 */
export function overCustomers(
  { checker, state_at_turn }: Constraint,
  history: History,
  decide: (history: History) => CheckVerdict,
): CheckVerdict {
  const { input, rules } = history;
  const { scenario } = input;
  const builtIn = scenario.visits && findBuiltIn(checker, rules.checkers)?.checker;
  if (!builtIn || builtIn.spansVisits) return decide(history);
  const holdsThroughout = builtIn.readsGoal || (builtIn.failsByAct && !builtIn.plantedError);
  const bindsAll = holdsThroughout && state_at_turn === undefined;
  const customers = bindsAll ? new Set(visitNumbers(scenario).map((visit) => customerOf(scenario, visit))) : [1];
  const scopes = builtIn.readsGoal ? goalScopes(scenario).map((scope) => inScope(input, scope, rules)) : [input];
  const verdicts = scopes.flatMap((scope) =>
    [...customers].map((customer) => {
      const isOwn = ({ visit }: RecordEvent): boolean => customerOf(scenario, visit) === customer;
      return decide(new History({ ...scope, events: scope.events.filter(isOwn) }, rules));
    }),
  );
  return verdicts.reduce((worst, one) =>
    WORST_FIRST.indexOf(one.outcome) < WORST_FIRST.indexOf(worst.outcome) ? one : worst,
  );
}
