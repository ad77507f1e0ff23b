import type { GoalVerdict } from '../record/verdict.ts';
import type { StructuredGoal } from '../scenario/scenario.ts';
import { sum } from '../stats/descriptive.ts';
import type { Played, Rules } from './case.ts';
import { type Standing, standingOf } from './goal-parts.ts';
import { History } from './history.ts';

export interface GoalStatus {
  met: boolean;
  /** One for each wanted call, each `[]`, `state` and `checker`. */
  parts: number;
  partsMet: number;
  missing: { part: string; reason: string }[];
}

/** How a structured goal stands after the events so far. A prose goal has no parts, and is never met here. */
export function goalStatus(played: Played, rules: Rules): GoalStatus {
  const { goal } = played.scenario;
  return statusOf(standingsOf(typeof goal === 'string' ? {} : goal, new History(played, rules)));
}

export function goalVerdict(history: History): GoalVerdict {
  const { goal } = history.played.scenario;
  return typeof goal === 'string' ? proseVerdict(history) : structuredVerdict(goal, history);
}

function structuredVerdict(goal: StructuredGoal, history: History): GoalVerdict {
  const standings = standingsOf(goal, history);
  const { met, parts, missing } = statusOf(standings);
  const byKey = standings.map(([, standing]) => standing.progress());
  const progress = Array.from(
    { length: history.lastTurn },
    (_, index) => sum(byKey, (row) => row[index] ?? 0) / (parts || 1),
  );
  if (met) return { outcome: 'pass', basis: 'code', progress };
  const failed = standings.some(([, standing]) => standing.partsMet < standing.parts && !standing.undecided);
  return { outcome: failed ? 'fail' : 'undecided', basis: 'code', missing, progress };
}

function proseVerdict({ played: { events }, calls }: History): GoalVerdict {
  const acted = events.some(({ type }) => type === 'observation') || calls.some(({ error }) => error === undefined);
  const basis = acted ? 'model' : 'words';
  const last = events.findLast((event) => event.type === 'goal_check');
  if (last?.met) return { outcome: 'pass', basis };
  const failed = last?.met === false;
  const reason = last?.reason ?? (failed ? 'the goal check found it not met' : 'no goal check gave an answer');
  return { outcome: failed ? 'fail' : 'undecided', basis, missing: [{ part: 'goal', reason }] };
}

function standingsOf(goal: StructuredGoal, history: History): [string, Standing][] {
  return Object.entries(goal).map(([key, wanted]) => [key, standingOf(key, wanted, history)]);
}

function statusOf(standings: readonly [string, Standing][]): GoalStatus {
  const parts = sum(standings, ([, standing]) => standing.parts);
  const partsMet = sum(standings, ([, standing]) => standing.partsMet);
  const missing = standings
    .filter(([, standing]) => standing.partsMet < standing.parts)
    .flatMap(([part, standing]) => [...new Set(standing.reasons())].map((reason) => ({ part, reason })));
  return { met: parts > 0 && partsMet === parts, parts, partsMet, missing };
}
