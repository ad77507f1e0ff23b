import type { RecordEvent } from '../record/record.ts';
import type { CheckVerdict, TurnScore } from '../record/verdict.ts';
import { Fault } from '../util/fault.ts';
import { askJudge, type Judge, type JudgeQuestion, type JudgeVerdict } from './judge.ts';

/**
 * Scores each answer on rubrics that have `each_turn`. The judge sees the conversation only up to that answer, so no
 * later turn colours a score. After a fault, the scores so far stand and the rest are undecided.
 */
export async function askAtEachTurn(
  judge: Judge,
  question: JudgeQuestion,
): Promise<{ checks: CheckVerdict[]; fault?: Fault }> {
  const { criteria, events } = question;
  const answered: { turn: number; verdicts: JudgeVerdict[] }[] = [];
  let fault: Fault | undefined;
  for (const turn of criteria.length > 0 ? listAnsweredTurns(events) : []) {
    let verdicts: JudgeVerdict[] = [];
    try {
      if (!fault) verdicts = await askJudge(judge, { ...question, events: events.filter((one) => one.turn <= turn) });
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      fault = error;
    }
    answered.push({ turn, verdicts });
  }
  const checks = criteria.map(({ id }, index) =>
    combine(
      id,
      answered.map(({ turn, verdicts }) => ({
        outcome: 'undecided',
        reason: fault?.message,
        ...verdicts[index],
        turn,
      })),
    ),
  );
  return { checks, fault };
}

/** A greeting answers nothing. */
function listAnsweredTurns(events: readonly RecordEvent[]): number[] {
  return [...new Set(events.flatMap(({ type, turn }) => (type === 'agent' && turn > 0 ? turn : [])))];
}

/** The check fails at the first answer below the pass mark. */
function combine(id: string, turns: readonly (TurnScore & Pick<CheckVerdict, 'reason'>)[]): CheckVerdict {
  const scores = turns.map(({ turn, outcome, score }): TurnScore => ({ turn, outcome, score }));
  const first = (wanted: TurnScore['outcome']): (typeof turns)[number] | undefined =>
    turns.find(({ outcome }) => outcome === wanted);
  const [failed, undecided] = [first('fail'), first('undecided')];
  const shared = { id, judged: true, scores } as const;
  if (failed) return { ...shared, outcome: 'fail', turn: failed.turn, reason: failed.reason };
  if (undecided) return { ...shared, outcome: 'undecided', reason: `at turn ${undecided.turn}, ${undecided.reason}` };
  return first('pass')
    ? { ...shared, outcome: 'pass' }
    : { ...shared, outcome: 'not_exercised', reason: 'it applied to no answer' };
}
