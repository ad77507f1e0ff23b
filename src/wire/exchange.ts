import { isObject } from '../util/json.ts';
import { asFields, asList, decodedTwice } from './fields.ts';
import { type Item, isSystem, type ModelExchange, omitted, said, unknownShape } from './items.ts';
import { readContent, readMessage, readMessages } from './message.ts';
import { readChatFields } from './openai-chat.ts';

const MESSAGE_LISTS = ['messages', 'conversations', 'conversation', 'contents', 'input', 'prompt'];

/** Undefined when the input holds no messages. */
export function readExchange(input: unknown, output: unknown): ModelExchange | undefined {
  const asked = readRequest(decodedTwice(input));
  if (!asked) return undefined;
  const response = decodedTwice(output);
  if (response === null) return { input: asked, output: [] };
  const answered = readResponse(response) ?? [unknownShape('response')];
  // The Responses API repeats the instructions in its answer, and some tracers record them only there.
  const instructions = asked.some(isSystem) ? [] : readContent(asFields(response).instructions, 'system');
  // A graph returns its whole state, question included.
  const question = asked.findLast((item) => item.kind === 'user');
  const end = answered.findLastIndex(
    (item) => item.kind === 'user' && question?.kind === 'user' && item.text === question.text,
  );
  if (end < 0) return { input: [...instructions, ...asked], output: answered };
  return { input: [...asked.filter(isSystem), ...answered.slice(0, end + 1)], output: answered.slice(end + 1) };
}

function readRequest(request: unknown): Item[] | undefined {
  if (typeof request === 'string') return said('user', request);
  // LangChain's callbacks get a batch of message lists.
  if (Array.isArray(request))
    return request.length === 0 ? [] : readMessages(request.some(Array.isArray) ? request.flat() : request);
  if (!isObject(request)) return undefined;
  for (const key of MESSAGE_LISTS) {
    const value = decodedTwice(request[key]);
    const isPrompt = typeof value === 'string' && (key === 'input' || key === 'prompt');
    const items = isPrompt || Array.isArray(value) ? readRequest(value) : undefined;
    if (!items) continue;
    const gemini =
      request.systemInstruction ?? request.system_instruction ?? asFields(request.config).system_instruction;
    return readContent(request.system ?? request.instructions ?? gemini, 'system').concat(items);
  }
  return undefined;
}

function readResponse(response: unknown): Item[] | undefined {
  if (typeof response === 'string') return said('agent', response);
  if (Array.isArray(response))
    return response.length === 0 ? [] : (readMessages(response) ?? readContent(response, 'agent'));
  if (!isObject(response)) return undefined;
  const choices = asList(response.choices ?? response.candidates ?? response.generations).flat();
  if (choices.length > 0) {
    const { message, content, text } = asFields(choices[0]);
    const alternatives = choices.slice(1).map(() => omitted('alternative answer'));
    return readResponse(message ?? content ?? text)?.concat(alternatives);
  }
  const message = readMessage(response);
  if (message) return message;
  const list = [response.messages, asFields(response.response).messages, response.output].find(Array.isArray);
  if (list) return readResponse(list);
  if (Array.isArray(response.steps)) return response.steps.flatMap((step) => readResponse(step) ?? []);
  const content = response.message ?? response.content ?? response.text ?? response.output;
  const calls = Array.isArray(content) ? [] : readChatFields(response);
  if (content === undefined && calls.length === 0) return undefined;
  return (readMessage(content) ?? readContent(content, 'agent')).concat(calls);
}
