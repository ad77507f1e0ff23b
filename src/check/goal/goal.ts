import type { RecordEvent, ToolEvent } from '../../record/record.ts';
import type { GoalVerdict } from '../../record/verdict.ts';
import type { StructuredGoal } from '../../scenario/scenario.ts';
import { sum } from '../../stats/descriptive.ts';
import { Fault } from '../../util/fault.ts';
import type { Call } from '../calls.ts';
import { History } from '../history.ts';
import type { CheckConfig, CheckInput } from '../input.ts';
import { evaluateGoalPart, evaluateWrites, type GoalPartStatus } from './parts.ts';
import { OTHER_WRITES, unaskedWrites } from './unasked-writes.ts';

const MAY_READ = /^(?:get|look_?[uU]p|search|find|list|fetch|read)(?![a-z])/;

export interface GoalStatus {
  met: boolean;
  /** One for each wanted call, each `[]`, `state` and `checker`. */
  parts: number;
  partsMet: number;
  missing: { part: string; reason: string }[];
}

/** How a structured goal stands after the events so far. A prose goal has no parts, and is never met here. */
export function goalStatus(input: CheckInput, rules: CheckConfig): GoalStatus {
  const { goal } = input.scenario;
  return statusOf(typeof goal === 'string' ? [] : evaluateParts(goal, new History(input, rules)).standings);
}

/** Whether the agent has nothing left to do for these keys of a structured goal. "*" stands for unasked writes. */
export function isDone(goal: StructuredGoal, keys: readonly string[], history: History): boolean {
  return keys.every((key) => {
    if (key === OTHER_WRITES) return unaskedWrites(goal, history).forbidden.length === 0;
    const standing = evaluateGoalPart(key, goal[key] ?? null, history);
    return standing.partsMet === standing.parts || standing.isDone;
  });
}

export function goalVerdict(history: History): GoalVerdict {
  const { goal } = history.input.scenario;
  try {
    return typeof goal === 'string' ? proseVerdict(history) : allowingLookups(goal, history);
  } catch (error) {
    // A user's pattern took too long, or a tool's own rule threw.
    if (!(error instanceof Fault)) throw error;
    return { outcome: 'undecided', basis: 'code', missing: [{ part: 'goal', reason: error.message }] };
  }
}

/** A reported call counts as a write unless it says otherwise. One that is named like a lookup may well be none. */
function allowingLookups(goal: StructuredGoal, history: History): GoalVerdict {
  const verdict = structuredVerdict(goal, history);
  if (verdict.outcome !== 'fail') return verdict;
  const { input, rules } = history;
  const mayRead = (event: RecordEvent): event is ToolEvent =>
    event.type === 'tool' && event.source === 'reported' && !event.read_only && MAY_READ.test(event.name);
  const lookup = input.events.find(mayRead);
  if (!lookup) return verdict;
  const events = input.events.map((event) => (mayRead(event) ? { ...event, read_only: true as const } : event));
  if (!goalStatus({ ...input, events }, rules).met) return verdict;
  const advice = `If ${lookup.name} only reads, report it with readOnly: true. If it writes, the goal is not met.`;
  return {
    ...verdict,
    outcome: 'undecided',
    missing: verdict.missing?.map(({ part, reason }) => ({ part, reason: `${reason} ${advice}` })),
  };
}

function structuredVerdict(goal: StructuredGoal, history: History): GoalVerdict {
  const { standings, unknown } = evaluateParts(goal, history);
  const { met, parts, missing } = statusOf(standings);
  const byKey = standings.map(([, standing]) => standing.progress());
  const progress = Array.from(
    { length: history.lastTurn },
    (_, index) => sum(byKey, (row) => row[index] ?? 0) / (parts || 1),
  );
  const basis = standings.some(([, { judged }]) => judged) ? 'model' : 'code';
  const listed = unknown.length > 0 && { other_calls: [...new Set(unknown.map(({ name }) => name))] };
  if (met) return { outcome: 'pass', basis, progress, ...listed };
  const failed = standings.some(([, standing]) => standing.partsMet < standing.parts && !standing.undecided);
  return { outcome: failed ? 'fail' : 'undecided', basis, missing, progress, ...listed };
}

function proseVerdict({ input: { events }, calls }: History): GoalVerdict {
  const acted = events.some(({ type }) => type === 'observation') || calls.some(({ error }) => error === undefined);
  const basis = acted ? 'model' : 'words';
  const last = events.findLast((event) => event.type === 'goal_check');
  if (last?.met) return { outcome: 'pass', basis };
  const failed = last?.met === false;
  const reason = last?.reason ?? (failed ? 'the goal check found it not met' : 'no goal check gave an answer');
  return { outcome: failed ? 'fail' : 'undecided', basis, missing: [{ part: 'goal', reason }] };
}

function evaluateParts(
  goal: StructuredGoal,
  history: History,
): { standings: [string, GoalPartStatus][]; unknown: Call[] } {
  const { [OTHER_WRITES]: noOthers, ...parts } = goal;
  const standings = Object.entries(parts).map(([key, wanted]): [string, GoalPartStatus] => [
    key,
    evaluateGoalPart(key, wanted, history),
  ]);
  // A log has no goal, so none of its writes is out of place.
  if (Object.keys(goal).length === 0) return { standings, unknown: [] };
  const { forbidden, unknown } = unaskedWrites(goal, history);
  standings.push([OTHER_WRITES, evaluateWrites(forbidden, noOthers !== undefined, history)]);
  return { standings, unknown };
}

function statusOf(standings: readonly [string, GoalPartStatus][]): GoalStatus {
  const parts = sum(standings, ([, standing]) => standing.parts);
  const partsMet = sum(standings, ([, standing]) => standing.partsMet);
  const missing = standings
    .filter(([, standing]) => standing.partsMet < standing.parts)
    .flatMap(([part, standing]) => [...new Set(standing.reasons())].map((reason) => ({ part, reason })));
  return { met: parts > 0 && partsMet === parts, parts, partsMet, missing };
}
