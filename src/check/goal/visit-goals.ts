import type { RecordEvent } from '../../record/record.ts';
import type { GoalVerdict } from '../../record/verdict.ts';
import { type GoalScope, goalScopes } from '../../scenario/visits.ts';
import { sum } from '../../stats/descriptive.ts';
import { standingWrites } from '../calls.ts';
import { History } from '../history.ts';
import type { CheckConfig, CheckInput } from '../input.ts';
import { fitsAny } from '../names.ts';

/** The visits of one goal, as a conversation that starts from the state which the earlier ones left. Its events may grow. */
export function inScope(input: CheckInput, { scenario, from, to }: GoalScope, rules: CheckConfig): CheckInput {
  if (from === 1 && to === Infinity) return input;
  const earlier = input.events.filter(({ visit = 1 }) => visit < from);
  const { state } = new History({ ...input, events: earlier }, rules);
  return {
    ...input,
    scenario: { ...scenario, state },
    get events(): RecordEvent[] {
      return input.events.filter(({ visit = 1 }) => visit >= from && visit <= to);
    },
  };
}

/** Every goal has to be met. One whose visit was never reached is undecided, and the ending says why. */
export function verdictOverVisits(history: History, decide: (history: History) => GoalVerdict): GoalVerdict {
  const { input, rules, lastTurn } = history;
  const scopes = goalScopes(input.scenario);
  const verdicts = scopes.flatMap((scope) => {
    const own = { ...inScope(input, scope, rules) };
    if (scope.from > 1 && own.events.length === 0) return [];
    const firstTurn = own.events.find(({ type }) => type === 'user')?.turn ?? 1;
    return { ...decide(new History(own, rules)), from: scope.from, firstTurn };
  });
  const has = (outcome: GoalVerdict['outcome']): boolean => verdicts.some((verdict) => verdict.outcome === outcome);
  const missing = verdicts.flatMap(({ from, missing = [] }) =>
    missing.map((miss) => ({ ...miss, reason: `in visit ${from}, ${miss.reason}` })),
  );
  const otherCalls = [...new Set(verdicts.flatMap(({ other_calls = [] }) => other_calls))];
  const shareAfter = (turn: number): number =>
    sum(verdicts, ({ progress = [], firstTurn }) =>
      turn < firstTurn ? 0 : (progress[turn - 1] ?? progress.at(-1) ?? 0),
    );
  return {
    outcome: has('fail') ? 'fail' : has('undecided') || verdicts.length < scopes.length ? 'undecided' : 'pass',
    basis: verdicts.some(({ basis }) => basis === 'model') ? 'model' : 'code',
    ...(missing.length > 0 && { missing }),
    progress: Array.from({ length: lastTurn }, (_, index) => shareAfter(index + 1) / scopes.length),
    ...(otherCalls.length > 0 && { other_calls: otherCalls }),
  };
}

/** A prose goal is the first visit's. A write in a later one may have undone or repeated its work, which nothing reads. */
export function verdictOnFirstVisit({ input, rules }: History, decide: (history: History) => GoalVerdict): GoalVerdict {
  const scenario = { ...input.scenario, visits: undefined };
  const historyOf = (isLater: boolean): History =>
    new History({ ...input, scenario, events: input.events.filter(({ visit }) => Boolean(visit) === isLater) }, rules);
  const verdict = decide(historyOf(false));
  const allowed = [...(rules.allow ?? []), ...(scenario.allow ?? [])];
  const write = standingWrites(historyOf(true).calls).find(({ name }) => !fitsAny(allowed, name));
  if (verdict.outcome !== 'pass' || !write) return verdict;
  const reason = `The goal was met in the first visit, but ${write.name} wrote in a later one, at turn ${write.turn}. Write the goal as calls or a state, or list ${write.name} under allow.`;
  return { ...verdict, outcome: 'undecided', missing: [{ part: 'goal', reason }] };
}
