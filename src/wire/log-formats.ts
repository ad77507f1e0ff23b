import { decoded } from '../util/exact-json.ts';
import { isObject } from '../util/json.ts';
import { asFields, asList, asText, type Fields } from './fields.ts';
import type { WireFormat } from './format.ts';
import { ATTACHMENT, AUDIO, IMAGE, type PartReader, result, speakerOf } from './items.ts';
import { readToolCall } from './openai-chat.ts';

// The formats that define messages only, and no request or response.

const CLASS_SUFFIX = /Message(?:Chunk)?$/;

/** The message may have been dumped as it is, serialised, or stored in a chat history. */
function fromLangChain(message: Fields): Fields | undefined {
  const inner = [message.kwargs, message.data].find(isObject) ?? message;
  if (inner.content === undefined) return undefined;
  const className = message.lc === undefined ? undefined : asList(message.id).at(-1);
  const role = asText(inner.role ?? className ?? inner.type ?? message.type)?.replace(CLASS_SUFFIX, '');
  return speakerOf(role) && { ...inner, role };
}

export const langChain: WireFormat = { toChatMessage: fromLangChain };

/** LangChain may keep the provider's own fields, tool calls among them, only under `additional_kwargs`. */
export function withProviderFields(message: Fields): Fields {
  if (message.additional_kwargs === undefined && message.invalid_tool_calls === undefined) return message;
  const provider = asFields(message.additional_kwargs);
  const calls = [...asList(message.tool_calls), ...asList(message.invalid_tool_calls)];
  if (calls.length === 0) return { ...provider, ...message, tool_calls: provider.tool_calls };
  return { ...provider, ...message, tool_calls: calls, function_call: undefined };
}

/** Parts of a message under OpenTelemetry's GenAI conventions. */
const readGenAiPart: PartReader = (part) => {
  switch (part.type) {
    case 'tool_call':
      return [readToolCall(part)];
    case 'tool_call_response': {
      const [item, ...rest] = result(part.id, part.name, part.response ?? part.result);
      // Microsoft's Agent Framework wraps what the tool returned.
      const wrapper = asFields(item.value);
      if (wrapper.type !== 'function_result') return [item, ...rest];
      return result(part.id, part.name, wrapper.exception ?? wrapper.result, Boolean(wrapper.exception));
    }
    case 'blob':
    case 'uri':
      return [part.modality === 'image' ? IMAGE : part.modality === 'audio' ? AUDIO : ATTACHMENT];
    default:
      return undefined;
  }
};

export const genAi: WireFormat = { readPart: readGenAiPart };

function fromShareGpt({ from, value }: Fields): Fields | undefined {
  if (typeof from !== 'string' || value === undefined) return undefined;
  if (from !== 'function_call') return { role: from, content: value };
  return { role: 'assistant', tool_calls: [decoded(value)].flat() };
}

export const shareGpt: WireFormat = { toChatMessage: fromShareGpt };
