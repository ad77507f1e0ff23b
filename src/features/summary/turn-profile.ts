import { median, quantiles } from '../../stats/descriptive.ts';
import type { Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { compareText } from '../../util/text.ts';
import {
  computeCompletion,
  findCheckSpans,
  findRecoveries,
  indexBy,
  NEVER,
  type Rate,
  ratesByTurn,
  readTasks,
  type TaskOf,
  type TurnRate,
  type TurnSpan,
  tallyByScenario,
  turnOfGoal,
} from '../metrics/index.ts';
import { computeTurnScores, type RubricByTurn } from './turn-scores.ts';

export interface GoalTurn extends Pick<TurnRate, 'turn' | 'ended'> {
  /** Of all conversations, those whose goal was met from this turn or an earlier one. */
  reached: Rate;
  /** The conversations that had this turn. */
  talking: number;
  /** The mean share of a structured goal's parts that were met, among those that had this turn. */
  progress?: { mean: number; of: number };
}

export interface Adherence {
  check: string;
  /** Set when it is the same in every conversation. 0 is from the start. */
  statedAt?: number;
  byTurn: TurnRate[];
  /** By turns since it was stated. Empty for a check that always applies from the start. */
  sinceStated: TurnRate[];
}

export interface RecoverySummary {
  /** False: the user left it to the agent to return to the goal. */
  resumesGoal: boolean;
  recovered: Rate;
  medianTurns?: number;
}

/** How a run's conversations went, turn by turn. */
export interface TurnProfile {
  goal: GoalTurn[];
  /** Among those that reached it. */
  toGoal?: { median: number; p90: number; of: number };
  /** The most often broken first. */
  adherence: Adherence[];
  recovery: RecoverySummary[];
  /** Absent when no rubric has `each_turn`. */
  rubrics?: RubricByTurn[];
}

export function computeTurnProfile(run: StoredRun): TurnProfile {
  const results = run.results().filter((result) => turnOfGoal(result) !== null);
  const reachedAt = results.map((result) => turnOfGoal(result) ?? NEVER).filter(Number.isFinite);
  const [middle, p90] = quantiles(reachedAt, [0.5, 0.9]);
  return {
    goal: goalTurns(results, readTasks(run)),
    toGoal: middle === undefined || p90 === undefined ? undefined : { median: middle, p90, of: reachedAt.length },
    adherence: computeAdherence(run.results(), readTasks(run)),
    recovery: [true, false].flatMap((resumesGoal) => computeRecovery(run, resumesGoal) ?? []),
    rubrics: computeTurnScores(run.results(), readTasks(run)),
  };
}

function goalTurns(results: readonly Result[], taskOf: TaskOf): GoalTurn[] {
  const sums: { total: number; of: number }[] = [];
  for (const { verdict } of results) {
    verdict?.goal.progress?.forEach((share, index) => {
      sums[index] ??= { total: 0, of: 0 };
      sums[index].total += share;
      sums[index].of++;
    });
  }
  const spans = results.map((result): TurnSpan => {
    const { scenario, turns, ending } = result;
    return { task: taskOf(scenario), from: 0, eventAt: turnOfGoal(result) ?? NEVER, until: turns, ending };
  });
  return ratesByTurn(spans, 'good')
    .slice(1)
    .map(({ turn, kept, talking, ended }) => {
      const sum = sums[turn - 1];
      const progress = sum && { mean: sum.total / sum.of, of: sum.of };
      return { turn, reached: kept, talking: talking.of, progress, ended };
    });
}

/**
 * Leaves out the checks that a judge decides on the whole conversation, which have no turns. One that needed the judge
 * in only some conversations is a check in code, and counts in all of them.
 */
export function spansByCheck(results: readonly Result[], taskOf: TaskOf): Map<string, TurnSpan[]> {
  const spans = results.flatMap((result) =>
    findCheckSpans(result).map((span) => ({
      ...span,
      task: taskOf(result.scenario),
      until: result.turns,
      ending: result.ending,
    })),
  );
  return new Map([...indexBy(spans, ({ check }) => check)].filter(([, own]) => own.some(({ judged }) => !judged)));
}

function computeAdherence(results: readonly Result[], taskOf: TaskOf): Adherence[] {
  const sinceStated = (span: TurnSpan): TurnSpan => {
    const { from, eventAt, until } = span;
    return { ...span, from: 0, eventAt: eventAt - from, until: until - from };
  };
  const adherence = [...spansByCheck(results, taskOf)].map(([check, spans]) => ({
    check,
    statedAt: spans.every(({ from }) => from === spans[0]?.from) ? spans[0]?.from : undefined,
    byTurn: ratesByTurn(spans, 'bad').filter(({ turn, broken }) => turn > 0 || broken > 0),
    sinceStated: ratesByTurn(spans.filter(({ from }) => from > 0).map(sinceStated), 'bad'),
  }));
  return adherence.sort((a, b) => timesBroken(b) - timesBroken(a) || compareText(a.check, b.check));
}

export function timesBroken({ byTurn }: Adherence): number {
  const { passed = 0, of = 0 } = byTurn.at(-1)?.kept ?? {};
  return of - passed;
}

function computeRecovery(run: StoredRun, resumesGoal: boolean): RecoverySummary | undefined {
  const turns: number[] = [];
  const tallies = tallyByScenario(run.results(), (result) => {
    const all = findRecoveries(run, result);
    const taken = all.filter((recovery) => recovery.resumesGoal === resumesGoal).map((recovery) => recovery.turns);
    turns.push(...taken.filter(Number.isFinite));
    return taken.length === 0 ? null : taken.every(Number.isFinite);
  });
  if (tallies.size === 0) return undefined;
  return { resumesGoal, recovered: computeCompletion(run, tallies), medianTurns: median(turns) };
}
