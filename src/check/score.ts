import { type Ending, isAgentFailure, isUnscoredEnding } from '../record/ending.ts';
import type { UserEvent } from '../record/record.ts';
import type { CheckVerdict, FaultVerdict, GoalVerdict, Verdict } from '../record/verdict.ts';
import type { CheckerSpec, Constraint } from '../scenario/scenario.ts';
import { BUILT_IN_CHECKERS, type BuiltInCheck, findBuiltIn, splitSpec } from './checkers/catalogue.ts';
import { overCustomers } from './customers.ts';
import { faultVerdicts } from './faults.ts';
import { goalVerdict } from './goal/goal.ts';
import { History } from './history.ts';
import type { CheckConfig, CheckInput } from './input.ts';
import { own } from './match.ts';
import { decide, runChecker } from './run-checker.ts';

export function isCritical({ checker = '', critical }: Pick<Constraint, 'checker' | 'critical'>): boolean {
  return critical ?? own(BUILT_IN_CHECKERS, splitSpec(checker).name)?.critical ?? false;
}

/** All that code can decide. A judge's verdicts are added with `combineVerdicts`. */
export function score(input: CheckInput & { ending: Ending }, rules: CheckConfig): Verdict {
  const history = new History(input, rules);
  const goal = goalVerdict(history);
  // An agent that ends the conversation early would otherwise avoid a constraint that the user has yet to state.
  const hungUp = input.ending === 'agent_ended' && goal.outcome === 'pass';
  const checks = history.constraints.flatMap((constraint): CheckVerdict[] => {
    if (constraint.checker === undefined) return [];
    if (!hungUp || turnStated(constraint, input) !== undefined) {
      const { checker } = constraint;
      const verdict = overCustomers(constraint, history, (part) =>
        checkVerdict(constraint, checker, part, isUnscoredEnding(input.ending)),
      );
      return [isCritical(constraint) ? { ...verdict, critical: true } : verdict];
    }
    const reason = 'the agent ended the conversation before the user could state it';
    return [{ id: constraint.id, outcome: 'fail', turn: history.lastTurn, reason }];
  });
  return combineVerdicts(input.ending, goal, checks, faultVerdicts(history));
}

/** The built-in checks that applied in a conversation, each with the turn from which it did. */
export function builtInChecks({ constraints, input, rules }: History): (BuiltInCheck & { statedAt: number })[] {
  return constraints.flatMap((constraint) => {
    const builtIn = findBuiltIn(constraint.checker, rules.checkers);
    const statedAt = turnStated(constraint, input);
    return builtIn && statedAt !== undefined ? { ...builtIn, statedAt } : [];
  });
}

/** Whether a check that has not passed yet allows the agent another answer. */
export function isAnswerDue(history: History): boolean {
  return history.constraints.some((constraint) => {
    const { checker: spec } = constraint;
    const builtIn = findBuiltIn(spec, history.rules.checkers);
    if (!spec || !builtIn?.checker.allowsAnswer?.(builtIn.settings, history)) return false;
    const { outcome } = checkVerdict(constraint, spec, history, false);
    return outcome === 'fail' || outcome === 'undecided';
  });
}

export function combineVerdicts(
  ending: Ending,
  goal: GoalVerdict,
  checks: CheckVerdict[],
  faults: FaultVerdict[] = [],
): Verdict {
  const passed = combineOutcomes(ending, [goal, ...checks, ...faults]);
  return faults.length > 0 ? { passed, goal, checks, faults } : { passed, goal, checks };
}

function combineOutcomes(
  ending: Ending,
  verdicts: readonly (GoalVerdict | CheckVerdict | FaultVerdict)[],
): boolean | null {
  if (isUnscoredEnding(ending)) return null;
  if (isAgentFailure(ending)) return false;
  if (verdicts.some(({ outcome }) => outcome === 'fail')) return false;
  return verdicts.some(({ outcome }) => outcome === 'undecided') ? null : true;
}

function checkVerdict(constraint: Constraint, spec: CheckerSpec, history: History, isUnscored: boolean): CheckVerdict {
  const { id } = constraint;
  const statedAt = turnStated(constraint, history.input);
  if (statedAt === undefined) return { id, outcome: 'not_exercised', reason: 'the user never got to state it' };
  const { turn, ...finding } = decide(spec, history, statedAt);
  const verdict = { id, ...finding, ...(statedAt > 0 && { stated_at: statedAt }) };
  if (finding.outcome !== 'fail') return verdict;
  const builtIn = findBuiltIn(spec, history.rules.checkers);
  const isAct = builtIn ? builtIn.checker.failsByAct : turn !== undefined;
  if (isUnscored && !isAct) return { id, outcome: 'not_exercised', reason: 'the conversation was cut short' };
  const first = Math.max(statedAt, history.input.events[0]?.turn ?? 0);
  const fails = (prefix: History): boolean => runChecker(spec, prefix, statedAt).outcome === 'fail';
  const broken = turn ?? history.turnFromWhich(fails, first);
  return { ...verdict, turn: Math.min(Math.max(broken, first), history.lastTurn) };
}

/** 0 for a constraint that holds from the start, and undefined for a line that was not delivered. */
function turnStated({ id, state_at_turn: planned }: Constraint, { events }: CheckInput): number | undefined {
  if (planned === undefined) return 0;
  const statesIt = ({ source, turn, line }: UserEvent): boolean =>
    source === 'logged' ? turn === planned : line?.kind === 'constraint' && line.id === id;
  return events.find((event) => event.type === 'user' && statesIt(event))?.turn;
}
