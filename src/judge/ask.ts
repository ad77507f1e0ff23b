import type { Recorder } from '../cassette/recorder.ts';
import { type Model, RESENDS_AFTER_NO_TOKENS } from '../model/model.ts';
import { jsonIn } from '../util/exact-json.ts';
import type { JsonObject } from '../util/json.ts';
import { isObject } from '../util/json.ts';
import { withoutReasoning } from '../util/reasoning.ts';

/** Room for a short reason, and then for a model that reasons before it answers. */
const MAX_TOKENS = [300, 300, 4000];
const TOKENS_PER_FURTHER_PART = 200;

type Fields = Record<string, unknown>;

export const CANNOT_TELL = 'cannot tell';

/** What every recorded question to a judge takes. */
export interface AskOptions {
  recorder: Recorder;
  /** Ask again about what the recording left undecided. */
  retryUndecided?: boolean;
  signal?: AbortSignal;
}

/** Whether a recorded "cannot tell" is replayed. It always is where no model may be called. */
export function acceptsUndecided({ recorder, retryUndecided }: AskOptions): boolean {
  return !retryUndecided || recorder.callsNothing;
}

interface JsonQuestion<Answer> {
  prompt: string;
  /** The answer's shape, for servers that can enforce one. Plain text is read too. */
  schema: JsonObject;
  /** How many answers the reply holds. */
  parts?: number;
  /** A reply with no JSON is taken, whole, for the value of this field. */
  field?: string;
  /** Undefined when the fields do not answer the question. */
  read(fields: Fields): Answer | undefined;
  /** The part of an answer that decides, without its reasons. */
  gist?(answer: Answer): unknown;
}

/** The JSON Schema of an object with exactly these properties. */
export function objectSchema(properties: JsonObject): JsonObject {
  return { type: 'object', properties, required: Object.keys(properties), additionalProperties: false };
}

/** Asks at temperature 0, a bounded number of times. Undefined when no reply could be read. */
export async function askForJson<Answer>(
  model: Model,
  question: JsonQuestion<Answer>,
  signal?: AbortSignal,
): Promise<Answer | undefined> {
  const { prompt, schema, parts = 1 } = question;
  let emptyReplies = 0;
  for (let attempt = 0; attempt < MAX_TOKENS.length; ) {
    const content = attempt === 0 ? prompt : `${prompt}\n\nAnswer with that JSON and nothing else.`;
    const maxTokens = (MAX_TOKENS[attempt] ?? 0) + (parts - 1) * TOKENS_PER_FURTHER_PART;
    const request = { temperature: 0, seed: attempt, maxTokens, schema };
    const reply = await model({ messages: [{ role: 'user', content }], ...request }, signal);
    const text = withoutReasoning(reply.text).trim();
    const answer = reply.finish === 'length' ? undefined : await readAnswer(text, question);
    if (answer !== undefined) return answer;
    if (text !== '' || reply.usage.outputTokens > 0 || emptyReplies++ >= RESENDS_AFTER_NO_TOKENS) attempt++;
  }
  return undefined;
}

/** Asks for `{"label": …}`. Undefined when the model gives none of the labels. */
export function askForLabel<Label extends string>(
  model: Model,
  prompt: string,
  labels: readonly Label[],
  signal?: AbortSignal,
): Promise<Label | undefined> {
  const schema = objectSchema({ label: { type: 'string', enum: [...labels] } });
  const read = ({ label }: Fields): Label | undefined => labels.find((one) => one === answerWord(label));
  return askForJson(model, { prompt, schema, field: 'label', read }, signal);
}

/** A reply that holds two different answers, such as a draft or one copied from the conversation, gives none. */
async function readAnswer<Answer>(text: string, question: JsonQuestion<Answer>): Promise<Answer | undefined> {
  const { field, read, gist = (answer) => answer } = question;
  const objects = await parseObjects(text);
  const candidates = objects.length === 0 && field ? [{ [field]: text }] : objects;
  const answers = candidates.map(read).filter((answer) => answer !== undefined);
  return new Set(answers.map((answer) => JSON.stringify(gist(answer)))).size === 1 ? answers.at(-1) : undefined;
}

/** A reply with more than this is no answer, and repairing each piece of it would only cost time. */
const MAX_OBJECTS = 20;
const STRING_OR_BRACE = /"(?:[^"\\]|\\.)*"|[{}]/gs;

/** The JSON objects in a model's reply. Models fence their JSON, write around it, and get its punctuation wrong. */
export async function parseObjects(reply: string): Promise<Fields[]> {
  const objects: Fields[] = [];
  for (const text of bracedParts(reply).slice(0, MAX_OBJECTS)) {
    const value = jsonIn(text) ?? (await repairJson(text));
    if (isObject(value)) objects.push(value);
  }
  return objects;
}

async function repairJson(text: string): Promise<unknown> {
  const { jsonrepair } = await import('jsonrepair');
  try {
    return jsonIn(jsonrepair(text));
  } catch {
    return undefined;
  }
}

/** The outermost `{…}` spans. One that is never closed runs to the end. */
function bracedParts(reply: string): string[] {
  if (!reply.includes('{')) return [];
  const text = reply.slice(reply.indexOf('{'));
  const parts: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of text.matchAll(STRING_OR_BRACE)) {
    if (token === '{' && depth++ === 0) start = index;
    else if (token === '}' && depth > 0 && --depth === 0) parts.push(text.slice(start, index + 1));
  }
  return depth > 0 ? [...parts, text.slice(start)] : parts;
}

/** A field's value as one of the answers on offer would be spelt: `**Yes.**` and `true` are both "yes". */
export function answerWord(given: unknown): string {
  const word = String(given)
    .toLowerCase()
    .replaceAll('_', ' ')
    .replace(/^[\s*`"']+|[\s*`"'.!]+$/g, '');
  if (word === 'true' || word === 'false') return word === 'true' ? 'yes' : 'no';
  return word;
}
