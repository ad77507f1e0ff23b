import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { agentIdentity } from '../../src/project/sources.ts';
import { folderWith } from '../support/folders.ts';
import { startModel, startServer } from '../support/stand-in.ts';
import { calling, json, play, saying } from './support.ts';

const modelAt = (base_url, more) => ({
  model: { provider: 'openai_compatible', base_url, model: 'qwen3', system_prompt: 'Help.', ...more },
});
const withTools = { tools: 'tools.mjs' };

test('runs the tool loop, remembers its traffic, and bills the agent', async () => {
  const replies = [
    calling('search', { to: 'OSL' }),
    '<think>hm</think> 120 euros.',
    calling('book', { to: 'OSL' }),
    'Done.',
  ];
  const { url, requests } = await startModel((_, count) => replies[count - 1]);
  const system_prompt = 'It is {now}. Serve {context.name}. Answer as {"a": {b}}.';
  const scenario = saying(['fare?', 'book it'], { goal: { book: { to: 'OSL' } }, context: { name: '{now}' } });
  const { result, answers, run } = await play(modelAt(url, { system_prompt }), scenario, {
    ...withTools,
    now: '2026-04-01T09:00:00Z',
  });

  expect(answers).toEqual(['120 euros.', 'Done.']);
  expect(result.verdict.passed).toBe(true);
  expect(result.usage).toEqual({ agent: { calls: 4, input_tokens: 40, output_tokens: 20 } });
  expect(run.manifest.system).toMatchObject({ adapter: 'model', model: 'qwen3', family: 'qwen' });
  const { messages, tools, ...rest } = requests[2].body;
  expect(messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool', 'assistant', 'user']);
  expect(messages[0].content).toBe('It is 2026-04-01T09:00:00.000Z. Serve {now}. Answer as {"a": {b}}.');
  expect(tools[1].function.parameters.required).toEqual(['to']);
  expect(rest).toEqual({ model: 'qwen3' });
});

test('tells the model of its wrong calls, and bounds the loop', async () => {
  const replies = [calling('bok', {}), calling('book', '{"to":'), calling('book', { to: 'nowhere' })];
  const { url, requests } = await startModel((_, count) => replies[(count - 1) % 3]);
  const { record } = await play(modelAt(url, { max_steps: 4 }), undefined, withTools);
  expect(requests[3].body.messages.filter(({ role }) => role === 'tool').map(({ content }) => content)).toEqual([
    'Error: There is no tool "bok". Did you mean "book"?',
    'Error: The arguments must be a JSON object.',
    'Error: No such place.',
  ]);
  expect(requests).toHaveLength(4);
  expect(record).toMatchObject({ ending: 'agent_error', error: expect.stringContaining('max_steps') });
});

test.each([
  [429, 'slow down', 'infrastructure_error'],
  [502, 'bad gateway', 'infrastructure_error'],
  [529, 'overloaded', 'infrastructure_error'],
  [500, 'could not parse the tool call', 'agent_error'],
  [400, 'the maximum context length is 4096', 'agent_error'],
])('a %i from the model (%s) ends as %s', async (status, message, ending) => {
  const { origin } = await startServer((_, response) => json(response, { error: { message } }, status));
  const { record } = await play(modelAt(origin, { retries: 0 }));
  expect(record).toMatchObject({ ending, error: expect.stringContaining(message) });
});

test.each([401, 404])('a %i from the model is bad input', async (status) => {
  const { origin } = await startServer((_, response) => json(response, { error: { message: 'no' } }, status));
  await expect(play(modelAt(origin))).rejects.toMatchObject({ name: 'InputError' });
});

test('waiting for a retry does not time the turn out, but a hung tool does', async () => {
  const { origin, requests } = await startServer(async (_, response) => {
    if (requests.length === 1) return json(response, {}, 429, { 'retry-after-ms': '1200' });
    await sleep(10);
    json(response, { choices: [{ message: requests.length === 2 ? { content: 'Hi.' } : calling('hang', {}) }] });
  });
  const files = { 'tools.mjs': 'export default { hang: { readOnly: true, call: () => new Promise(() => {}) } };' };
  const { answers, record } = await play({ ...modelAt(origin), timeout_seconds: 1 }, saying(['a', 'b']), {
    ...withTools,
    files,
  });
  expect(answers).toEqual(['Hi.']);
  expect(record.error).toBe('hang did not finish within 1 s (system.timeout_seconds).');
  expect(record.ending).toBe('infrastructure_error');
});

test('the digest follows the prompt file, and not the address or line ends', () => {
  const digestOf = (prompt, url) =>
    agentIdentity(
      modelAt(url, { system_prompt: undefined, system_prompt_file: 'p.md' }),
      folderWith({ 'p.md': prompt }),
    ).digest;
  expect(digestOf('a\nb', 'http://a')).toBe(digestOf('\ufeffa\r\nb\r\n', 'http://b'));
  expect(digestOf('a\nb', 'http://a')).not.toBe(digestOf('a\nc', 'http://a'));
});

test.each([
  [{ system_prompt: undefined }, /system\.model: Give one of system_prompt/],
  [{ system_prompt: undefined, system_prompt_file: 'none.md' }, /none\.md: There is no such file/],
  [{ api_key_env: 'UNSET_KEY' }, /UNSET_KEY is not set/],
  [{ system_prompt: 'Serve {context.nam}.' }, /\{context\.nam\}, which has no value in the scenario trip/],
])('refuses %j before any call', async (settings, message) => {
  const { url, requests } = await startModel(() => 'Hi.');
  await expect(play(modelAt(url, settings))).rejects.toThrow(message);
  expect(requests).toEqual([]);
});
