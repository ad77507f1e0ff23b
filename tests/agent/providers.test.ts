import { describe, expect, test } from 'vitest';
import { startServer } from '../support/stand-in.ts';
import { play } from './support.ts';

const body = (value) => ['application/json', JSON.stringify(value, null, 2)];
const sse = (...events) => [
  'text/event-stream',
  events.map((data) => `data: ${JSON.stringify(data)}\r\n\r\n`).join(''),
];
const lines = (...events) => ['application/x-ndjson', events.map((data) => `${JSON.stringify(data)}\n`).join('')];

// The fields are those of GenerateContentResponse in @google/genai, and of ChatResponse in ollama.
const gemini = (parts, finishReason, role = 'model') => ({
  candidates: [{ content: { role, parts }, finishReason, index: 0 }],
  modelVersion: 'gemini-2.5-flash',
});
const says = (text, finishReason) => gemini([{ text }], finishReason);
const functionCall = (sum) => ({ functionCall: { name: 'pay', args: { sum } } });
const functionResponse = (response) => ({ functionResponse: { name: 'pay', response } });
const ollama = (message, done = false) => ({
  model: 'qwen3',
  message: { role: 'assistant', content: '', ...message },
  done,
});
const DONE = { ...ollama({}, true), done_reason: 'stop' };
const toolCall = (sum) => ({ function: { name: 'pay', arguments: { sum } } });
const toolMessage = (content) => ({ role: 'tool', tool_name: 'pay', content });
const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });

async function overHttp([type, content], settings = {}) {
  const { origin } = await startServer((_, response) => response.writeHead(200, { 'content-type': type }).end(content));
  return play({ http: { url: origin, ...settings } });
}

describe('the answer', () => {
  const thought = gemini([{ text: 'x', thought: true }]);
  test.each([
    ['Gemini', sse(thought, says('Do'), says('ne.'), says('', 'STOP'), { usageMetadata: {} })],
    ['Gemini without alt=sse', body([thought, says('Do'), says('ne.', 'STOP')])],
    ['Gemini at its token limit', sse(says('Done.', 'MAX_TOKENS'))],
    ['Gemini, asked again', sse(gemini([], 'MALFORMED_FUNCTION_CALL'), says('Done.', 'STOP'))],
    ['Gemini among other events', sse({ type: 'status', message: 'x' }, says('Done.', 'STOP'))],
    ["Ollama's chat", lines(ollama({ thinking: 'x' }), ollama({ content: 'Do' }), ollama({ content: 'ne.' }), DONE)],
    [
      "Ollama's generate",
      lines(
        { model: 'qwen3', response: '', thinking: 'x', done: false },
        { model: 'qwen3', response: 'Do', done: false },
        { model: 'qwen3', response: 'ne.', done: true },
      ),
    ],
    ["an app's candidates", body({ candidates: [{ text: 'Ann' }], message: 'Done.' })],
    ["an app's streamed candidates", sse({ candidates: [{ name: 'Ann' }] }, { text: 'Done.' })],
    ['chunks with null fields', sse(chunk({ content: 'Done.', tool_call_id: null, tool_calls: null }, 'stop'))],
    [
      'chunks that go on after a call',
      ['text/event-stream', `${sse(chunk({}, 'tool_calls'), chunk({ content: 'Done.' }))[1]}data: [DONE]\n\n`],
    ],
  ])('of %s', async (_, reply) => {
    expect((await overHttp(reply)).answers).toEqual(['Done.']);
  });

  test('may hold a Unicode line separator in JSON Lines', async () => {
    expect((await overHttp(lines(ollama({ content: 'a\u2028b' }), DONE))).answers).toEqual(['a\u2028b']);
  });

  test('has a break where a call came between', async () => {
    const reply = sse(gemini([{ text: 'One.' }, functionCall(1)], 'STOP'), says('Two.', 'STOP'));
    expect((await overHttp(reply)).answers).toEqual(['One.\n\nTwo.']);
  });
});

describe('no answer', () => {
  const unfinished = /before the answer was finished/;
  const refused = { error: { code: 401, message: 'x', status: 'UNAUTHENTICATED' } };
  test.each([
    ['Gemini breaks off', sse(says('Do')), unfinished],
    ['Gemini breaks off in a later step', sse(gemini([functionCall(1)], 'STOP'), says('Do')), unfinished],
    ['Gemini gives no cause', sse(says('Do', 'OTHER')), unfinished],
    ['Gemini streams an error', sse(says('Do'), refused), /UNAUTHENTICATED/],
    ["Gemini's list ends in an error", body([says('Do'), refused]), /UNAUTHENTICATED/],
    ['Ollama breaks off', lines(ollama({ content: 'Do' })), unfinished],
    ["Ollama's model fails", lines(ollama({ content: 'Do' }), { error: 'the runner stopped' }), /the runner stopped/],
  ])('unscored: %s', async (_, reply, reason) => {
    const { record } = await overHttp(reply);
    expect(record).toMatchObject({ ending: 'infrastructure_error', error: expect.stringMatching(reason) });
  });

  test.each([
    ['a filtered reply', sse(says('Do'), { candidates: [{ finishReason: 'SAFETY' }] }), /blocked/],
    ['a malformed call', body(says('One moment.', 'MALFORMED_FUNCTION_CALL')), /could not finish/],
    ['a blocked prompt', sse({ promptFeedback: { blockReason: 'SAFETY' } }), /blocked/],
    ["Ollama's malformed call", lines(ollama({}), { error: 'error parsing tool call: x' }), /parsing tool call/],
  ])("the agent's failure: %s", async (_, reply, reason) => {
    const { record } = await overHttp(reply);
    expect(record).toMatchObject({ ending: 'agent_error', error: expect.stringMatching(reason) });
  });

  const message = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'One moment.' }] };
  test.each([
    ["Gemini's stream", sse(says('One moment.'), gemini([functionCall(1)]), says('', 'STOP'))],
    ["Gemini's body", body(gemini([{ text: 'One moment.' }, functionCall(1)], 'STOP'))],
    ["Ollama's stream", lines(ollama({ content: 'One moment.' }), ollama({ tool_calls: [toolCall(1)] }), DONE)],
    ["Ollama's body", body(ollama({ tool_calls: [toolCall(1)] }, true))],
    ['Responses', body({ output: [message, { type: 'function_call', call_id: 'c', name: 'pay', arguments: '{}' }] })],
  ])('a request for a tool is bad input: %s', async (_, reply) => {
    await expect(overHttp(reply)).rejects.toThrow(/use system\.model/);
  });
});

const [declined, paid] = [{ error: 'declined' }, { output: 'paid' }];
const thread = [
  { role: 'assistant', tool_calls: [toolCall(1), toolCall(2)] },
  toolMessage(JSON.stringify(declined)),
  toolMessage(JSON.stringify(paid)),
  { role: 'assistant', content: 'Done.' },
];
test.each([
  [
    'Gemini',
    sse(
      gemini([functionCall(1), functionCall(2)], 'STOP'),
      gemini([functionResponse(declined), functionResponse(paid)], undefined, 'user'),
      says('Done.', 'STOP'),
    ),
  ],
  ['Ollama', lines(...thread.map((message) => ollama(message)), DONE)],
  ["Ollama's messages", body({ messages: thread })],
  [
    'messages with null fields',
    body({
      messages: [
        { role: 'assistant', tool_call_id: null, tool_calls: [1, 2].map((n) => ({ id: `c${n}`, ...toolCall(n) })) },
        { role: 'tool', tool_call_id: 'c2', tool_calls: null, content: paid },
        { role: 'tool', tool_call_id: 'c1', tool_calls: null, content: declined },
        { role: 'assistant', tool_call_id: null, tool_calls: null, content: 'Done.' },
      ],
    }),
  ],
  [
    'events without ids',
    sse(
      ...[1, 2].map((sum) => ({ type: 'tool_call', name: 'pay', args: { sum } })),
      ...[declined, paid].map((result) => ({ type: 'tool_result', name: 'pay', result })),
      { text: 'Done.' },
    ),
  ],
])('two calls of one tool each get their own result: %s', async (_, reply) => {
  const { calls, answers } = await overHttp(reply, { tool_calls: true });
  expect(calls.map(({ args, result, error }) => [args.sum, result, error])).toEqual([
    [1, declined, undefined],
    [2, paid, undefined],
  ]);
  expect(answers).toEqual(['Done.']);
});
