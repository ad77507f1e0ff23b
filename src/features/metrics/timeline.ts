import { isUnscoredEnding } from '../../record/ending.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import type { Result } from '../../store/result.ts';

// The course of one conversation, read from its result. `NEVER` compares as later than every turn.

export const NEVER = Number.POSITIVE_INFINITY;

/** A check that was put to the test in one conversation. */
export interface CheckSpan {
  check: string;
  /** 0 when it held from the start. */
  statedAt: number;
  brokenAt: number;
  judged: boolean;
}

export interface Recovery {
  resumesGoal: boolean;
  /** From the interruption to the next step toward the goal. 0 is in the answer to the interruption itself. */
  turns: number;
}

/** The turn from which the goal stayed met. Null when the conversation does not tell. */
export function turnOfGoal({ verdict, ending, turns }: Result): number | null {
  if (!verdict || isUnscoredEnding(ending) || verdict.goal.outcome === 'undecided') return null;
  const { outcome, progress } = verdict.goal;
  if (outcome === 'fail') return NEVER;
  return progress ? Math.min(progress.findLastIndex((share) => share < 1) + 2, Math.max(1, turns)) : turns;
}

/** The share of a structured goal's parts that were met after a turn. A conversation that has ended keeps its last. */
export function progressAt({ verdict, ending }: Result, turn: number): number | null {
  const progress = isUnscoredEnding(ending) ? undefined : verdict?.goal.progress;
  return progress ? (progress[Math.min(turn, progress.length) - 1] ?? 0) : null;
}

/** A check that was not exercised, or is undecided, says nothing about adherence. */
export function findCheckSpans({ verdict, ending, turns }: Result): CheckSpan[] {
  const holds: CheckSpan[] = [];
  for (const { id, outcome, turn, stated_at, judged } of verdict && !isUnscoredEnding(ending) ? verdict.checks : []) {
    if (outcome !== 'pass' && outcome !== 'fail') continue;
    const brokenAt = outcome === 'fail' ? (turn ?? turns) : NEVER;
    holds.push({ check: id, statedAt: stated_at ?? 0, brokenAt, judged: judged ?? false });
  }
  return holds;
}

/** One for each interruption that was delivered while there was still something to do. */
export function recoveriesOf(result: Result, scenario: Scenario | undefined): Recovery[] {
  const reachedAt = turnOfGoal(result);
  if (!scenario || reachedAt === null) return [];
  const progress = result.verdict?.goal.progress;
  return scenario.interruptions.flatMap(({ at_turn: at, resumes_goal: resumesGoal }) => {
    const before = progress?.[at - 2] ?? 0;
    if (at > result.turns || reachedAt < at || before === 1) return [];
    const step = progress?.findIndex((share, index) => index >= at - 1 && share > before) ?? -1;
    return [{ resumesGoal, turns: (step < 0 ? reachedAt : step + 1) - at }];
  });
}
