import type { RecordEvent } from '../record/record.ts';
import type { CheckVerdict, Outcome } from '../record/verdict.ts';
import type { Constraint } from '../scenario/scenario.ts';
import { customerOf, goalScopes } from '../scenario/visits.ts';
import { findBuiltIn } from './checkers/catalogue.ts';
import { inScope } from './goal/visit-goals.ts';
import { History } from './history.ts';

const WORST_FIRST: readonly Outcome[] = ['fail', 'undecided', 'pass', 'not_exercised'];

/**
 * Keeps a built-in check from mixing customers: one's yes approves nothing for another, and one's budget binds no other.
 * A check is decided for each customer, unless the first one stated it or it is about what that one came for.
 */
export function overCustomers(
  constraint: Constraint,
  history: History,
  decide: (history: History) => CheckVerdict,
): CheckVerdict {
  const { input, rules } = history;
  const { scenario, events } = input;
  const { checker: builtIn, settings } = (scenario.visits && findBuiltIn(constraint.checker, rules.checkers)) ?? {};
  if (!builtIn || builtIn.spansVisits) return decide(history);
  const isProjectCheck = rules.everyConversation?.some((check) => check === constraint);
  const isForFirst =
    constraint.state_at_turn !== undefined || (!isProjectCheck && builtIn.isForFirstCustomer?.(settings));
  const customers = new Set([1, ...(isForFirst ? [] : events.map(({ visit }) => customerOf(scenario, visit)))]);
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
