import { asFields, asList, type Fields } from './fields.ts';
import type { Item } from './items.ts';
import { ATTACHMENT, AUDIO, call, IMAGE, omitted, type PartReader, REASONING, said } from './items.ts';

export const readChatPart: PartReader = (part, speaker) => {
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
function readToolCall(value: unknown): Item {
  const outer = asFields(value);
  const inner = asFields(outer.function ?? outer.custom ?? outer);
  return call(outer.id ?? outer.toolCallId, inner.name ?? inner.toolName, inner.arguments ?? inner.args ?? inner.input);
}
