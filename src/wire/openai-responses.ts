import { NOT_RUN } from '../record/no-result.ts';
import { isObject } from '../util/json.ts';
import { valueAt } from '../util/json-path.ts';
import { asFields, asList, asText } from './fields.ts';
import { lastEvent, type Protocol } from './format.ts';
import { ATTACHMENT, call, IMAGE, type PartReader, REASONING, rawResult, result, said } from './items.ts';

const HOSTED_CALL = /^(web_search|file_search|code_interpreter|computer|local_shell|shell)_call$/;

/** The Responses API puts calls, results and reasoning beside the messages, in the same shape as their parts. */
const readPart: PartReader = (part, speaker) => {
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
    case 'mcp_approval_request':
      return [call(part.id, part.name, part.arguments), rawResult(part.id, NOT_RUN, true)];
  }
  const hosted = HOSTED_CALL.exec(asText(part.type) ?? '')?.[1];
  if (!hosted) return undefined;
  const stated = { readOnly: hosted.endsWith('_search') };
  const made = call(part.call_id ?? part.id, hosted, part.action ?? part.queries ?? part.code, { stated });
  if (part.call_id) return [made];
  return [made, ...result(part.id, hosted, part.results ?? part.outputs, part.status === 'failed')];
};

export const openAiResponses: Protocol = {
  readPart,
  toChatMessage: (item) => readPart(item, 'agent') && { role: 'assistant', content: [item] },
  request: ({ model, messages }) => ({ model, input: messages }),
  isResponse: ({ object }) => object === 'response',
  messagesIn: ({ output }) =>
    asList(output).map((item) => (asFields(item).type === 'message' ? { role: 'assistant', ...asFields(item) } : item)),
  isEvent: (kind) => /^response\.(?:created|output_text\.delta|output_item\.)/.test(kind),
  eventReader(items) {
    const seen = new Set<unknown>();
    const addItem = (item: unknown): void => {
      if (!isObject(item) || seen.has(item.id ?? item)) return;
      seen.add(item.id ?? item);
      if (item.type !== 'message') items.add(readPart(item, 'agent') ?? []);
      // Deltas that name no item are taken to be those of the only message.
      else if (!items.hasMessage(item.id) && !items.hasMessage(null)) {
        for (const { text, refusal } of asList(item.content).filter(isObject))
          items.appendText(text ?? refusal, item.id ?? null);
      }
    };
    return (kind, data) => {
      if (/^response\.(?:output_text|refusal)\.delta$/.test(kind)) items.appendText(data.delta, data.item_id ?? null);
      if (kind === 'response.output_item.done') addItem(data.item);
      if (kind === 'response.completed') asList(valueAt(data, 'response.output')).forEach(addItem);
    };
  },
  ending: 'a response.completed event',
  isFinished: (events) => lastEvent(events, /^response\./)?.kind === 'response.completed',
  brokeOff: (events) => lastEvent(events, /^response\.output_item\./)?.kind === 'response.output_item.added',
  stopReason(data) {
    const { output } = isObject(data.response) ? data.response : data;
    if (!Array.isArray(output)) return undefined;
    return output.at(-1)?.type === 'function_call' ? 'tool' : 'answer';
  },
};
