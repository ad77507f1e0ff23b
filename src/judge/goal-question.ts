import { goalSetupKey } from '../cassette/keys.ts';
import type { Model } from '../model/model.ts';
import type { GoalCheckEvent, RecordEvent } from '../record/record.ts';
import { describeFacts } from '../scenario/describe.ts';
import type { JsonObject } from '../util/json.ts';
import { fillParagraphs } from '../util/template.ts';
import { type AskOptions, acceptsUndecided, answerWord, askForJson, objectSchema } from './ask.ts';
import { transcriptAsData, transcriptVariants } from './transcript.ts';

type GoalAnswer = Pick<GoalCheckEvent, 'met' | 'reason'>;

/** The model that decides prose goals. It never sees the role-play. */
export interface GoalJudge {
  model: Model;
  modelName: string;
  /** Of the model's settings and the prompt. */
  version: string;
  prompt: string;
}

export interface GoalQuestion extends AskOptions {
  goal: string;
  facts: JsonObject;
  events: readonly RecordEvent[];
}

const SCHEMA = objectSchema({ reason: { type: 'string' }, met: { type: 'boolean' } });
const GOAL_ANSWER = { schema: SCHEMA, field: 'met', read, gist: ({ met }: GoalAnswer) => met };

/** Has the conversation so far accomplished the goal? */
export async function askGoal(judge: GoalJudge, question: GoalQuestion): Promise<GoalCheckEvent> {
  const { goal, events, recorder, signal } = question;
  const facts = describeFacts(question.facts);
  const turn = events.findLast(({ type }) => type === 'agent')?.turn ?? 0;
  const { reply } = await recorder.call<GoalAnswer>(
    {
      kind: 'goal_check',
      setup: goalSetupKey(recorder.masks, { version: judge.version, goal, facts }),
      request: recorder.masks.digest(transcriptAsData(events)),
      turn,
      model: judge.modelName,
      accepts: ({ met }) => met !== null || acceptsUndecided(question),
    },
    async (withUsage) => {
      let answer: GoalAnswer | undefined;
      for (const variant of transcriptVariants(events)) {
        const prompt = fillParagraphs(judge.prompt, { goal, facts, conversation: transcriptAsData(variant) });
        answer = await askForJson(withUsage(judge.model), { prompt, ...GOAL_ANSWER }, signal);
        if (!answer?.met) break;
      }
      return answer ?? { met: null, reason: 'The model did not answer yes or no.' };
    },
  );
  return { type: 'goal_check', turn, ...reply };
}

function read({ met, reason }: Record<string, unknown>): GoalAnswer | undefined {
  const word = answerWord(met);
  if (word !== 'yes' && word !== 'no') return undefined;
  return { met: word === 'yes', ...(typeof reason === 'string' && { reason }) };
}
