import * as v from 'valibot';
import { expect, test } from 'vitest';
import { modelIdentity, modelProblems, modelSchema, readApiKey } from '../../src/model/config.ts';
import { modelFamily } from '../../src/model/family.ts';

const local = { provider: 'openai_compatible', model: 'm', base_url: 'http://localhost:1/v1' };
const env = { OPENAI_API_KEY: 'hosted', OWN: ' own\n' };

test('the schema takes null for sampling, and refuses unknown keys and impossible values', () => {
  expect(v.is(modelSchema, { ...local, temperature: null, top_p: null, seed: null, max_tokens: null })).toBe(true);
  for (const wrong of [{ temprature: 0 }, { retries: -1 }, { max_concurrency: 0 }, { model: ' ' }]) {
    expect(v.is(modelSchema, { ...local, ...wrong })).toBe(false);
  }
});

test("a hosted key goes only to its provider's own address", () => {
  expect(readApiKey({ provider: 'openai' }, env)).toBe('hosted');
  expect(readApiKey({ provider: 'openai', base_url: 'https://api.openai.com/v2' }, env)).toBe('hosted');
  expect(readApiKey({ provider: 'openai', base_url: 'http://api.openai.com/v1' }, env)).toBeUndefined();
  expect(readApiKey({ ...local, provider: 'openai' }, env)).toBeUndefined();
  expect(readApiKey(local, env)).toBeUndefined();
  expect(readApiKey({ ...local, api_key_env: 'OWN' }, env)).toBe('own');
});

test.each([
  [{ provider: 'openai_compatible' }, 'base_url', /Required/],
  [{ ...local, base_url: 'localhost:11434' }, 'base_url', /http:\/\//],
  [{ ...local, base_url: 'http://me:secret@localhost' }, 'base_url', /password/],
  [{ provider: 'anthropic' }, 'api_key_env', /ANTHROPIC_API_KEY is not set/],
  [{ ...local, api_key_env: 'sk-secret123' }, 'api_key_env', /not the key itself/],
  [{ ...local, headers: { 'X-Team': 'secret\nmore' } }, 'headers', /X-Team/],
])('%j is a problem in %s', (config, field, message) => {
  const problems = modelProblems(config, env);
  expect(problems).toEqual([{ field, message: expect.stringMatching(message) }]);
  expect(problems[0].message).not.toContain('secret');
});

test('identity follows what is said, not how the model is reached', () => {
  const reached = {
    base_url: 'http://localhost:2',
    headers: { a: 'b' },
    retries: 1,
    timeout_seconds: 9,
    thinking: false,
  };
  expect(modelIdentity({ ...local, ...reached })).toEqual(modelIdentity(local));
  const changes = [{ model: 'n' }, { temperature: 0 }, { temperature: null }, { top_p: 1 }, { seed: 1 }];
  for (const change of [...changes, { max_tokens: 9 }, { thinking: true }, { extra_body: { top_k: 1 } }]) {
    expect(modelIdentity({ ...local, ...change })).not.toEqual(modelIdentity(local));
  }
});

test.each([
  ['gpt-4o-mini', 'gpt'],
  ['openai/o3', 'gpt'],
  ['us.anthropic.claude-haiku-4-5', 'claude'],
  ['gemma3:4b', 'gemini'],
  ['Qwen/Qwen2.5-7B-GPTQ', 'qwen'],
  ['Mixtral-8x7B', 'mistral'],
  ['Meta-Llama-3.1-8B', 'llama'],
  ['ollama/phi3', 'phi'],
  ['SmolLM2-1.7B-Instruct', 'smollm'],
  ['house-model-GPTQ', undefined],
  ['dolphin', undefined],
])('%s is of the family %s', (model, family) => expect(modelFamily({ model })).toBe(family));

test('a stated family wins', () => {
  expect(modelFamily({ model: 'gpt-4o', family: 'Gemma' })).toBe('gemini');
  expect(modelFamily({ model: 'gpt-4o', family: 'House' })).toBe('house');
});
