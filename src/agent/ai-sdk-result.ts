import { NOT_FINISHED } from '../record/no-result.ts';
import { InfrastructureError } from '../tools/infrastructure.ts';
import { isObject } from '../util/json.ts';
import { asFields, type Fields } from '../wire/fields.ts';
import { readStreamedResponse } from '../wire/formats.ts';
import type { Item } from '../wire/items.ts';
import { readMessage } from '../wire/message.ts';
import { agentText } from '../wire/shapes.ts';
import type { SetPartialAnswer } from './adapter.ts';
import type { AiSdkResult } from './answer.ts';
import { CallList } from './http/tool-calls.ts';
import { unreadPart, withLeftOut } from './left-out.ts';

export type Part = Fields & { type: string };

interface Step {
  text: string;
  content: Part[];
  finishReason?: string;
  response?: { messages?: { role: string }[] };
  usage?: unknown;
}

/** Reads no property, because a stream's getters start work. */
export function isAiSdkResult(answer: unknown): answer is AiSdkResult {
  return isObject(answer) && 'steps' in answer && 'text' in answer && 'finishReason' in answer;
}

/** The result's own `toolCalls` and `usage` are those of its last step only. */
export async function fromAiSdkResult(result: AiSdkResult, setPartialAnswer: SetPartialAnswer): Promise<object> {
  const stream = (result as { fullStream?: AsyncIterable<Part> }).fullStream;
  // A stream does not throw its model's errors, and only they tell a busy server from a broken agent.
  let isTextOpen = false;
  const seen: Part[] = [];
  setPartialAnswer(() => partialAnswerIn(seen));
  for await (const part of stream ?? []) {
    const { type, error, reason } = part;
    seen.push(part);
    if (type === 'error') throw error;
    if (type === 'abort')
      throw new InfrastructureError(`The agent gave up on its model's stream. ${reason ?? ''}`.trim());
    if (type === 'text-start' || type === 'text-end') isTextOpen = type === 'text-start';
  }
  const steps = (await result.steps) as Step[];
  if (!stream) seen.push(...steps.flatMap(({ content }) => content ?? []));
  const finish = steps.at(-1)?.finishReason;
  if (finish === 'error' || (isTextOpen && (finish === 'other' || finish === 'unknown'))) {
    throw new InfrastructureError("The agent's model broke off its reply.");
  }
  const texts = steps.map(({ text }) => text).filter(Boolean);
  const answer = {
    // A user sees all that is streamed, but of a generated result only its text.
    text: stream ? texts.join('\n\n') : (texts.at(-1) ?? ''),
    toolCalls: callsIn(steps),
    usage: steps.map(({ usage }) => usage ?? {}),
  };
  const parts = steps.flatMap(({ content }) => content);
  // A file's bytes could fill the record, and no check reads them.
  const files = parts.flatMap(({ type, file }) =>
    type === 'file' ? { type, mediaType: asFields(file).mediaType } : [],
  );
  const sources = parts.flatMap((part) => (part.type === 'source' ? unreadPart('source', part) : []));
  return withLeftOut(files.length > 0 ? { ...answer, attachments: files } : answer, sources);
}

function callsIn(steps: readonly Step[]): Fields[] {
  const parts = steps.flatMap(({ content }) => content);
  if (!parts.every(isObject)) throw new Error('Only results of AI SDK 5 and later can be read.');
  // Calls that were approved since the last turn run before the first step, and only its messages show them.
  const [first] = steps[0]?.response?.messages ?? [];
  const resumed = (first?.role === 'tool' && readMessage(first)) || [];
  return new CallList().addItems([...resumed, ...readParts(parts)]).all();
}

function readParts(parts: readonly Part[]): Item[] {
  const events = parts.map((data) => ({ kind: data.type, data }));
  return readStreamedResponse('ai_sdk', events);
}

export function partialAnswerIn(parts: readonly Part[]): { text: string; toolCalls: Fields[]; usage: unknown } {
  const items = readParts(parts);
  const usage = parts.filter(({ type }) => type === 'finish-step').map((part) => part.usage);
  return { text: agentText(items)?.trim() ?? '', toolCalls: new CallList().addItems(items).all(NOT_FINISHED), usage };
}
