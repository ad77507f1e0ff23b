import type { TurnScore } from '../../record/verdict.ts';
import { sum } from '../../stats/descriptive.ts';
import type { Result } from '../../store/result.ts';
import { computeRate, type Endings, indexBy, type Rate, scoredChecks, type TaskOf } from '../metrics/index.ts';

export interface MeanScore {
  mean: number;
  of: number;
}

/** One turn of a rubric. Every conversation that has the rubric is in exactly one of the counts. */
export interface ScoredTurn {
  turn: number;
  /** The answers that have a score, and how many of them reach the pass mark. */
  atMark: Rate;
  /** Their mean. Conversations that go well end, so it can fall although no agent got worse. */
  score?: MeanScore;
  /** The mean of each conversation's latest score, so that one which has ended still counts. */
  latest?: MeanScore;
  notApplicable: number;
  undecided: number;
  /** The agent gave no answer in this turn, or broke down and so was not judged at all. */
  notJudged: number;
  ended: Endings;
}

export interface RubricByTurn {
  rubric: string;
  byTurn: ScoredTurn[];
}

interface Followed {
  result: Result;
  scores: Map<number, TurnScore>;
  latest?: number;
}

/** Undefined when no rubric has `each_turn`. */
export function computeTurnScores(results: readonly Result[], taskOf: TaskOf): RubricByTurn[] | undefined {
  const followed = results.flatMap((result) =>
    scoredChecks(result).flatMap(({ id, scores }) =>
      scores ? { id, result, scores: new Map(scores.map((score) => [score.turn, score])) } : [],
    ),
  );
  if (followed.length === 0) return undefined;
  return [...indexBy(followed, ({ id }) => id)].map(([rubric, all]) => ({ rubric, byTurn: follow(all, taskOf) }));
}

function follow(all: readonly Followed[], taskOf: TaskOf): ScoredTurn[] {
  const rows: ScoredTurn[] = [];
  const ended: Endings = {};
  const lastScores: number[] = [];
  for (let turn = 1, talking = all; ; turn++) {
    for (const { result, latest } of talking.filter(({ result }) => result.turns < turn)) {
      ended[result.ending] = (ended[result.ending] ?? 0) + 1;
      if (latest !== undefined) lastScores.push(latest);
    }
    talking = talking.filter(({ result }) => result.turns >= turn);
    if (talking.length === 0) return rows;
    for (const one of talking) one.latest = one.scores.get(turn)?.score ?? one.latest;
    const answers = talking.map(({ result, scores }) => ({ task: taskOf(result.scenario), ...scores.get(turn) }));
    const count = (among: typeof answers, wanted?: TurnScore['outcome']): number =>
      among.filter(({ outcome }) => outcome === wanted).length;
    const scored = answers.filter(({ score }) => score !== undefined);
    const byTask = [...indexBy(scored, ({ task }) => task).values()];
    rows.push({
      turn,
      atMark: computeRate(byTask.map((own) => ({ passed: count(own, 'pass'), of: own.length }))),
      score: meanScore(scored.flatMap(({ score }) => score ?? [])),
      latest: meanScore([...lastScores, ...talking.flatMap(({ latest }) => latest ?? [])]),
      notApplicable: count(answers, 'not_exercised'),
      undecided: count(answers, 'undecided'),
      notJudged: count(answers),
      ended: { ...ended },
    });
  }
}

function meanScore(scores: readonly number[]): MeanScore | undefined {
  return scores.length > 0 ? { mean: sum(scores, (score) => score) / scores.length, of: scores.length } : undefined;
}
