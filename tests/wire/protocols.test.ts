import { convertToModelMessages, generateText, simulateReadableStream, streamText, validateUIMessages } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { createAnthropic } from 'anthropic-for-ai-6';
import { createGoogleGenerativeAI } from 'google-for-ai-6';
import { expect, test } from 'vitest';
import { parseEvent } from '../../src/net/server-events.ts';
import { PROTOCOLS, readStreamedResponse, responseProtocol, streamProtocol } from '../../src/wire/formats.ts';
import { readWholeResponse } from '../../src/wire/message.ts';
import { json, play, saying } from '../agent/support.ts';
import { startServer } from '../support/stand-in.ts';

const toolCall = { id: 'c', function: { name: 'pay', arguments: '{"sum":5}' } };
const toolUse = { type: 'tool_use', id: 'c', name: 'pay', input: { sum: 5 } };
const functionCall = { type: 'function_call', call_id: 'c', name: 'pay', arguments: '{"sum":5}' };
const chunk = (delta) => ({ choices: [{ delta }] });
const gemini = (...parts) => ({ candidates: [{ content: { role: 'model', parts } }] });
const geminiCall = { functionCall: { name: 'pay', args: { sum: 5 } } };
const ollama = (message) => ({ model: 'm', done: true, message: { role: 'assistant', ...message } });

test.each([
  [
    'openai',
    { object: 'chat.completion', choices: [{ message: { content: 'a b', tool_calls: [toolCall] } }] },
    [chunk({ content: 'a' }), chunk({ content: ' ' }), chunk({ content: 'b', tool_calls: [toolCall] })],
  ],
  [
    'responses',
    {
      object: 'response',
      output: [{ type: 'message', content: [{ type: 'output_text', text: 'a b' }] }, functionCall],
    },
    [
      { type: 'response.output_text.delta', delta: 'a b' },
      { type: 'response.output_item.done', item: functionCall },
    ],
  ],
  [
    'anthropic',
    { type: 'message', stop_reason: 'tool_use', content: [{ type: 'text', text: 'a b' }, toolUse] },
    [
      { type: 'content_block_delta', delta: { text: 'a b' } },
      { type: 'content_block_start', content_block: { ...toolUse, input: {} } },
      ...['{"sum"', ':5}'].map((partial_json) => ({ type: 'content_block_delta', delta: { partial_json } })),
    ],
  ],
  [
    'gemini',
    gemini({ text: 'a b' }, geminiCall),
    [gemini({ text: 'a' }, { text: ' ' }), gemini({ text: 'b' }, geminiCall)],
  ],
  [
    'ollama',
    ollama({ content: 'a b', tool_calls: [toolCall] }),
    [ollama({ content: 'a' }), ollama({ content: ' b', tool_calls: [toolCall] })],
  ],
])('%s names itself, and gives the same items whole and streamed', (name, body, data) => {
  const events = data.map((one) => parseEvent(JSON.stringify(one)));
  expect([responseProtocol(body), streamProtocol(events)]).toEqual([name, name]);
  const items = readWholeResponse(name, body);
  expect(items).toMatchObject([
    { kind: 'agent', text: 'a b' },
    { kind: 'call', name: 'pay', args: { sum: 5 } },
  ]);
  expect(readStreamedResponse(name, events)).toEqual(items);
});

test("Gemini's request is its SDK's, and Anthropic's has the fields of its SDK's", async () => {
  const messages = ['user', 'assistant', 'user'].map((role, index) => ({ role, content: `m${index}` }));
  const sent = [];
  const fetch = async (_, { body }) => {
    sent.push(JSON.parse(body));
    throw new Error('recorded');
  };
  for (const create of [createGoogleGenerativeAI, createAnthropic]) {
    const model = create({ apiKey: 'x', fetch })('m');
    await expect(generateText({ model, messages, maxRetries: 0 })).rejects.toThrow('recorded');
  }
  const turn = { messages, conversationId: 'c', model: 'm' };
  expect(sent[0]).toMatchObject(PROTOCOLS.gemini.request(turn));
  expect(Object.keys(sent[1])).toEqual(Object.keys(PROTOCOLS.anthropic.request(turn)));
});

test.each(['pipeUIMessageStreamToResponse', 'pipeTextStreamToResponse'])(
  "format: ai_sdk talks to the SDK's usual route, with %s",
  async (pipe) => {
    const doStream = async ({ prompt }) => ({
      stream: simulateReadableStream({
        chunks: [
          { type: 'text-start', id: '0' },
          { type: 'text-delta', id: '0', delta: prompt.map(({ content }) => content[0].text).join('+') },
          { type: 'text-end', id: '0' },
          { type: 'finish', finishReason: { unified: 'stop' }, usage: { inputTokens: {}, outputTokens: {} } },
        ],
      }),
    });
    const { origin } = await startServer(async (body, response) => {
      const messages = await convertToModelMessages(await validateUIMessages(body));
      streamText({ model: new MockLanguageModelV3({ doStream }), messages })[pipe](response);
    });
    const { answers } = await play({ http: { url: origin, format: 'ai_sdk' } }, saying(['a', 'b']));
    expect(answers).toEqual(['a', 'a+a+b']);
  },
);

test('a format reads a response that does not name itself, and refuses one that names another', async () => {
  const reply = { message: 'ok', choices: [{ message: { content: 'Hi.' } }] };
  const { origin } = await startServer((_, response) => json(response, reply));
  expect((await play({ http: { url: origin, format: 'openai' } })).answers).toEqual(['Hi.']);
  expect((await play({ http: { url: origin, format: 'gemini' } })).record.ending).toBe('infrastructure_error');
  reply.object = 'chat.completion';
  await expect(play({ http: { url: origin, format: 'anthropic' } })).rejects.toThrow(/Write format: openai/);
});

test("a live agent's LangChain thread is read as a log's is", async () => {
  const message = (name, kwargs) => ({ lc: 1, type: 'constructor', id: ['langchain_core', 'messages', name], kwargs });
  const messages = [
    message('AIMessage', { content: 'Welcome.' }),
    message('HumanMessage', { content: 'hello' }),
    message('AIMessage', { content: '', tool_calls: [{ id: 'c', name: 'pay', args: { sum: 5 } }] }),
    message('ToolMessage', { tool_call_id: 'c', content: 'declined', status: 'error' }),
    message('AIMessage', { content: 'Sorry.' }),
  ];
  const { origin } = await startServer((_, response) => json(response, { messages }));
  const { answers, calls } = await play({ http: { url: origin, tool_calls: true } });
  expect([answers, calls]).toMatchObject([['Sorry.'], [{ name: 'pay', args: { sum: 5 }, error: 'declined' }]]);
});
