import { isObject, type JsonObject } from '../base/json.ts';
import { type Model, RESENDS_AFTER_NO_TOKENS } from '../model/model.ts';

/** Room for a short reason, and then for a model that reasons before it answers. */
const MAX_TOKENS = [300, 300, 4000];
const TOKENS_PER_FURTHER_PART = 200;

export interface Question<Answer> {
  prompt: string;
  /** The answer's shape, for servers that can enforce one. Plain text is read too. */
  schema: JsonObject;
  /** How many answers the reply holds. */
  parts?: number;
  /** Undefined when the reply does not answer the question. */
  read(fields: Record<string, unknown> | undefined, text: string): Answer | undefined;
}

/** Asks at temperature 0, a bounded number of times. Undefined when no reply could be read. */
export async function ask<Answer>(
  model: Model,
  { prompt, schema, parts = 1, read }: Question<Answer>,
  signal?: AbortSignal,
): Promise<Answer | undefined> {
  let hiccups = 0;
  for (let attempt = 0; attempt < MAX_TOKENS.length; ) {
    const content = attempt === 0 ? prompt : `${prompt}\n\nAnswer with that JSON and nothing else.`;
    const maxTokens = (MAX_TOKENS[attempt] ?? 0) + (parts - 1) * TOKENS_PER_FURTHER_PART;
    const request = { temperature: 0, seed: attempt, maxTokens, schema };
    const reply = await model({ messages: [{ role: 'user', content }], ...request }, signal);
    const text = reply.text.replace(/^[\s\S]*<\/think>/, '').trim();
    const answer = reply.finish === 'length' ? undefined : read(fieldsIn(text), text);
    if (answer !== undefined) return answer;
    if (text !== '' || reply.usage.outputTokens > 0 || hiccups++ >= RESENDS_AFTER_NO_TOKENS) attempt++;
  }
  return undefined;
}

/** Models fence their JSON, or put a sentence before it. */
function fieldsIn(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
