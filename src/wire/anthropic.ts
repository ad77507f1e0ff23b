import { isObject } from '../util/json.ts';
import { asFields } from './fields.ts';
import { lastEvent, type Protocol } from './format.ts';
import { ATTACHMENT, call, IMAGE, type PartReader, REASONING, result } from './items.ts';

const readPart: PartReader = (part) => {
  switch (part.type) {
    case 'tool_use':
    case 'mcp_tool_use':
      return [call(part.id, part.name, part.input)];
    case 'server_tool_use':
      return [call(part.id, part.name, part.input, { stated: { readOnly: /search|fetch/.test(String(part.name)) } })];
    case 'thinking':
    case 'redacted_thinking':
      return [REASONING];
    case 'image':
      return [IMAGE];
    case 'document':
      return [ATTACHMENT];
  }
  // Each server-side tool has a result type of its own, but all name their call in this way.
  if (part.tool_use_id === undefined) return undefined;
  return result(part.tool_use_id, undefined, part.content, part.is_error === true);
};

/** The API requires a limit, and every model allows this one. */
const MAX_TOKENS = 4096;

export const anthropic: Protocol = {
  readPart,
  request: ({ model, messages }) => ({ model, max_tokens: MAX_TOKENS, messages }),
  isResponse: ({ type, stop_reason, content }) =>
    type === 'message' && stop_reason !== undefined && Array.isArray(content),
  messagesIn: ({ content }) => (Array.isArray(content) ? [{ role: 'assistant', content }] : []),
  isEvent: (kind, { message }) =>
    kind === 'content_block_delta' || (kind === 'message_start' && Array.isArray(asFields(message).content)),
  eventReader(items) {
    let callId: unknown;
    /** Citations split one message into many blocks, so only other kinds of block start a new one. */
    let message = 0;
    return (kind, { content_block: block, delta }) => {
      if (kind === 'message_start') message++;
      if (kind === 'content_block_start' && isObject(block)) {
        callId = block.id;
        if (block.type === 'text') items.appendText(block.text, message);
        else message++;
        // A streamed call starts with an empty input, and its arguments follow as text.
        items.add(readPart(block, 'agent') ?? []);
      }
      if (kind !== 'content_block_delta' || !isObject(delta)) return;
      items.appendText(delta.text, message);
      items.appendArguments(delta.partial_json, callId);
    };
  },
  ending: 'a message_stop event',
  isFinished: (events) => /^message_(?:stop|delta)$/.test(lastEvent(events, /^(?:message|content_block)_/)?.kind ?? ''),
  brokeOff: (events) => lastEvent(events, /^content_block_(?:start|stop)$/)?.kind === 'content_block_start',
  stopReason(data) {
    const { stop_reason } = isObject(data.delta) ? data.delta : data;
    if (!stop_reason) return undefined;
    return stop_reason === 'tool_use' ? 'tool' : 'answer';
  },
};
