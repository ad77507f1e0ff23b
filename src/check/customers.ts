import type { RecordEvent } from '../record/record.ts';
import type { CheckVerdict, Outcome } from '../record/verdict.ts';
import type { Constraint } from '../scenario/scenario.ts';
import { customerOf, visitNumbers } from '../scenario/visits.ts';
import { findBuiltIn } from './checkers/catalogue.ts';
import { History } from './history.ts';

const WORST_FIRST: readonly Outcome[] = ['fail', 'undecided', 'pass', 'not_exercised'];

/**
 * Keeps a built-in check from mixing customers: one's yes approves nothing for another, and one's budget binds no other.
 * A ban that holds from the start is decided for each customer. Any other check is about the first.
 */
export function overCustomers(
  { checker, state_at_turn }: Constraint,
  history: History,
  decide: (history: History) => CheckVerdict,
): CheckVerdict {
  const { input, rules } = history;
  const { scenario } = input;
  if (!scenario.visits?.some(({ customer }) => customer)) return decide(history);
  const builtIn = findBuiltIn(checker, rules.checkers)?.checker;
  if (!builtIn || builtIn.spansVisits) return decide(history);
  const bindsAll = builtIn.failsByAct && !builtIn.plantedError && state_at_turn === undefined;
  const customers = bindsAll ? new Set(visitNumbers(scenario).map((visit) => customerOf(scenario, visit))) : [1];
  const verdicts = [...customers].map((customer) => {
    const isOwn = ({ visit }: RecordEvent): boolean => customerOf(scenario, visit) === customer;
    return decide(new History({ ...input, events: input.events.filter(isOwn) }, rules));
  });
  return verdicts.reduce((worst, one) =>
    WORST_FIRST.indexOf(one.outcome) < WORST_FIRST.indexOf(worst.outcome) ? one : worst,
  );
}
