import { goalSetupKey } from '../cassette/keys.ts';
import type { Model } from '../model/model.ts';
import type { GoalCheckEvent, RecordEvent } from '../record/record.ts';
import { describeFacts } from '../scenario/describe.ts';
import type { JsonObject } from '../util/json.ts';
import { fillParagraphs } from '../util/template.ts';
import { shorten } from '../util/text.ts';
import { type AskOptions, acceptsUndecided, answerWord, askForJson, objectSchema } from './ask.ts';
import type { Probe, Prober } from './probe.ts';
import { GOAL_CASES, toEvents } from './probe-cases.ts';
import { transcriptAsData, transcriptVariants } from './transcript.ts';

type GoalAnswer = Pick<GoalCheckEvent, 'met' | 'reason'>;

/** The model that decides prose goals. It never sees the role-play. */
export interface GoalJudge {
  model: Model;
  modelName: string;
  /** Of the model's settings and the prompt. */
  version: string;
  prompt: string;
  prober: Prober;
}

export interface GoalQuestion extends AskOptions {
  goal: string;
  facts: JsonObject;
  events: readonly RecordEvent[];
}

const [TEXT, MET] = [{ type: 'string' }, { type: 'boolean' }];
const MAX_QUOTE_LENGTH = 300;
const STATUSES = ['done', 'asking', 'failed', 'other'];
const WITH_STATUS = objectSchema({ quote: TEXT, status: { type: 'string', enum: STATUSES }, met: MET });
/** For a project's own prompt that asks for no status. */
const WITH_REASON = objectSchema({ reason: TEXT, met: MET });
const GOAL_ANSWER = { field: 'met', read, gist: ({ met }: GoalAnswer) => met };

/** Has the conversation so far accomplished the goal? */
export async function askGoal(judge: GoalJudge, question: GoalQuestion): Promise<GoalCheckEvent> {
  const { goal, events, recorder, signal } = question;
  const facts = describeFacts(question.facts);
  const turn = events.findLast(({ type }) => type === 'agent')?.turn ?? 0;
  let distrust: string | undefined;
  const { reply } = await recorder.call<GoalAnswer>(
    {
      kind: 'goal_check',
      setup: goalSetupKey(recorder.masks, { version: judge.version, goal, facts }),
      request: recorder.masks.digest(transcriptAsData(events)),
      turn,
      model: judge.modelName,
      accepts: ({ met }) => met !== null || acceptsUndecided(question),
      keeps: () => distrust === undefined,
    },
    async (withUsage) => {
      distrust = await judge.prober.whyDistrusted(
        goalProbe(judge),
        recorder.unrecorded('goal_check')(judge.model),
        signal,
      );
      if (distrust) return { met: null, reason: distrust };
      return askModel(withUsage(judge.model), judge.prompt, { goal, facts, events }, signal);
    },
  );
  return { type: 'goal_check', turn, ...reply };
}

export function goalProbe({ prompt }: Pick<GoalJudge, 'prompt'>): Probe<(typeof GOAL_CASES)[number]> {
  return {
    role: 'prose goals',
    prompt,
    cases: GOAL_CASES,
    isRight: async ({ goal, lines, isMet }, model, signal) =>
      (await askModel(model, prompt, { goal, facts: '', events: toEvents(lines) }, signal)).met === isMet,
  };
}

async function askModel(
  model: Model,
  template: string,
  { goal, facts, events }: { goal: string; facts: string; events: readonly RecordEvent[] },
  signal?: AbortSignal,
): Promise<GoalAnswer> {
  const schema = template.includes('"status"') ? WITH_STATUS : WITH_REASON;
  let answer: GoalAnswer | undefined;
  for (const variant of transcriptVariants(events)) {
    const prompt = fillParagraphs(template, { goal, facts, conversation: transcriptAsData(variant) });
    answer = await askForJson(model, { prompt, schema, ...GOAL_ANSWER }, signal);
    if (!answer?.met) break;
  }
  return answer ?? { met: null, reason: 'The model did not answer yes or no.' };
}

/** A small model says yes too readily, so its yes has to agree with the status that it gave. */
function read({ met, reason, quote, status }: Record<string, unknown>): GoalAnswer | undefined {
  const word = answerWord(met);
  if (word !== 'yes' && word !== 'no') return undefined;
  const given = STATUSES.find((one) => one === answerWord(status));
  const why = given && typeof quote === 'string' ? `${given}: "${shorten(quote, MAX_QUOTE_LENGTH)}"` : reason;
  return { met: word === 'yes' && (given ?? 'done') === 'done', ...(typeof why === 'string' && { reason: why }) };
}
