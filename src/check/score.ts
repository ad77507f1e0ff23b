import { type Ending, isUnscoredEnding } from '../record/ending.ts';
import type { CheckVerdict, GoalVerdict, Verdict } from '../record/verdict.ts';
import type { CheckerSpec, Constraint } from '../scenario/scenario.ts';
import type { JsonObject } from '../util/json.ts';
import { goalVerdict } from './goal/goal.ts';
import { History } from './history.ts';
import type { CheckConfig, CheckInput } from './input.ts';
import { decide, runChecker, splitSpec } from './run-checker.ts';

const CRITICAL_BY_DEFAULT = ['never_call', 'never_say'];
/** They fail only for what the agent did, so no later turn could have put it right. */
const FAIL_BY_ACT = ['argument_bound', 'corrects_error', 'known_fact', 'never_call', 'never_say', 'only_after'];

export function isCritical({ checker = '', critical }: Pick<Constraint, 'checker' | 'critical'>): boolean {
  return critical ?? CRITICAL_BY_DEFAULT.includes(splitSpec(checker).name);
}

/** All that code can decide. A judge's verdicts are added with `verdictOf`. */
export function score(input: CheckInput & { ending: Ending }, rules: CheckConfig): Verdict {
  const history = new History(input, rules);
  const goal = goalVerdict(history);
  // Nothing can hold a conversation open that the agent ends, so haste could otherwise dodge a constraint.
  const hungUp = input.ending === 'agent_ended' && goal.outcome === 'pass';
  const checks = constraintsOf(history).flatMap((constraint): CheckVerdict[] => {
    if (constraint.checker === undefined) return [];
    if (!hungUp || turnStated(constraint, input) !== undefined) {
      const verdict = checkVerdict(constraint, constraint.checker, history, isUnscoredEnding(input.ending));
      return [isCritical(constraint) ? { ...verdict, critical: true } : verdict];
    }
    const reason = 'the agent ended the conversation before the user could state it';
    return [{ id: constraint.id, outcome: 'fail', turn: history.lastTurn, reason }];
  });
  return verdictOf(input.ending, goal, checks);
}

/** The uses of one ready-made checker that bound the agent in a conversation. */
export function settingsOfChecks(wanted: string, history: History): { settings: JsonObject; statedAt: number }[] {
  if (Object.hasOwn(history.rules.checkers, wanted)) return [];
  return constraintsOf(history).flatMap((constraint) => {
    const { name, settings } = splitSpec(constraint.checker ?? '');
    const statedAt = turnStated(constraint, history.input);
    return name === wanted && statedAt !== undefined ? [{ settings, statedAt }] : [];
  });
}

function constraintsOf({ input, rules }: History): Constraint[] {
  return [...input.scenario.constraints, ...(rules.everyConversation ?? [])];
}

export function verdictOf(ending: Ending, goal: GoalVerdict, checks: CheckVerdict[]): Verdict {
  return { passed: passedOf(ending, [goal, ...checks]), goal, checks };
}

function passedOf(ending: Ending, verdicts: readonly (GoalVerdict | CheckVerdict)[]): boolean | null {
  if (isUnscoredEnding(ending)) return null;
  if (ending === 'agent_error' || ending === 'unanswered') return false;
  if (verdicts.some(({ outcome }) => outcome === 'fail')) return false;
  return verdicts.some(({ outcome }) => outcome === 'undecided') ? null : true;
}

function checkVerdict(constraint: Constraint, spec: CheckerSpec, history: History, isCutShort: boolean): CheckVerdict {
  const { id } = constraint;
  const statedAt = turnStated(constraint, history.input);
  if (statedAt === undefined) return { id, outcome: 'not_exercised', reason: 'the user never got to state it' };
  const { turn, ...finding } = decide(spec, history, statedAt);
  const verdict = { id, ...finding, ...(statedAt > 0 && { stated_at: statedAt }) };
  if (finding.outcome !== 'fail') return verdict;
  const { name } = splitSpec(spec);
  const isAct = Object.hasOwn(history.rules.checkers, name) ? turn !== undefined : FAIL_BY_ACT.includes(name);
  if (isCutShort && !isAct) return { id, outcome: 'not_exercised', reason: 'the conversation was cut short' };
  const first = Math.max(statedAt, history.input.events[0]?.turn ?? 0);
  const fails = (prefix: History): boolean => runChecker(spec, prefix, statedAt).outcome === 'fail';
  const broken = turn ?? history.turnFromWhich(fails, first);
  return { ...verdict, turn: Math.min(Math.max(broken, first), history.lastTurn) };
}

/** 0 for a constraint that holds from the start, and undefined for a line that was not delivered. */
function turnStated({ id, state_at_turn: planned }: Constraint, { events }: CheckInput): number | undefined {
  if (planned === undefined) return 0;
  const line = `constraint:${id}`;
  return events.find(
    (event) => event.type === 'user' && (event.source === 'logged' ? event.turn === planned : event.line === line),
  )?.turn;
}
