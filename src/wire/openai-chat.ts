import { isObject } from '../util/json.ts';
import { asFields, asList, asText, type Fields } from './fields.ts';
import type { Protocol } from './format.ts';
import {
  ATTACHMENT,
  AUDIO,
  call,
  IMAGE,
  type Item,
  omitted,
  type PartReader,
  REASONING,
  result,
  said,
  speakerOf,
} from './items.ts';

const readPart: PartReader = (part, speaker) => {
  switch (part.type) {
    case 'text':
      return said(speaker, part.text ?? part.content);
    case 'refusal':
      return said(speaker, part.refusal);
    case 'image_url':
      return [IMAGE];
    case 'input_audio':
      return [AUDIO];
    case 'file':
      return [ATTACHMENT];
    default:
      return undefined;
  }
};

/** What an assistant's message holds beside its content. */
export function readChatFields(message: Fields): Item[] {
  const items = said('agent', message.refusal);
  if (message.reasoning_content || message.reasoning) items.push(REASONING);
  if (message.audio) items.push(...said('agent', asFields(message.audio).transcript), AUDIO);
  const calls = message.tool_calls ?? message.toolCalls;
  if (calls && !Array.isArray(calls)) items.push(omitted('tool calls that are not a list'));
  for (const each of asList(calls)) items.push(readToolCall(each));
  if (message.function_call) items.push(readToolCall(message.function_call));
  return items;
}

/** OpenAI nests a call under `function` or `custom`. The others write the same things flat. */
export function readToolCall(value: unknown): Item {
  const { id, toolCallId, type: _type, index: _index, function: nested, custom, ...flat } = asFields(value);
  const fields = { ...flat, ...asFields(nested ?? custom) };
  const { name, toolName, tool_name, tool, arguments: text, args, input, ...stated } = fields;
  const more = Object.keys(stated).length > 0 ? { stated } : undefined;
  return call(id ?? toolCallId, name ?? toolName ?? tool_name ?? tool, text ?? args ?? input, more);
}

/** A message whose role is `tool`. Ollama names the tool in place of the call. */
export function readToolResult(message: Fields, content = message.content): Item[] {
  const { tool_call_id, toolCallId, id, name, tool_name, error, is_error, status } = message;
  const failed = Boolean(error ?? is_error) || status === 'error';
  const items = result(tool_call_id ?? toolCallId ?? id, name ?? tool_name, content ?? error, failed);
  if (typeof status === 'string') items[0].status = status;
  return items;
}

/** The other choices are alternative answers. */
function firstChoice(data: unknown): Fields {
  return asFields(asList(asFields(data).choices).find((choice) => isObject(choice) && !choice.index));
}

function textPiece(delta: unknown): string {
  const { refusal, content } = asFields(delta);
  if (!Array.isArray(content)) return asText(refusal) ?? asText(content) ?? '';
  return content.map((part) => (part?.type === 'text' ? part.text : '')).join('');
}

export const openAiChat: Protocol = {
  readPart,
  request: ({ model, messages }) => ({ model, messages }),
  isResponse: ({ object }) => object === 'chat.completion',
  messagesIn(body) {
    const { message } = firstChoice(body);
    return isObject(message) ? [{ role: 'assistant', ...message }] : [];
  },
  isEvent: (_, data) => isObject(firstChoice(data).delta),
  eventReader(items) {
    /** Only a call's first piece has its id. The others have its index. */
    const ids = new Map<unknown, unknown>();
    let step = 0;
    return (_, data) => {
      const choice = firstChoice(data);
      const delta = asFields(choice.delta);
      if (delta.tool_call_id) items.add(readToolResult(delta));
      else if (speakerOf(delta.role || 'assistant') === 'agent') items.appendText(textPiece(delta), step);
      for (const piece of asList(delta.tool_calls).filter(isObject)) {
        const { name, arguments: text } = isObject(piece.function) ? piece.function : piece;
        if (name && !items.hasCall(piece.id)) {
          ids.set(piece.index, piece.id || Symbol());
          items.add([call(piece.id, name, {})], ids.get(piece.index));
        }
        items.appendArguments(isObject(text) ? JSON.stringify(text) : text, ids.get(piece.index));
      }
      if (choice.finish_reason === 'tool_calls') step++;
    };
  },
  ending: 'a finish_reason',
  isFinished(events) {
    const choices = events.map(({ data }) => firstChoice(data));
    return Boolean(choices.findLast(({ finish_reason, delta }) => finish_reason || textPiece(delta))?.finish_reason);
  },
  stopReason(data) {
    const { finish_reason, delta } = firstChoice(data);
    if (finish_reason === 'tool_calls' || finish_reason === 'tool_use') return 'tool';
    return finish_reason || textPiece(delta) ? 'answer' : undefined;
  },
};
