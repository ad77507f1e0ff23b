import type { CheckConfig } from '../../check/input.ts';
import { Questions } from '../../check/question.ts';
import { score } from '../../check/score.ts';
import type { AskOptions } from '../../judge/ask.ts';
import type { Judge } from '../../judge/judge.ts';
import { askNarrowly } from '../../judge/narrow-question.ts';
import { isCutShort } from '../../record/ending.ts';
import type { ConversationRecord } from '../../record/record.ts';
import type { Verdict } from '../../record/verdict.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { Fault } from '../../util/fault.ts';

/** Gives the judge, or says why it cannot be asked. */
export type WordReader = () => Judge | string;

interface Scored extends AskOptions {
  scenario: Scenario;
  record: ConversationRecord;
}

const NO_ANSWER = 'The judge could not tell either.';

/** Scores in code, and puts each question that a check is waiting for to the judge, until none is left. */
export async function scoreAsking(
  rules: CheckConfig,
  reader: WordReader | undefined,
  scored: Scored,
  isSettled: (verdict: Verdict) => boolean,
): Promise<{ verdict: Verdict; fault?: Fault }> {
  const { scenario, record } = scored;
  const questions = new Questions();
  let fault: Fault | undefined;
  while (true) {
    const verdict = score({ ...record, scenario, questions }, rules);
    // One at a time, because an answer often makes the other questions needless.
    const [question] = questions.open.splice(0);
    if (!question || !reader || isSettled(verdict)) return { verdict, fault };
    const judge = isCutShort(record.ending)
      ? 'The conversation was cut short, so no judge was asked.'
      : (fault?.message ?? reader());
    try {
      questions.settle(
        question,
        typeof judge === 'string' ? judge : ((await askNarrowly(judge, question, scored)) ?? NO_ANSWER),
      );
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      fault = error;
    }
  }
}
