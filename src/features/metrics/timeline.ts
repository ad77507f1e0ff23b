import { isUnscoredEnding } from '../../record/ending.ts';
import type { Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { counted } from '../../util/text.ts';
import { scoredChecks } from './results.ts';

// What happened at which turn of one conversation, read from its result. `NEVER` compares as later than every turn.

export const NEVER = Number.POSITIVE_INFINITY;

/** A check that was exercised in one conversation. */
export interface CheckSpan {
  check: string;
  /** When it was stated: 0 when it applied from the start. */
  from: number;
  /** When it was broken. */
  eventAt: number;
  /** A judge read the conversation as a whole, so the turn means little. */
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

/** The share of a structured goal's parts that were met after a turn. A finished conversation counts by its last. */
export function progressAt({ verdict, ending }: Result, turn: number): number | null {
  const progress = isUnscoredEnding(ending) ? undefined : verdict?.goal.progress;
  return progress ? (progress[Math.min(turn, progress.length) - 1] ?? 0) : null;
}

/** A check that was not exercised, or is undecided, says nothing about adherence. */
export function findCheckSpans(result: Result): CheckSpan[] {
  return scoredChecks(result).flatMap(({ id, outcome, turn = result.turns, stated_at = 0, judged = false, scores }) => {
    if (outcome !== 'pass' && outcome !== 'fail') return [];
    return { check: id, from: stated_at, eventAt: outcome === 'fail' ? turn : NEVER, judged: judged && !scores };
  });
}

/** One for each interruption that was delivered while there was still something to do. */
export function findRecoveries(run: Pick<StoredRun, 'scenarios'>, result: Result): Recovery[] {
  const scenario = run.scenarios().get(result.scenario)?.scenario;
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

/** As a rule of a release file spells it. */
export type TurnMetric =
  /** The check, or else every check, was unbroken by `at_turn`, or by `turns_after` it was stated, or else at all. */
  | { metric: 'adherence'; check?: string; at_turn?: number; turns_after?: number }
  | { metric: 'goal_reached'; by_turn: number }
  /** At least this share of a structured goal's parts was met. */
  | { metric: 'progress'; by_turn: number; share: number }
  /** After each interruption the goal advanced, within so many turns if given. */
  | { metric: 'recovery'; within?: number };

/**
 * The metric's outcome for each conversation of `run`, as `tallyByScenario` takes it; null where it does not apply.
 * A finished conversation counts by its last result, so that ending sooner or later cannot move a rate.
 */
export function turnMetric(run: Pick<StoredRun, 'scenarios'>, spec: TurnMetric): (result: Result) => boolean | null {
  switch (spec.metric) {
    case 'adherence': {
      const { check, at_turn = NEVER, turns_after = NEVER } = spec;
      const applies = (span: CheckSpan): boolean => span.check === (check ?? span.check) && span.from <= at_turn;
      const isKept = ({ from, eventAt }: CheckSpan): boolean =>
        eventAt === NEVER || eventAt > Math.min(at_turn, from + turns_after);
      return (result) => all(findCheckSpans(result).filter(applies), isKept);
    }
    case 'goal_reached':
      return (result) => {
        const turn = turnOfGoal(result);
        return turn === null ? null : turn <= spec.by_turn;
      };
    case 'progress':
      return (result) => {
        const share = progressAt(result, spec.by_turn);
        return share === null ? null : share >= spec.share;
      };
    case 'recovery':
      return (result) =>
        all(findRecoveries(run, result), ({ turns }) => turns < NEVER && turns <= (spec.within ?? NEVER));
  }
}

/** Such as "adherence to cap 3 turns after it was stated". */
export function describeTurnMetric(spec: TurnMetric): string {
  switch (spec.metric) {
    case 'adherence': {
      const at = spec.at_turn === undefined ? '' : ` at turn ${spec.at_turn}`;
      const after = spec.turns_after === undefined ? '' : ` ${counted(spec.turns_after, 'turn')} after it was stated`;
      return `adherence to ${spec.check ?? 'every check'}${at}${after}`;
    }
    case 'goal_reached':
      return `goal reached by turn ${spec.by_turn}`;
    case 'progress':
      return `${Math.round(spec.share * 100)}% of the goal met by turn ${spec.by_turn}`;
    case 'recovery':
      return `recovery ${spec.within === undefined ? 'after' : `within ${counted(spec.within, 'turn')} of`} an interruption`;
  }
}

function all<Item>(items: readonly Item[], holds: (item: Item) => boolean): boolean | null {
  return items.length === 0 ? null : items.every(holds);
}
