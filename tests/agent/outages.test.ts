import { generateText, streamText } from 'ai';
import { createAnthropic } from 'anthropic-for-ai-6';
import { describe, expect, test } from 'vitest';
import { isInfrastructureError, outageIn } from '../../src/tools/infrastructure.ts';
import { bench, booking, scenario } from '../support/engine.ts';
import { startServer } from '../support/stand-in.ts';
import { json, play, saying } from './support.ts';

const error = (message, fields, Class = Error) => Object.assign(new Class(message), fields);
const named = (name) => ({ [name]: class extends Error {} })[name];
const socket = () =>
  error('fetch failed', { cause: error('other side closed', { code: 'UND_ERR_SOCKET' }) }, TypeError);
const anthropicBody = (type, message) => ({ type: 'error', error: { type, message } });
const USAGE_LIMIT = anthropicBody('invalid_request_error', 'You have reached your specified API usage limits.');
const TOO_LONG = anthropicBody('invalid_request_error', 'prompt is too long: 250000 tokens > 200000 maximum');
const many = (count) => Array.from({ length: count }, (_, index) => saying([`hello ${index}`], { id: `s${index}` }));
const sse = (response, ...events) =>
  response
    .writeHead(200, { 'content-type': 'text/event-stream' })
    .end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));

// The fields are those that each SDK's errors had against a local server.
test.each([
  ['openai, 500', error('500 oops', { status: 500, type: 'server_error' }), 'transient'],
  ['openai, 408', error('408 status code (no body)', { status: 408 }), 'transient'],
  ['openai, a reset', error('Connection error.', { cause: socket() }), 'transient'],
  ['openai, a timeout', error('x', {}, named('APIConnectionTimeoutError')), 'transient'],
  ['openai, no quota', error('429', { status: 429, code: 'insufficient_quota' }), 'quota'],
  ['openai, a wrong key', error('401', { status: 401, type: 'invalid_request_error' }), 'refused'],
  ['groq, 413', error('413 Request too large for model', { status: 413, code: 'rate_limit_exceeded' }), 'refused'],
  ['anthropic, in mid-stream', error('x', { error: anthropicBody('overloaded_error', 'x') }), 'transient'],
  ['anthropic, a usage limit', error('400', { status: 400, error: USAGE_LIMIT }), 'quota'],
  ['anthropic, no credit', error('400 Your credit balance is too low', { status: 400 }), 'quota'],
  ['genai, a timeout', new DOMException('This operation was aborted', 'AbortError'), 'transient'],
  ['genai, a daily quota', error('{"details":[{"quotaId":"RequestsPerDay"}]}', { status: 429 }), 'quota'],
  ['bedrock, throttled', error('x', { name: 'ThrottlingException', $metadata: { httpStatusCode: 400 } }), 'transient'],
  ['bedrock, expired', error('x', { name: 'ExpiredTokenException', $metadata: { httpStatusCode: 403 } }), 'refused'],
  ['langchain, a timeout', error('x', { name: 'TimeoutError' }), 'transient'],
  ['axios, a timeout', error('timeout of 400ms exceeded', { code: 'ECONNABORTED' }), 'transient'],
  ['axios, a usage limit', error('x', { status: 400, response: { status: 400, data: USAGE_LIMIT } }), 'quota'],
  ['got, a usage limit', error('x', { response: { statusCode: 400, body: JSON.stringify(USAGE_LIMIT) } }), 'quota'],
  ['ollama, 500', error('x', { status_code: 500 }), 'transient'],
  ['fetch, no such host', error('x', { cause: error('x', { code: 'ENOTFOUND' }) }, TypeError), 'transient'],
  ['a wait of hours', error('x', { status: 429, headers: new Headers({ 'retry-after': '7200' }) }), 'quota'],
  ['a response in a message', new Error(`LLM: ${JSON.stringify(anthropicBody('rate_limit_error', 'x'))}`), 'transient'],
  ['a status in a message', new Error('The model failed with HTTP 503'), 'transient'],
  ['a bug', new TypeError("Cannot read properties of undefined (reading 'status')"), undefined],
  ['a bug under a 500', error('x', { status: 500, cause: new TypeError('x is not a function') }), undefined],
  ['a long context', error('400', { status: 400, error: TOO_LONG }), undefined],
  ['a long context as a 500', error('the request exceeds the context size', { status: 500 }), undefined],
  ['a retry that was then rejected', { errors: [{ statusCode: 429 }], lastError: { statusCode: 400 } }, undefined],
  ['a number in a message', new Error('Order 429 was not found'), undefined],
  ['a declined card', error('declined', { statusCode: 402, raw: {}, error: { type: 'card_error' } }), undefined],
  ['a conflict', error('The seat is taken', { status: 409 }), undefined],
])('%s', (_, thrown, outage) => {
  expect(outageIn(thrown)).toBe(outage);
});

test("a tool's 402 or 403 is its answer, and an error that is its own cause is read once", () => {
  expect([402, 403, 401].map((status) => isInfrastructureError({ status }))).toEqual([false, false, true]);
  const loop = new Error('x');
  loop.cause = loop;
  expect(isInfrastructureError(loop)).toBe(false);
});

describe('an agent on the AI SDK', () => {
  const start = { type: 'message_start', message: { id: 'm', model: 'm', usage: { input_tokens: 1 } } };
  const half = [
    start,
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
    { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: 'Hello' } },
  ];
  const rest = [
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 1 } },
    { type: 'message_stop' },
  ];
  const throttled = (response) => json(response, anthropicBody('rate_limit_error', 'Slow down.'), 429);
  const tooLong = (response) => json(response, TOO_LONG, 400);
  const broken = (response) => sse(response, ...half);
  const onError = (e) => JSON.stringify({ name: e.name, status: (e.lastError ?? e).statusCode, message: e.message });

  async function withFirstReply(first, answer, settings) {
    const { origin, requests } = await startServer((_, response) =>
      requests.length === 1 || settings?.always ? first(response) : sse(response, ...half, ...rest),
    );
    const model = createAnthropic({ baseURL: origin, apiKey: 'k' })('m');
    const agent = () => answer({ model, prompt: 'hi', maxRetries: 0, maxOutputTokens: 9, onError() {} });
    const options = { agent, concurrency: 1 };
    return { requests, ...(await play({ agent: 'checks.mjs:never' }, settings?.scenarios, { options })) };
  }

  test.each([
    ['a 500', (response) => json(response, {}, 500)],
    ['a reset', (response) => response.destroy()],
    ['an overload in mid-stream', (response) => sse(response, ...half, anthropicBody('overloaded_error', 'x'))],
    ['half a stream', broken],
  ])('starts again after %s', async (_, first) => {
    const { answers, requests } = await withFirstReply(first, streamText);
    expect([answers, requests.length]).toEqual([['Hello'], 2]);
  });

  test.each([
    ['a usage limit', (response) => json(response, USAGE_LIMIT, 400), 1, /no quota left.*usage limits/],
    ['an expired token', (response) => json(response, anthropicBody('authentication_error', 'Old.'), 401), 3, /Old/],
  ])('%s stops the run with no retry', async (_, first, sent, reason) => {
    const { run, requests } = await withFirstReply(first, generateText, { always: true, scenarios: many(9) });
    expect(run.results().map(({ ending }) => ending)).toEqual(Array(sent).fill('infrastructure_error'));
    expect(requests).toHaveLength(sent);
    expect(run.manifest).toMatchObject({ status: 'incomplete', stopped_because: expect.stringMatching(reason) });
  });

  test.each([
    ['a hidden 429', throttled, undefined, 'infrastructure_error', /does not give its cause.*onError/s],
    ['half a stream', broken, undefined, 'infrastructure_error', /before the answer was finished/],
    ['a stated 429', throttled, onError, 'turn_limit', /^$/],
    ['a stated overflow', tooLong, onError, 'agent_error', /prompt is too long/],
  ])('%s behind a route handler', async (_, first, onError, ending, message) => {
    const { record } = await withFirstReply(first, (call) => streamText(call).toUIMessageStreamResponse({ onError }));
    expect([record.ending, record.error ?? '']).toEqual([ending, expect.stringMatching(message)]);
  });

  test('fails for a prompt that is too long', async () => {
    const { record, requests } = await withFirstReply(tooLong, generateText);
    expect([record.ending, requests.length]).toEqual(['agent_error', 1]);
  });
});

describe('an agent over HTTP', () => {
  const failed = { type: 'response.failed', response: { error: { code: 'server_error', message: 'x' } } };
  test.each([
    ['a 408', (response) => json(response, {}, 408), 'turn_limit'],
    ['a 429 in a stream', (response) => sse(response, { error: { code: 429 } }), 'turn_limit'],
    ['a failed response', (response) => sse(response, failed), 'turn_limit'],
    ['a 429 in a 500', (response) => json(response, { detail: 'Error code: 429 - slow' }, 500), 'turn_limit'],
    ['a usage limit', (response) => json(response, USAGE_LIMIT, 400), 'infrastructure_error'],
    ['a token that expires', (response) => json(response, {}, 401), 'infrastructure_error'],
    ['its own 500', (response) => json(response, { statusCode: 500, type: 'server_error' }, 500), 'agent_error'],
    ['a long context', (response) => json(response, TOO_LONG, 400), 'agent_error'],
    ['its own streamed error', (response) => sse(response, { type: 'error', error: 'KeyError' }), 'agent_error'],
  ])('%s at the second turn', async (_, fail, ending) => {
    const { origin, requests } = await startServer((_, response) =>
      requests.length === 2 ? fail(response) : json(response, 'ok'),
    );
    expect((await play({ http: origin }, saying(['a', 'b']))).record.ending).toBe(ending);
  });
});

test("a model's reply of no tokens is asked for again", async () => {
  const { origin, requests } = await startServer((_, response) => {
    const content = requests.length < 3 ? '' : 'Hello';
    json(response, { choices: [{ message: { content } }], usage: { completion_tokens: content.length } });
  });
  const model = { provider: 'openai_compatible', base_url: origin, model: 'm', system_prompt: 'Help.' };
  expect((await play({ model })).answers).toEqual(['Hello']);
});

test('an outage does not erase the breach of a critical check', async () => {
  let attempts = 0;
  const agent = async ({ tools }) => {
    if (attempts++ > 0) return booking();
    await tools.wipe({});
    throw error('Overloaded', { status: 529 });
  };
  const { result } = await bench({
    agent,
    files: { 'tools.mjs': 'export default { wipe: { apply: () => ({}) }, book: { apply: () => ({}) } };' },
    scenarios: [scenario({ constraints: [{ checker: { name: 'never_call', tool: 'wipe' } }] })],
  }).run();
  expect([attempts, result.verdict.checks[0].outcome]).toEqual([1, 'fail']);
});
