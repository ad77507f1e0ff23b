import { asText } from './fields.ts';
import { ATTACHMENT, call, IMAGE, type PartReader, REASONING, result, said } from './items.ts';

const HOSTED_CALL = /^(web_search|file_search|code_interpreter|computer|local_shell|shell)_call$/;

/** The Responses API puts calls, results and reasoning beside the messages, in the same shape as their parts. */
export const readResponsesPart: PartReader = (part, speaker) => {
  switch (part.type) {
    case 'input_text':
    case 'output_text':
      return said(speaker, part.text);
    case 'input_image':
    case 'image_generation_call':
    case 'computer_call_output':
      return [IMAGE];
    case 'input_file':
      return [ATTACHMENT];
    case 'reasoning':
      return [REASONING];
    case 'function_call':
    case 'custom_tool_call':
      return [call(part.call_id ?? part.callId ?? part.id, part.name, part.arguments ?? part.input)];
    case 'function_call_output':
    case 'function_call_result':
    case 'custom_tool_call_output':
    case 'local_shell_call_output':
    case 'shell_call_output':
      return result(part.call_id ?? part.callId ?? part.id, part.name, part.output);
    case 'mcp_call':
      return [
        call(part.id, part.name, part.arguments),
        ...result(part.id, part.name, part.error ?? part.output, Boolean(part.error)),
      ];
  }
  const hosted = HOSTED_CALL.exec(asText(part.type) ?? '')?.[1];
  if (!hosted) return undefined;
  const made = call(part.call_id ?? part.id, hosted, part.action ?? part.queries ?? part.code);
  if (part.call_id) return [made];
  return [made, ...result(part.id, hosted, part.results ?? part.outputs, part.status === 'failed')];
};
