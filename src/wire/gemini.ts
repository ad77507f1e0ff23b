import { isObject } from '../util/json.ts';
import { asFields, asList, asText, type Fields } from './fields.ts';
import type { Protocol } from './format.ts';
import { ATTACHMENT, call, type PartReader, REASONING, result, said } from './items.ts';

/** Gemini's parts have no `type`. Google's Agent Development Kit writes them into its spans in snake case. */
const readPart: PartReader = (part, speaker) => {
  if (part.type !== undefined) return undefined;
  if (part.thought) return [REASONING];
  if (typeof part.text === 'string') return said(speaker, part.text);
  const made = asFields(part.functionCall ?? part.function_call);
  if (made.name) return [call(made.id, made.name, made.args)];
  const answer = asFields(part.functionResponse ?? part.function_response);
  if (answer.name) return result(answer.id, answer.name, answer.response);
  return (part.inlineData ?? part.inline_data ?? part.fileData ?? part.file_data) ? [ATTACHMENT] : undefined;
};

/** These end a response without saying that it is whole. */
const NOT_AN_ENDING = /^(?:OTHER|CONTINUATION|FINISH_REASON_UNSPECIFIED)$/i;

/** An app's own `candidates`, such as people or search results, have none of these fields. */
function isResponse({ candidates }: Fields): boolean {
  return Array.isArray(candidates) && candidates.some((one) => one?.content?.parts || one?.finishReason);
}

/** The other candidates are alternative answers. */
function firstCandidate(data: unknown): { parts: Fields[]; role: unknown; finishReason?: string } {
  const { content, finishReason } = asFields(asList(asFields(data).candidates)[0]);
  const { parts, role = 'model' } = asFields(content);
  return { parts: asList(parts).filter(isObject), role, finishReason: asText(finishReason) };
}

export const gemini: Protocol = {
  readPart,
  request: ({ messages }) => ({
    contents: messages.map(({ role, content }) => ({
      role: role === 'user' ? role : 'model',
      parts: [{ text: content }],
    })),
  }),
  isResponse,
  messagesIn: (body) => (isResponse(body) ? [firstCandidate(body)] : []),
  isEvent: (_, data) => isResponse(data),
  eventReader: (items) => (_, data) => {
    const { parts, role } = firstCandidate(data);
    for (const part of parts) {
      if (typeof part.text !== 'string' || part.thought) items.add(readPart(part, 'agent') ?? []);
      else if (role !== 'user') items.appendText(part.text);
    }
  },
  ending: 'a finishReason',
  isFinished(events) {
    const candidates = events.map(({ data }) => firstCandidate(data));
    const last = candidates.findLast(({ finishReason, parts }) => finishReason || parts.some(isSpokenText));
    return last?.finishReason !== undefined && !NOT_AN_ENDING.test(last.finishReason);
  },
  brokeOff: (events) =>
    NOT_AN_ENDING.test(events.flatMap(({ data }) => firstCandidate(data).finishReason ?? []).at(-1) ?? ''),
  stopReason(data) {
    if (asFields(data.promptFeedback).blockReason) return 'withheld';
    const { parts, finishReason = 'STOP' } = firstCandidate(data);
    if (!/^(?:STOP|MAX_TOKENS)$/i.test(finishReason) && !NOT_AN_ENDING.test(finishReason)) return 'withheld';
    // Gemini ends a request for a tool as it ends an answer, so only the call itself shows one.
    const last = parts
      .flatMap((part) => readPart(part, 'agent') ?? [])
      .findLast(({ kind }) => kind === 'call' || kind === 'result');
    if (last?.kind === 'call') return 'tool';
    return last || parts.some(isSpokenText) ? 'answer' : undefined;
  },
};

function isSpokenText({ text, thought }: Fields): boolean {
  return Boolean(text) && !thought;
}
