import { expect, test } from 'vitest';
import { runSuite } from '../../src/run/execute.ts';
import { projectOf, saying } from './support.ts';

const url = 'http://127.0.0.1:1/chat';
const own = { url, body: { q: '{message}' }, tool_calls: true };
const model = { provider: 'openai_compatible', base_url: url, model: 'm' };
const dated = { book: { day: '2026-05-06' } };
const now = '2026-04-01T09:00:00Z';

function load(system, goal, settings) {
  const files = { 'agent.mjs': "export default () => 'Hi.';", 'told.md': 'It is {now}.', 'untold.md': 'Help.' };
  return projectOf(system, saying(['hi'], { goal }), { tools: 'tools.mjs', files, ...settings });
}

test.each([
  ['calls that cannot be seen', { http: url }, { book: {} }, {}, /tool calls cannot be seen/],
  ['a state that it cannot change', { http: own }, { state: { booked: ['a'] } }, {}, /cannot change the fixtures/],
  ['a tool that it lacks', { http: { url, mcp: true } }, { bok: {} }, {}, /Did you mean "book"/],
  ['a date, with no time in the request', { http: own }, dated, { now }, /not told the time/],
  [
    'a date, with no time in the prompt',
    { model: { ...model, system_prompt_file: 'untold.md' } },
    dated,
    { now },
    /not told/,
  ],
])('refuses a check of %s', async (_, system, goal, settings, message) => {
  await expect(load(system, goal, settings)).rejects.toThrow(message);
});

test.each([
  ['the real clock', { http: own }, dated, {}],
  ['no date', { http: own }, { anything: {} }, { now }],
  ['the time in a header', { http: { ...own, headers: { 'X-Now': '{now}' } } }, dated, { now }],
  ['the time in the prompt', { model: { ...model, system_prompt_file: 'told.md' } }, dated, { now }],
])('accepts %s', async (_, system, goal, settings) => {
  await expect(load(system, goal, settings)).resolves.toBeDefined();
});

test.each([
  [{ a2a: url }, { book: {} }, /other cannot be tested on trip\. .*tool calls cannot be seen/],
  [{ http: own }, dated, /other cannot be tested on trip\. .*not told the time/],
])('the version %j is refused only when it is chosen', async (other, goal, message) => {
  const project = await load({ agent: './agent.mjs', versions: { other } }, goal, { now });
  expect((await runSuite(project)).results()).toHaveLength(1);
  await expect(runSuite(project, { system: 'other' })).rejects.toThrow(message);
});
