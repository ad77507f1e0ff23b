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

test.each([
  [
    { provider: 'openai', model: 'gpt-4o' },
    { temperature: 0, max_completion_tokens: 100 },
  ],
  [
    { provider: 'openai', model: 'o4-mini' },
    { reasoning_effort: 'low', max_completion_tokens: 8292 },
  ],
  [
    { provider: 'openai', model: 'gpt-5.1' },
    { reasoning_effort: 'none', temperature: 0, max_completion_tokens: 100 },
  ],
  [
    { model: 'qwen3:8b', thinking: true },
    { temperature: 0, max_tokens: 8292 },
  ],
])('%j sends %j', async (config, body) => expect(await bodySent(config)).toEqual({ seed: 7, ...body }));

test('a thinking switch that the server refuses is dropped for good', async () => {
  const refuse = (field) => [400, { error: { message: `property '${field}' is unsupported` } }];
  const answers = [refuse('chat_template_kwargs'), refuse('reasoning_effort'), fine];
  const { model, requests, warnings } = await modelAnswering(answers, { model: 'Qwen3-8B' });
  await model(hello);
  await model(hello);
  expect(requests[0].body).toMatchObject({
    reasoning_effort: 'none',
    chat_template_kwargs: { enable_thinking: false },
  });
  expect(requests.map(({ body }) => Object.keys(body).length)).toEqual([4, 3, 2, 2]);
  expect(warnings).toEqual([expect.stringContaining('may think')]);
});

test.each([
  [completion({ content: '' }), { text: '', finish: 'stop' }],
  [completion({ content: null, refusal: 'No.' }), { text: 'No.', finish: 'refusal' }],
  [completion({ content: 'cut', reasoning: 'hm' }, 'length'), { text: 'cut', finish: 'length' }],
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
