import { expect, test } from 'vitest';
import { estimateRun } from '../../src/features/cost/index.ts';
import { bench, modelUser, scenario } from '../support/engine.ts';
import { startModel } from '../support/stand-in.ts';

const TOOLS = `export default {
  book: { apply: () => ({}) },
  restart: { apply: () => null },
  set_mode: { parameters: { properties: { mode: { type: 'string' } } }, apply: () => null },
  read_lights: { readOnly: true, apply: () => 'red' },
};`;
const files = { 'tools.mjs': TOOLS };
const trip = (fields) => scenario({ opening_utterance: 'hi', max_turns: 3, ...fields });
const userCalls = async (project, options) =>
  (await estimateRun(project, options)).roles.find(({ role }) => role === 'user').calls;
const menu = ({ messages }) => ({ text: `Menu number${messages.length}`, buttons: ['Left', 'Right'] });
const startUser = async () =>
  modelUser((await startModel(() => JSON.stringify({ label: 'none', quote: '', actions: [] }))).url);

test.each([
  [undefined, 2],
  [['restart'], 4],
  [['restart', 'set_mode', 'read_lights'], 8],
])('a dry run with the user_tools %j counts %i calls', async (user_tools, most) => {
  const { load } = bench({ files, user: await startUser(), scenarios: [trip({ user_tools })] });
  expect((await userCalls(await load(), { agent: menu })).most).toBe(most);
});

test('a dry run counts the calls that buttons cost in the last run', async () => {
  const { load, run } = bench({ files, user: await startUser(), scenarios: [trip()], agent: menu });
  const { calls } = (await run()).result.usage.user;
  expect(calls).toBeGreaterThan(2);
  expect(await userCalls(await load(), { agent: menu, cassettes: 'record' })).toEqual({ expected: calls, most: calls });
});

test.each([
  ['buttons', {}],
  ['tools and buttons', { user_tools: ['restart'] }],
])('a budget cuts off no conversation with %s', async (_, fields) => {
  const scenarios = Array.from({ length: 12 }, (_, index) => trip({ id: `t${index}`, max_turns: 6, ...fields }));
  const { run } = bench({ files, user: await startUser(), scenarios, agent: menu });
  const { stored } = await run({ maxCalls: 100, concurrency: 12 });
  expect(new Set(stored.results().map(({ ending }) => ending)).size).toBe(1);
  expect(stored.results().filter(({ error }) => error)).toEqual([]);
  expect(stored.results().length).toBeLessThan(12);
});
