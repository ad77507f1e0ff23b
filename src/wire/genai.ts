import { asFields } from './fields.ts';
import { ATTACHMENT, AUDIO, call, IMAGE, type PartReader, result } from './items.ts';

/** Parts of a message under OpenTelemetry's GenAI conventions. */
export const readGenAiPart: PartReader = (part) => {
  switch (part.type) {
    case 'tool_call':
      return [call(part.id, part.name, part.arguments ?? part.args)];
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
