import { afterEach, expect, test, vi } from 'vitest';
import { createModel } from '../../src/model/create-model.ts';
import { listModels } from '../../src/model/list-models.ts';
import { afterCall, completion, fine, hello, modelAnswering, tools } from './support.ts';

afterEach(() => vi.unstubAllEnvs());
const preferring = { ...hello, temperature: 0, seed: 7, maxTokens: 100 };

async function bodySent(config, request = preferring) {
  const { model, requests } = await modelAnswering([fine], config);
  await model(request);
  const { model: _, messages: __, ...rest } = requests[0].body;
  return rest;
}

test("settings win over a call's preferences, and null leaves a parameter out", async () => {
  expect(await bodySent({})).toEqual({ temperature: 0, seed: 7, max_tokens: 100 });
  const settings = { temperature: 1, top_p: 0.5, seed: null, max_tokens: null, extra_body: { top_k: 3 } };
  expect(await bodySent(settings)).toEqual({ temperature: 1, top_p: 0.5, top_k: 3 });
});

test('a model that is left to think gets room for it', async () => {
  expect(await bodySent({ thinking: true })).toEqual({ seed: 7, temperature: 0, max_tokens: 8292 });
});

const refuse = (message) => [400, { error: { message } }];
const thoughtful = (finish) => completion({ content: finish === 'stop' ? 'hi' : '', reasoning_content: 'hm' }, finish);

test('a model of any name that is seen to think is told not to, and a refused switch is dropped for good', async () => {
  const answers = [thoughtful('length'), refuse("property 'chat_template_kwargs' is unsupported"), fine];
  const { model, requests } = await modelAnswering(answers, { model: 'our-own-7b' });
  expect((await model(preferring)).finish).toBe('stop');
  await model(preferring);
  const switches = requests.map(({ body }) => [body.reasoning_effort, body.chat_template_kwargs]);
  const off = { enable_thinking: false };
  expect(switches).toEqual([
    [undefined, undefined],
    ['none', off],
    ['none', undefined],
    ['none', undefined],
  ]);
});

test('a model that thinks whatever it is told gets room for it', async () => {
  const { model, requests } = await modelAnswering([thoughtful('length'), thoughtful('length'), thoughtful('stop')]);
  expect((await model(preferring)).text).toBe('hi');
  expect(requests.map(({ body }) => body.max_tokens)).toEqual([100, 100, 8292]);
});

test('a reasoning deployment under its own name is asked again with the settings that it takes', async () => {
  const answers = [
    refuse(
      "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    ),
    refuse("Unsupported value: 'temperature' does not support 0 with this model."),
    fine,
  ];
  const { model, requests } = await modelAnswering(answers, { model: 'desk-prod' });
  await model(preferring);
  expect(requests[2].body).toEqual({
    model: 'desk-prod',
    messages: hello.messages,
    seed: 7,
    max_completion_tokens: 100,
  });
});

test("a setting of the user's own is never dropped to please a server", async () => {
  const { model } = await modelAnswering([refuse("Unsupported value: 'temperature'")], { temperature: 0.2 });
  await expect(model(hello)).rejects.toThrow(/temperature/);
});

test('OpenAI: a model that reasons gets its tools through the Responses API, and one that never does has a seed', async () => {
  const call = { type: 'function_call', id: 'fc', call_id: 'a', name: 'find', arguments: '{"to":"OSL"}' };
  const usage = { input_tokens: 1100, input_tokens_details: { cached_tokens: 1024 }, output_tokens: 5 };
  const current = await modelAnswering([{ id: 'r', output: [call], usage }], { provider: 'openai', model: 'gpt-5.4' });
  const reply = await current.model({ ...hello, tools });
  expect(reply).toMatchObject({
    toolCalls: [{ id: 'a', args: { to: 'OSL' } }],
    usage: { inputTokens: 1100, cachedInputTokens: 1024 },
  });
  await current.model(afterCall(reply));
  expect(current.requests[1]).toMatchObject({ url: '/v1/responses', body: { store: false } });
  expect(current.requests[1].body.input.at(-1)).toEqual({ type: 'function_call_output', call_id: 'a', output: '[]' });

  const answer = { choices: [{ index: 0, message: { content: 'hi' }, finish_reason: 'stop' }] };
  const older = await modelAnswering([answer], { provider: 'openai', model: 'gpt-4o' });
  await older.model({ ...preferring, tools });
  expect(older.requests[0]).toMatchObject({ url: '/v1/chat/completions', body: { seed: 7, temperature: 0 } });
  expect(older.requests[0].body).not.toHaveProperty('reasoning_effort');
});

test.each([
  [completion({ content: '' }), { text: '', finish: 'stop' }],
  [completion({ content: null, refusal: 'No.' }), { text: 'No.', finish: 'refusal' }],
  [completion({ content: 'cut' }, 'length'), { text: 'cut', finish: 'length' }],
  [completion({ content: [{ type: 'thinking' }, { type: 'text', text: 'é' }] }), { text: 'é' }],
  [completion({ tool_calls: [{ function: { name: 'find', arguments: 'null' } }] }), { toolCalls: [{ args: null }] }],
  [{ ...fine, usage: { prompt_tokens: 3, completion_tokens: 4 } }, { usage: { inputTokens: 3, outputTokens: 4 } }],
])('%j is returned as it is, after one request', async (answer, reply) => {
  const { model, requests } = await modelAnswering([answer]);
  expect(await model(hello)).toMatchObject(reply);
  expect(requests).toHaveLength(1);
});

test('tool calls go back with their signatures, and broken arguments stay text', async () => {
  const extra_content = { google: { thought_signature: 'sig' } };
  const signed = { id: 'a', type: 'function', function: { name: 'find', arguments: '{"to":"OSL"}' }, extra_content };
  const broken = { function: { name: 'find', arguments: '{"to' } };
  const { model, requests } = await modelAnswering([
    completion({ tool_calls: [signed, broken], reasoning_content: 'hm' }),
  ]);
  const reply = await model({ ...hello, tools });
  expect(reply).toMatchObject({
    finish: 'tool_calls',
    toolCalls: [{ args: { to: 'OSL' } }, { id: 'call_1_1', args: '{"to' }],
  });
  await model(afterCall(reply));
  expect(requests[1].body.tools).toEqual([{ type: 'function', function: tools[0] }]);
  const [, assistant, result] = requests[1].body.messages;
  expect(assistant.tool_calls[0]).toEqual(signed);
  expect(assistant.reasoning_content).toBe('hm');
  expect(result).toEqual({ role: 'tool', tool_call_id: 'a', content: '[]' });
});

test.each(['openai_compatible', 'openai'])('%s sends another server only a key that is named', async (provider) => {
  vi.stubEnv('OPENAI_API_KEY', 'hosted-key');
  const { model, requests, settings } = await modelAnswering([fine], { provider });
  await model(hello);
  await createModel({ ...settings, api_key_env: 'OPENAI_API_KEY' })(hello);
  expect(requests.map(({ headers }) => headers.authorization)).toEqual([undefined, 'Bearer hosted-key']);
});

test.each(['/v1/', '/v1/chat/completions', '/v1?version=2'])('base_url may end in %s', async (path) => {
  const { requests, settings, origin } = await modelAnswering([fine]);
  await createModel({ ...settings, base_url: origin + path })(hello);
  expect(requests[0].url).toBe(`/v1/chat/completions${new URL(origin + path).search}`);
});

test('a missing address is refused at the first call, not before', async () => {
  const model = createModel({ provider: 'openai_compatible', model: 'm' });
  await expect(model(hello)).rejects.toMatchObject({
    halts: 'bad_input',
    message: expect.stringContaining('base_url'),
  });
});

test.each([
  ['openai_compatible', { data: [{ id: 'a/b' }, { id: 'nomic-embed-text' }] }, ['a/b']],
  ['openai_compatible', { data: null }, []],
  ['google', { models: [{ name: 'models/a' }, { name: 'models/b', supportedGenerationMethods: ['predict'] }] }, ['a']],
])('listModels reads %s', async (provider, answer, names) => {
  const { settings } = await modelAnswering([answer], { provider });
  expect(await listModels(settings)).toEqual(names);
});
