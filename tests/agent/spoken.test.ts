import { brotliCompressSync, gzipSync } from 'node:zlib';
import { generateText, tool } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { startServer } from '../support/stand-in.ts';
import { play, saying } from './support.ts';

const ID = '1234567890123456789';
const withId = (value) => JSON.stringify(value).replaceAll('"ID"', ID);
const body = (value) => [{ 'content-type': 'application/json' }, withId(value)];
const stream = (...events) => [
  { 'content-type': 'text/event-stream' },
  events.map((event) => `data: ${typeof event === 'string' ? event : withId(event)}\n\n`).join(''),
];
const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
const ui = (...events) =>
  stream(
    { type: 'start-step' },
    ...events,
    { type: 'text-start', id: '0' },
    { type: 'text-delta', id: '0', delta: 'Done.' },
    { type: 'text-end', id: '0' },
    { type: 'finish' },
  );
const agUi = (...events) =>
  stream(
    { type: 'RUN_STARTED' },
    ...events,
    { type: 'TEXT_MESSAGE_CONTENT', messageId: 'm', delta: 'Done.' },
    { type: 'RUN_FINISHED' },
  );
const outputText = { type: 'response.output_text.delta', item_id: 'm', delta: 'Done.' };
const message = { id: 'm', type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] };
const mcpCall = { id: 'c', type: 'mcp_call', name: 'pay', arguments: `{"ids":[${ID}]}`, output: 'paid', error: null };
const agUiCall = [
  { type: 'TOOL_CALL_START', toolCallId: 'c', toolCallName: 'pay' },
  { type: 'TOOL_CALL_ARGS', toolCallId: 'c', delta: '{"ids":[' },
  { type: 'TOOL_CALL_ARGS', toolCallId: 'c', delta: `${ID}]}` },
  { type: 'TOOL_CALL_END', toolCallId: 'c' },
];
const chunkedCall = [
  chunk({ tool_calls: [{ index: 0, id: 'c', function: { name: 'pay', arguments: '{"ids":' } }] }),
  chunk({ tool_calls: [{ index: 0, function: { arguments: `[${ID}]}` } }] }, 'tool_calls'),
];

async function overHttp([headers, content], settings) {
  const { origin } = await startServer((_, response) => response.writeHead(200, headers).end(content));
  return play({ http: { url: origin, tool_calls: true, ...settings } });
}

const inProcess = (agent, scenarios) => play({ agent: 'checks.mjs:never' }, scenarios, { options: { agent } });

describe('only what was said to the user is the answer', () => {
  test.each([
    ['<think>x</think>\nDone.', 'Done.'],
    ['x\n</think>Done.', 'x\n</think>Done.'],
    ['</think>Done.', 'Done.'],
    ['One. <thinking>x</thinking>Two. <THINK>y</THINK>', 'One. Two.'],
    ['[THINK]x[/THINK]Done.', 'Done.'],
    ['<|channel|>analysis<|message|>x<|end|><|start|>assistant<|channel|>final<|message|>Done.', 'Done.'],
    ['Done.\n<think>cut off', 'Done.'],
    ['Write `<think>` and `</think>`.', 'Write `<think>` and `</think>`.'],
    ['It has a <think> tag.', 'It has a <think> tag.'],
    [['One.', { role: 'assistant', content: 'Two.' }], 'One.\n\nTwo.'],
  ])('%j', async (answer, text) => {
    expect((await inProcess(() => answer)).answers).toEqual([text]);
  });

  const thought = { candidates: [{ content: { parts: [{ text: 'x', thought: true }, { text: 'Done.' }] } }] };
  test.each([
    ['data parts', ui({ type: 'data-context', data: 'x' }, { type: 'data-textDelta', data: 'x' })],
    ['reasoning in pieces', stream(chunk({ content: '<th' }), chunk({ content: 'ink>x</think>Done.' }, 'stop'))],
    [
      'code',
      stream({ type: 'response.code_interpreter_call_code.delta', delta: 'x' }, outputText, {
        type: 'response.completed',
        response: { error: null, output: [message] },
      }),
    ],
    ['the output of a call', body({ output: [mcpCall, message] })],
    ['context', stream({ type: 'context', text: 'x' }, { type: 'token', text: 'Done.' })],
    ['a thought', body(thought)],
    ['a thought on the path', body(thought), { reply: 'candidates[0].content.parts[*].text' }],
    ['AG-UI reasoning', agUi({ type: 'REASONING_MESSAGE_CONTENT', delta: 'x' })],
    ['a second choice', body({ choices: [{ message: { content: 'Done.' } }, { message: { content: 'x' } }] })],
    ['a refusal', body({ choices: [{ message: { content: null, refusal: 'Done.' } }] })],
    ['a streamed refusal', stream(chunk({ refusal: 'Do' }), chunk({ refusal: 'ne.' }, 'stop'))],
    ['a declined request', body({ status: 'declined', errors: [], reply: 'Done.' })],
    ['gzip', [{ 'content-encoding': 'gzip' }, gzipSync('{"reply":"Done."}')]],
    ['Brotli', [{ 'content-encoding': 'br' }, brotliCompressSync('Done.')]],
  ])('%s', async (_, reply, settings) => {
    expect((await overHttp(reply, settings)).answers).toEqual(['Done.']);
  });

  test('Latin-1', async () => {
    const reply = [{ 'content-type': 'text/plain; charset=ISO-8859-1' }, Buffer.from('Gr\xfc\xdfe \x80', 'latin1')];
    expect((await overHttp(reply)).answers).toEqual(['Grüße €']);
  });
});

describe('what is no answer', () => {
  test.each([
    ['success: false', body({ success: false, message: 'Internal error' })],
    ['a status', body({ status: 'error', message: 'Internal error' })],
    ['a code', body({ code: 500, message: 'Internal error' })],
    ['an envelope in a stream', stream({ text: 'Do' }, { ok: false, message: 'Internal error' })],
    ['an incomplete response', stream(outputText, { type: 'response.incomplete', response: {} })],
    ['only reasoning', body({ reply: '<think>cut off' })],
  ])("%s is the agent's failure", async (_, reply) => {
    expect((await overHttp(reply)).record.ending).toBe('agent_error');
  });

  test.each([
    ['no finish_reason', stream(chunk({ content: 'Do' })), /before the answer was finished/],
    ['no response.completed', stream(outputText), /before the answer was finished/],
    ['half an event', stream({ text: 'Do' }, '{"text":"n'), /before the answer was finished/],
    ['a flagged answer', body({ success: false, reply: 'Sorry.' }), /flagged as failed/],
    ['events of unclear purpose', stream({ type: 'retrieved_content', text: 'x' }), /reply_event/],
    ['undeclared Latin-1', [{}, Buffer.from('Grüße', 'latin1')], /cannot be decoded.*charset/],
    ['an AG-UI call with no result', agUi(...agUiCall), /pay, but not whether it ran/],
    ['chunks with no result', stream(...chunkedCall, chunk({ content: 'Done.' }, 'stop')), /pay, but not whether/],
    ['unknown tool events', stream({ type: 'tool_start', name: 'pay' }, { text: 'Done.' }), /pay, but not whether/],
  ])('%s leaves the conversation unscored', async (_, reply, reason) => {
    const { record } = await overHttp(reply);
    expect(record).toMatchObject({ ending: 'infrastructure_error', error: expect.stringMatching(reason) });
  });

  test.each([['a request for a tool', stream(...chunkedCall, '[DONE]'), /use system\.model/]])(
    '%s is bad input',
    async (_, reply, reason) => {
      await expect(overHttp(reply)).rejects.toThrow(reason);
    },
  );
});

test.each([[['Hello', 'Hello there']], [['1', '2', '12']]])('the pieces %j are never guessed at', async (pieces) => {
  const answerTo = async (...given) => (await overHttp(...given)).answers[0];
  expect((await overHttp(stream(...pieces))).record.error).toMatch(/reply_pieces/);
  expect(await answerTo(stream(...pieces), { reply_pieces: 'join' })).toBe(pieces.join(''));
  expect(await answerTo(stream(...pieces), { reply_pieces: 'last' })).toBe(pieces.at(-1));
  expect(await answerTo(stream(...pieces.map((content) => chunk({ content })), '[DONE]'))).toBe(pieces.join(''));
});

test("text_only leaves out an answer's buttons, in a greeting too", async () => {
  const reply = body({ text: 'Done.', buttons: [{ title: 'x' }] });
  const settings = { reply: 'text', open: { url: '/', greeting: 'text' } };
  expect((await overHttp(reply, settings)).answers).toEqual(['Done.\n\n[x]', 'Done.\n\n[x]']);
  const { record, answers } = await overHttp(reply, { ...settings, text_only: true });
  expect([record.error, answers]).toEqual([undefined, ['Done.', 'Done.']]);
});

test.each([
  ['pieces', stream({ token: '1' }, { token: '1' })],
  ['two texts', body({ reply: '**Done.**', text: 'Done.' })],
])('unclear %s cost their own conversation alone, in any order', async (_, odd) => {
  const { origin } = await startServer(({ message }, response) => {
    const [headers, content] = message === 'odd' ? odd : stream({ token: 'Do' }, { token: 'ne.' });
    response.writeHead(200, headers).end(content);
  });
  for (const [ids, concurrency] of [
    [['odd', 'a', 'b'], 1],
    [['a', 'odd', 'b'], 1],
    [['a', 'b', 'odd'], 3],
  ]) {
    const { run } = await play(
      { http: origin },
      ids.map((id) => saying([id], { id })),
      { options: { concurrency } },
    );
    const verdicts = Object.fromEntries(run.results().map(({ scenario, verdict }) => [scenario, verdict.passed]));
    expect(verdicts).toEqual({ a: false, b: false, odd: null });
  }
});

describe('reported calls', () => {
  const input = { ids: ['ID'] };
  test.each([
    ['a list', body({ reply: 'Done.', tool_calls: [{ name: 'pay', args: input, result: 'paid' }] })],
    ['Responses', body({ output: [mcpCall, message] })],
    ['AG-UI', agUi(...agUiCall, { type: 'TOOL_CALL_RESULT', toolCallId: 'c', content: 'paid' })],
    [
      'chunks',
      stream(
        ...chunkedCall,
        chunk({ role: 'tool', tool_call_id: 'c', content: 'paid' }),
        chunk({ content: 'Done.' }, 'stop'),
      ),
    ],
    [
      'the AI SDK',
      ui(
        { type: 'tool-input-available', toolCallId: 'c', toolName: 'pay', input },
        { type: 'tool-output-available', toolCallId: 'c', output: 'paid' },
      ),
    ],
    [
      "Anthropic's messages",
      body([
        { role: 'assistant', content: [{ type: 'tool_use', id: 'c', name: 'pay', input }] },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'c', content: 'paid' }] },
        { role: 'assistant', content: [{ type: 'text', text: 'Done.' }] },
      ]),
    ],
    [
      'events',
      stream(
        { type: 'tool_call', id: 'c', name: 'pay', args: input },
        { type: 'tool_result', id: 'c', result: 'paid' },
        { text: 'Done.' },
      ),
    ],
  ])('are read from %s, with long ids exact', async (form, reply) => {
    const { calls, answers } = await overHttp(reply);
    const call = { name: 'pay', args: { ids: [ID] }, result: 'paid', source: 'reported' };
    const id = form === 'a list' ? undefined : 'c';
    expect(calls).toEqual([{ type: 'tool', turn: 1, by: 'agent', id, ...call }]);
    expect(answers).toEqual(['Done.']);
  });

  test.each([
    [{ result: 'declined', is_error: true }, 'declined'],
    [{ result: 'declined', isError: true }, 'declined'],
    [{ result: 'declined', error: true }, 'declined'],
    [{ status: 'error' }, 'The tool failed.'],
    [{ success: false }, 'The tool failed.'],
    [{ state: 'output-error', errorText: 'declined' }, 'declined'],
    [{ state: 'approval-requested' }, expect.stringContaining('did not run')],
    [{ status: 'pending' }, expect.stringContaining('did not finish')],
    [{ approved: false }, expect.stringContaining('did not run')],
    [{ status: 'completed', is_error: false, error: null }, undefined],
    [{}, undefined],
  ])('%j', async (flags, error) => {
    const { calls } = await inProcess(() => ({ text: 'x', toolCalls: [{ name: 'pay', ...flags }] }));
    expect(calls.map((call) => call.error)).toEqual([error]);
  });

  test('an event may say that a call failed', async () => {
    const call = { type: 'tool_call', id: 'c', name: 'pay' };
    const { calls } = await overHttp(stream(call, { type: 'tool_error', id: 'c', error: 'declined' }, { text: 'x' }));
    expect(calls).toMatchObject([{ name: 'pay', error: 'declined' }]);
  });

  test('digits in text and in fractions are left as they are', async () => {
    const text = `a \\" [${ID}] \\`;
    const sent = `{"reply":${JSON.stringify(text)},"tool_calls":[{"name":"pay","args":[0.${ID},-${ID}]}]}`;
    const { answers, calls } = await overHttp([{}, sent]);
    expect([answers, calls[0].args]).toEqual([[text], [Number(`0.${ID}`), `-${ID}`]]);
  });

  test.each([true, false])('a call that waits for approval counts only once it has run (%s)', async (approved) => {
    const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
    const contents = [
      [{ type: 'tool-call', toolCallId: 'c', toolName: 'pay', input: '{"sum":5}' }],
      [{ type: 'text', text: 'Done.' }],
    ];
    const doGenerate = async () => ({
      content: contents.shift(),
      finishReason: { unified: 'stop' },
      usage,
      warnings: [],
    });
    const tools = {
      pay: tool({ inputSchema: z.object({ sum: z.number() }), needsApproval: true, execute: () => 'paid' }),
    };
    const messages = [{ role: 'user', content: 'pay' }];
    const agent = async () => {
      const result = await generateText({ model: new MockLanguageModelV3({ doGenerate }), tools, messages });
      const approvalId = result.content.find(({ type }) => type === 'tool-approval-request')?.approvalId;
      const approval = { role: 'tool', content: [{ type: 'tool-approval-response', approvalId, approved }] };
      messages.push(...result.response.messages, approval);
      return result;
    };
    const { calls } = await inProcess(agent, saying(['pay', 'yes']));
    expect(calls.map(({ turn, args, error }) => [turn, args, error === undefined])).toEqual([
      [1, { sum: 5 }, false],
      [2, { sum: 5 }, approved],
    ]);
  });
});
