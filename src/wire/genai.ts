import { asFields } from './fields.ts';
import type { WireFormat } from './format.ts';
import { ATTACHMENT, AUDIO, IMAGE, type PartReader, result } from './items.ts';
import { readToolCall } from './openai-chat.ts';

/** Parts of a message under OpenTelemetry's GenAI conventions. */
const readPart: PartReader = (part) => {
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

export const genAi: WireFormat = { readPart };
