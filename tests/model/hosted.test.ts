import { afterEach, expect, test, vi } from 'vitest';
import { createModel } from '../../src/model/create-model.ts';
import { afterCall, fine, hello, modelAnswering, tools } from './support.ts';

afterEach(() => vi.unstubAllEnvs());

const anthropic = { provider: 'anthropic', model: 'claude-haiku-4-5' };
const claude = (content, stop_reason = 'end_turn') => ({
  type: 'message',
  content,
  stop_reason,
  usage: { input_tokens: 3, output_tokens: 4 },
});
const claudeHi = claude([{ type: 'text', text: 'hi' }]);
const google = { provider: 'google', model: 'gemini-2.5-flash' };
const gemini = (parts) => ({
  candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }],
  usageMetadata: { promptTokenCount: 3, candidatesTokenCount: 4 },
});
const hi = { text: 'hi', toolCalls: [], finish: 'stop', usage: { inputTokens: 3, outputTokens: 4 } };

test.each([
  [anthropic, claudeHi, 'ANTHROPIC_API_KEY', 'x-api-key', '/v1/messages'],
  [
    google,
    gemini([{ text: 'hi' }]),
    'GOOGLE_GENERATIVE_AI_API_KEY',
    'x-goog-api-key',
    '/v1/models/gemini-2.5-flash:generateContent',
  ],
])('%j answers through an overload, and sends a key only if named', async (config, answer, variable, header, url) => {
  vi.stubEnv(variable, 'hosted-key');
  const { model, requests, settings } = await modelAnswering([[529, {}, { 'retry-after-ms': '1' }], answer], config);
  expect(await model(hello)).toEqual(hi);
  await createModel({ ...settings, api_key_env: variable })(hello);
  expect(requests.map(({ headers }) => headers[header])).toEqual([undefined, undefined, 'hosted-key']);
  expect(requests[0].url).toBe(url);
});

test('Anthropic: thinking is off, and a dropped setting is reported once', async () => {
  const { model, requests, warnings } = await modelAnswering([claudeHi], { ...anthropic, seed: 1 });
  await model({ ...hello, temperature: 0, maxTokens: 50 });
  await model(hello);
  expect(requests[0].body).toMatchObject({ thinking: { type: 'disabled' }, temperature: 0, max_tokens: 50 });
  expect(requests[0].headers['anthropic-version']).toBeDefined();
  expect(requests[1].body.max_tokens).toBeGreaterThan(50);
  expect(warnings).toEqual([expect.stringContaining('seed')]);
});

test('Anthropic: signed thinking returns with its tool call', async () => {
  const blocks = [
    { type: 'thinking', thinking: 'hm', signature: 'sig' },
    { type: 'tool_use', id: 'a', name: 'find', input: { to: 'OSL' } },
  ];
  const { model, requests } = await modelAnswering([claude(blocks, 'tool_use')], { ...anthropic, thinking: true });
  const reply = await model({ ...hello, tools });
  expect(reply).toMatchObject({ text: '', finish: 'tool_calls', toolCalls: [{ name: 'find', args: { to: 'OSL' } }] });
  await model(afterCall(reply));
  expect(requests[1].body.tools[0].input_schema).toEqual(tools[0].parameters);
  expect(requests[1].body.messages[1].content).toEqual(blocks);
  expect(requests[1].body.messages[2].content).toMatchObject([
    { type: 'tool_result', tool_use_id: 'a', content: '[]' },
  ]);
});

test('Google: a thought signature returns unchanged', async () => {
  const part = { functionCall: { name: 'find', args: { to: 'OSL' } }, thoughtSignature: 'sig' };
  const { model, requests, warnings } = await modelAnswering([gemini([part])], { ...google, model: 'gemini-3-flash' });
  await model(afterCall(await model({ ...hello, tools })));
  expect(requests[1].body.contents[1].parts).toMatchObject([part]);
  expect(warnings).toEqual([]);
});

test('Google: extra_body joins the settings that are there, and a blocked prompt is a refusal', async () => {
  const config = { ...google, extra_body: { generationConfig: { topK: 2 } } };
  const { model, requests } = await modelAnswering([{ promptFeedback: { blockReason: 'SAFETY' } }], config);
  expect(await model({ ...hello, seed: 2 ** 31 + 5 })).toMatchObject({ text: '', finish: 'refusal' });
  expect(requests[0].body.generationConfig).toEqual({ seed: 5, topK: 2, thinkingConfig: { thinkingBudget: 0 } });
});

test('a server that speaks another API is named as such', async () => {
  const { model } = await modelAnswering([{ choices: [] }], anthropic);
  await expect(model(hello)).rejects.toMatchObject({
    halts: 'bad_input',
    message: expect.stringContaining('Check provider'),
  });
});

const schema = { type: 'object', properties: { met: { type: 'boolean' } }, required: ['met'] };

test.each([
  [anthropic, claudeHi],
  [google, gemini([{ text: 'hi' }])],
])('%j is sent the schema of the answer', async (config, answer) => {
  const { model, requests } = await modelAnswering([answer], config);
  await model({ ...hello, schema });
  expect(JSON.stringify(requests[0].body)).toMatch(/[sS]chema".*"met":\{"type":"boolean"/);
});

test('Anthropic: the prompt is cached, cached tokens are counted, and top_p takes the place of our temperature', async () => {
  const usage = {
    input_tokens: 100,
    cache_read_input_tokens: 10_000,
    cache_creation_input_tokens: 7,
    output_tokens: 4,
  };
  const { model, requests } = await modelAnswering([{ ...claudeHi, usage }], { ...anthropic, top_p: 0.5 });
  const reply = await model({
    messages: [{ role: 'system', content: 'Be brief.' }, ...hello.messages],
    temperature: 0,
  });
  expect(reply.usage).toEqual({ inputTokens: 10_107, cachedInputTokens: 10_000, cacheWriteTokens: 7, outputTokens: 4 });
  expect(requests[0].body).toMatchObject({ top_p: 0.5, system: [{ cache_control: { type: 'ephemeral' } }] });
  expect(requests[0].body).not.toHaveProperty('temperature');
});

test('Anthropic: a model that refuses to stop thinking is asked again without the switch', async () => {
  const refusal = [
    400,
    { error: { type: 'invalid_request_error', message: 'thinking.type: disabled is not supported' } },
  ];
  const { model, requests } = await modelAnswering([refusal, claudeHi], anthropic);
  expect(await model(hello)).toEqual(hi);
  expect(requests.map(({ body }) => body.thinking)).toEqual([{ type: 'disabled' }, undefined]);
});

test('a request that is refused whatever it carries does not cost later ones their schema', async () => {
  const refusal = [400, { error: { message: 'Flagged by the content filter.' } }];
  const { model, requests } = await modelAnswering([refusal, refusal, fine]);
  const request = { ...hello, schema: { type: 'object' } };
  await expect(model(request)).rejects.toThrow(/Flagged/);
  await model(request);
  expect(requests.map(({ body }) => 'response_format' in body)).toEqual([true, false, true]);
});
