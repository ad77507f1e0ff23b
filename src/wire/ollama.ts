import { isObject } from '../util/json.ts';
import { asFields, asList, type Fields } from './fields.ts';
import type { Protocol } from './format.ts';
import { statesOutcome } from './items.ts';
import { readToolCall, readToolResult } from './openai-chat.ts';

function isResponse({ model, done, message, response }: Fields): boolean {
  const hasAnswer = isObject(message) || typeof response === 'string';
  return typeof model === 'string' && typeof done === 'boolean' && hasAnswer;
}

/** `/api/chat` sends a message, and `/api/generate` only its text. */
function messageIn({ message, response }: Fields): Fields {
  return { role: 'assistant', content: response, ...asFields(message) };
}

export const ollama: Protocol = {
  request: ({ model, messages }) => ({ model, messages }),
  isResponse,
  messagesIn: (body) => (isResponse(body) ? [messageIn(body)] : []),
  isEvent: (_, data) => isResponse(data),
  eventReader: (items) => (_, data) => {
    const message = isResponse(data) ? messageIn(data) : {};
    if (message.role === 'tool') items.add(readToolResult(message));
    if (message.role === 'assistant') items.appendText(message.content);
    items.add(asList(message.tool_calls).map(readToolCall));
  },
  ending: '"done": true',
  isFinished: (events) => events.map(({ data }) => asFields(data).done).findLast((done) => done !== undefined) === true,
  stopReason(data) {
    if (!isResponse(data)) return undefined;
    // Ollama ends a request for a tool as it ends an answer, so only a call with no outcome shows one.
    const { content, tool_calls } = messageIn(data);
    const calls = asList(tool_calls).filter(isObject);
    if (calls.some((made) => !statesOutcome(made))) return 'tool';
    return content || calls.length > 0 ? 'answer' : undefined;
  },
};
