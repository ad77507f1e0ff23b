import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseAnswer } from '../../src/agent/answer.ts';
import { answerIn, receive } from '../../src/agent/http/reply.ts';

const response = (type, text) => ({ status: 200, headers: { 'content-type': type }, text });
const body = (value) => response('application/json', JSON.stringify(value));
const stream = (...events) =>
  response(
    'text/event-stream; charset=utf-8',
    events
      .map((event) => (Array.isArray(event) ? event : [undefined, event]))
      .map(([name, data]) => `${name ? `event: ${name}\r\n` : ''}data: ${data.trim ? data : JSON.stringify(data)}`)
      .join('\r\n\r\n: ping\r\n\r\n'),
  );
const read = (given, settings = {}) => parseAnswer(answerIn(receive(given), settings));
const chunk = (delta) => ({ choices: [{ delta }] });
const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });

test.each([
  ['plain text', response('text/html', 'a b\n')],
  ['a reply beside a status', body({ message: 'ok', reply: 'a b' }), { reply: 'reply' }],
  ['keys that agree', body({ text: 'a b', messages: [user('x'), assistant('a b')] })],
  ['events named data', stream(['metadata', { run_id: 'r' }], ['data', '"a"'], ['data', '" b"'], ['end', ''])],
  ['bare text deltas', stream({ type: 'text-delta', delta: 'a' }, { type: 'text-delta', delta: ' b' })],
  ['tokens between pings', stream('a', ['ping', '12:00'], ' b')],
  ['a nested message', body({ message: assistant('a b') })],
  ['a path', body({ out: [{ say: 'x' }, { say: 'a b' }] }), { reply: '$.out[-1].say' }],
  [
    'Responses',
    body({ output: [{ type: 'reasoning', content: 'x' }, assistant([{ type: 'output_text', text: 'a b' }])] }),
  ],
  [
    'chat completion chunks',
    stream(chunk({ role: 'assistant' }), chunk({ content: 'a' }), chunk({ content: ' b' }), '[DONE]'),
  ],
  ['raw tokens', stream('a', ' b', ['done', 'bye'])],
  [
    'Anthropic events',
    stream(
      { type: 'message_start', message: { content: [] } },
      { type: 'content_block_delta', delta: { type: 'thinking_delta', thinking: 'x' } },
      { type: 'content_block_delta', delta: { type: 'text_delta', text: 'a b' } },
      { type: 'message_stop' },
    ),
  ],
  ['tokens and a summary', stream(['status', { text: 'x' }], ['token', { text: 'a b' }], ['final', { text: 'a b' }])],
  ['tokens and their repeat', stream({ token: 'a' }, { token: ' b' }, { text: 'a b' })],
  ['only a summary', stream(['status', { text: 'x' }], ['done', { answer: 'a b' }]), { reply_event: 'done' }],
  ['a growing text', stream({ text: 'a' }, { text: 'a ' }, { text: 'a b' }), { reply_pieces: 'last' }],
  [
    'named events',
    stream(['say', { v: 'a' }], ['log', { v: 'x' }], ['say', { v: 'b' }]),
    { reply: 'v', reply_event: 'say', separator: ' ' },
  ],
  ['JSON Lines', response('application/x-ndjson', '{"message":{"content":"a"}}\n{"message":{"content":" b"}}\n')],
])('reads %s', (_, given, settings) => {
  expect(read(given, settings).text).toBe('a b');
});

test('streamed numbers and repeated tokens stay as they came', () => {
  expect(read(stream('0', '0', '0', '7', '.', '50')).text).toBe('0007.50');
  expect(read(stream('ha', 'ha', 'ha'), { reply_pieces: 'join' }).text).toBe('hahaha');
});

test.each([
  ['a list', body([{ recipient_id: 'u', text: 'a' }, { text: 'b' }])],
  ['the whole thread', body({ messages: [user('x'), assistant('y'), user('z'), assistant('a'), assistant('b')] })],
  ['a path', body({ bubbles: [{ say: 'a' }, { say: 'b' }] }), { reply: 'bubbles[*].say' }],
])('joins several messages from %s', (_, given, settings) => {
  expect(read(given, settings).text).toBe('a\n\nb');
});

const asked = { id: '1', function: { name: 'book', arguments: '{"to":"OSL"}' } };
test.each([
  ['a list', body({ text: 'a', tool_calls: [{ name: 'book', arguments: { to: 'OSL' }, result: { ref: 1 } }] })],
  [
    'a path',
    body({ text: 'a', did: [{ tool: 'book', input: { to: 'OSL' }, output: { ref: 1 } }] }),
    { tool_calls: 'did' },
  ],
  [
    'chat messages',
    body({
      messages: [
        { role: 'assistant', tool_calls: [asked] },
        user('x'),
        { role: 'assistant', tool_calls: [asked] },
        { role: 'tool', tool_call_id: '1', content: '{"ref":1}' },
        assistant('a'),
      ],
    }),
  ],
  ['events', stream(['tool_call', { name: 'book', args: { to: 'OSL' }, result: { ref: 1 } }], 'a')],
])('takes tool calls from %s', (_, given, settings) => {
  const call = { type: 'tool', name: 'book', args: { to: 'OSL' }, result: { ref: 1 }, source: 'reported' };
  expect(read(given, settings)).toMatchObject({ text: 'a', toolCalls: [call] });
  expect(read(given, settings).toolCalls[0].error).toBeUndefined();
});

test('a call that was only asked for is no success', () => {
  const { toolCalls } = read(body({ messages: [{ role: 'assistant', content: 'a', tool_calls: [asked] }] }));
  expect(toolCalls[0].error).toMatch(/did not run/);
  const completion = { choices: [{ message: { content: 'a', tool_calls: [asked] }, finish_reason: 'tool_calls' }] };
  expect(() => read(body(completion))).toThrow(/asked for a tool/);
});

test('the agent may end the conversation', () => {
  expect(read(body({ text: 'a', meta: { handoff: true } }), { end: 'meta.handoff' }).end).toBe(true);
});

test.each([
  [response('text/html', '<!DOCTYPE html><title>Log in</title>'), /web page/],
  [response('application/json', '{"text": "a'), /broken JSON/],
  [stream('a', ['error', 'overloaded']), /streamed an error/],
  [stream(['status', 'working']), /no text/],
])('refuses %j', (given, message) => {
  expect(() => read(given)).toThrow(message);
});

test.each([
  [body({ message: 'ok', reply: 'Hi' }), { 'reply: reply': 'Hi', 'reply: message': 'ok' }],
  [body({ reply: '', data: { text: 'Hi' } }), { 'reply: reply': '', 'reply: data.text': 'Hi' }],
  [body([{ text: 'Hi', result: 'ok' }]), { 'reply: "[*].text"': 'Hi', 'reply: "[*].result"': 'ok' }],
  [body({ id: 'c1', bot: { says: 'Hi' } }), { 'reply: bot.says': 'Hi' }],
  [body({ log: [assistant('x'), user('y'), assistant('Hi')] }), { 'reply: log': 'Hi' }],
  [stream(['agent_message', { answer: 'Hi' }]), { 'reply_event: agent_message, reply: answer': 'Hi' }],
  [stream({ v: 'H' }, { v: 'i' }), { 'reply_event: message, reply: v': 'Hi' }],
  [
    stream(['token', 'H'], ['token', 'i'], ['final', { text: 'Hello' }]),
    { 'reply_event: token': 'Hi', 'reply_event: final, reply: text': 'Hello' },
  ],
  [stream('Wait', 'Hi', 'Hi you'), { 'reply_pieces: join': 'WaitHiHi you', 'reply_pieces: last': 'Hi you' }],
])('what is unclear is refused with settings that read it: %#', async (given, wanted) => {
  const refusal = await Promise.resolve(given)
    .then(read)
    .catch((error) => error);
  const offered = (refusal.diagnosis.remedy ?? refusal.diagnosis.advice).replace(/^.*\n/, '').split('\nor\n');
  const texts = offered.map((yaml) => [yaml.trim().replace('\n  ', ', '), read(given, parse(yaml)).text]);
  expect(Object.fromEntries(texts)).toEqual(wanted);
});

describe('the ending of a stream', () => {
  const jsonLines = (...events) =>
    response('application/x-ndjson', events.map((one) => (one.trim ? one : JSON.stringify(one))).join('\n'));
  const anthropic = { type: 'content_block_delta', delta: { text: 'Hi' } };
  const responses = { type: 'response.output_text.delta', delta: 'Hi' };
  const agUi = { type: 'TEXT_MESSAGE_CONTENT', delta: 'Hi' };
  const aiSdk = { type: 'text-delta', id: '1', delta: 'Hi' };
  const gemini = (finishReason) => ({ candidates: [{ content: { parts: [{ text: 'Hi' }] }, finishReason }] });

  test.each([
    ['finish_reason', [chunk({ content: 'Hi' })]],
    ['message_stop', [anthropic]],
    ['response.completed', [responses]],
    ['RUN_FINISHED', [agUi]],
    ['finish event', [{ type: 'start' }, aiSdk]],
    ['finishReason', [gemini()]],
    ['"done": true', [{ model: 'm', done: false, response: 'Hi' }]],
  ])('may be any stated one in place of %s', (ending, events) => {
    const bare = stream(...events);
    const ended = [
      stream(...events, '[DONE]'),
      stream(...events, ['end', '{}']),
      stream(...events, { type: 'done' }),
      { ...bare, text: `${bare.text}\n\nevent: done\n\n` },
      jsonLines(...events, '[DONE]'),
      jsonLines(...events, { done: true }),
    ];
    for (const given of ended) expect(read(given).text).toBe('Hi');
    const remedy = expect.stringMatching(new RegExp(`${ending}.*\\[DONE\\].*\n  ends_on_close: true$`));
    expect(() => read(bare)).toThrow(expect.objectContaining({ diagnosis: expect.objectContaining({ remedy }) }));
    expect(read(jsonLines(...events), { ends_on_close: true }).text).toBe('Hi');
  });

  test.each([
    [[{ type: 'content_block_start', content_block: { type: 'text' } }, anthropic]],
    [[{ type: 'response.output_item.added' }, responses]],
    [[{ type: 'TEXT_MESSAGE_START' }, agUi]],
    [[agUi, { type: 'RUN_FINISHED', outcome: { type: 'cancelled' } }]],
    [[{ type: 'text-start' }, aiSdk]],
    [[gemini('OTHER')]],
    [[chunk({ content: 'Hi' }), '{"choices":[{"del']],
  ])('does not make up for a break: %j', (events) => {
    for (const ending of ['[DONE]', { type: 'done' }]) {
      expect(() => read(stream(...events, ending))).toThrow(/before the answer was finished/);
    }
    expect(() => read(stream(...events), { ends_on_close: true })).toThrow(/before the answer was finished/);
  });
});

test("an echo of the user's message is not read as the answer", () => {
  const answer = (value, settings = {}) => answerIn(receive(body(value)), settings, 'Bye').text;
  for (const value of [
    { message: 'Bye', bot: null },
    { text: 'Bye', bot: 'No' },
    { data: { text: 'Bye', bot: 'No' } },
  ]) {
    expect(() => answer(value)).toThrow(/user's own message/);
  }
  expect([answer({ reply: 'Bye', intent: 'leave' }), answer({ text: 'Bye' })]).toEqual(['Bye', 'Bye']);
  expect(answer({ message: 'Bye' }, { reply: 'message' })).toBe('Bye');
});

const payment = { toolCallId: 'c', toolName: 'pay', input: {} };
test.each([
  [[{ role: 'assistant', parts: [{ type: 'tool-pay', ...payment, state: 'output-denied' }] }]],
  [
    [
      assistant([{ type: 'tool-call', ...payment }]),
      {
        role: 'tool',
        content: [{ type: 'tool-result', ...payment, output: { type: 'execution-denied', reason: 'No.' } }],
      },
    ],
  ],
])("a call that the AI SDK's user denied did not run: %#", (messages) => {
  const { toolCalls } = read(body({ messages: [...messages, assistant('Fine.')] }), { tool_calls: true });
  expect(toolCalls).toMatchObject([{ name: 'pay', no_result: 'not_run' }]);
});
