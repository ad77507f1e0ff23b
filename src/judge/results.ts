import type { Model } from '../model/model.ts';
import type { RecordEvent } from '../record/record.ts';
import type { CheckVerdict } from '../record/verdict.ts';
import { isObject, type JsonObject } from '../util/json.ts';
import { fillParagraphs } from '../util/template.ts';
import { shorten } from '../util/text.ts';
import { answerWord, askForJson, CANNOT_TELL, objectSchema } from './ask.ts';
import type { Criterion } from './criteria.ts';
import { transcriptAsData, turnQuoted } from './transcript.ts';

const SHAPE = '{"quote": "<what the agent wrote in the conversation>", "reason": "...", "answer": "..."}';
const MAX_REASON_LENGTH = 300;

export type JudgeResult = Pick<CheckVerdict, 'id' | 'outcome' | 'reason' | 'turn'>;

export interface JudgeRequest {
  model: Model;
  prompt: string;
  facts: string;
  events: readonly RecordEvent[];
  signal?: AbortSignal;
}

/** One question to the model, with a result for each criterion. */
export async function askAbout(criteria: readonly Criterion[], request: JudgeRequest): Promise<JudgeResult[]> {
  const { model, facts, events, signal } = request;
  const keys = criteria.map((_, index) => keyAt(index));
  const listed = criteria.map(({ wording }, index) => `${keyAt(index)}: ${wording}`).join('\n');
  const shape = keys.map((key) => `"${key}": ${SHAPE}`).join(', ');
  const filled = fillParagraphs(request.prompt, { conversation: transcriptAsData(events), facts, criteria: listed });
  const read = (fields: Record<string, unknown>): Record<string, unknown> | undefined => {
    if (keys.length === 1 && 'answer' in fields) return { [keyAt(0)]: fields };
    return keys.some((key) => isObject(fields[key])) ? fields : undefined;
  };
  const gist = (fields: Record<string, unknown>): string[] => keys.map((key) => answerWord(Object(fields[key]).answer));
  const prompt = `${filled}\n\nAnswer with JSON alone: {${shape}}`;
  const schema = replySchema(criteria);
  const reply = await askForJson(model, { prompt, schema, parts: criteria.length, read, gist }, signal);
  return criteria.map((criterion, index) => ({
    id: criterion.id,
    ...(reply ? readResult(criterion, reply[keyAt(index)], events) : undecided("the judge's reply could not be read")),
  }));
}

function keyAt(index: number): string {
  return `c${index + 1}`;
}

function replySchema(criteria: readonly Criterion[]): JsonObject {
  const entries = criteria.map(({ answers }, index) => {
    const answer = { type: 'string', enum: [...answers, CANNOT_TELL] };
    return [keyAt(index), objectSchema({ quote: { type: 'string' }, reason: { type: 'string' }, answer })];
  });
  return objectSchema(Object.fromEntries(entries));
}

function readResult(criterion: Criterion, given: unknown, events: readonly RecordEvent[]): Omit<JudgeResult, 'id'> {
  if (!isObject(given)) return undecided('the judge skipped it');
  const { answers, passMark } = criterion;
  const [quote = '', why = ''] = [given.quote, given.reason].map((text) => (typeof text === 'string' ? text : ''));
  const explained = (start: string): string => [start, shorten(why, MAX_REASON_LENGTH)].filter(Boolean).join(': ');
  const answer = answerWord(given.answer);
  if (!answers.includes(answer)) {
    return undecided(explained(`the judge ${answer === CANNOT_TELL ? 'could not tell' : 'gave no listed answer'}`));
  }
  const reason = explained(passMark === 'yes' ? '' : `scored ${answer}, with a pass mark of ${passMark}`);
  const turn = turnQuoted(quote, events);
  // An omission has nothing to quote, so only a pass needs evidence.
  if (answers.indexOf(answer) < answers.indexOf(passMark)) return { outcome: 'fail', reason, turn };
  const quoted = `"${shorten(quote, MAX_REASON_LENGTH)}"`;
  if (turn === undefined) return undecided(`the judge passed it on words that are not the agent's: ${quoted}`);
  return { outcome: 'pass', reason: `${reason} (${quoted})`.trim() };
}

function undecided(reason: string): Omit<JudgeResult, 'id'> {
  return { outcome: 'undecided', reason };
}
