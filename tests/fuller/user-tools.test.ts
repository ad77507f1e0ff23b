import { describe, expect, test } from 'vitest';
import { audit, fork } from '../../src/index.ts';
import { bench, modelUser, play, scenario } from '../support/engine.ts';
import { startModel, startServer } from '../support/stand-in.ts';

const TOOLS = `export const state = { online: false, band: '2g' };
export default {
  restart: { description: 'Restart the router.', apply(state) { state.online = !state.online; return 'light green'; } },
  read_lights: { readOnly: true, apply: (state) => ({ light: state.online ? 'green' : 'red' }) },
  set_band: {
    parameters: { properties: { band: { enum: ['2g', '5g'] } }, required: ['band'] },
    apply(state, { band }) { state.band = band; },
  },
  jam: { apply() { throw new Error('the lid is stuck'); } },
  ping: { readOnly: true, call: () => String(Math.random()) },
  unplug: { call: () => 'out' },
  line_status: { readOnly: true, apply: (state) => state.online },
};`;
const files = { 'tools.mjs': TOOLS };
const user_tools = ['restart', 'read_lights', 'set_band', 'jam', 'ping'];
const RESTART = { when: 'restart', call: 'restart' };
const router = (fields) => [
  scenario({
    opening_utterance: 'no internet',
    goal: { state: { online: true } },
    user_tools,
    max_turns: 3,
    ...fields,
  }),
];
const guide = ({ messages }) => (messages.length === 1 ? 'Please restart it.' : 'Glad to help.');
const usersCalls = ({ events }) => events.filter(({ by }) => by === 'user').map(({ name, args }) => [name, args]);

test('a rule makes a call that changes the shared state, and the agent hears only of its result', async () => {
  const seen = [];
  const agent = async (input) => {
    seen.push([Object.keys(input.tools), input.messages.length, await input.tools.line_status()]);
    return guide(input);
  };
  const { result, said, exported } = await play({ files, scenarios: router({ rules: [RESTART] }), agent });
  expect(result.verdict.passed).toBe(true);
  expect(said).toEqual(['no internet', 'ok, i did that. restart: light green']);
  expect(seen).toEqual([
    [['unplug', 'line_status'], 1, false],
    [['unplug', 'line_status'], 3, true],
  ]);
  expect(exported[0].messages.flatMap(({ name }) => name ?? [])).toEqual(['line_status', 'line_status']);
});

test('an agent over MCP is not offered the tools of the user, and cannot call one', async () => {
  const replies = [];
  const { origin } = await startServer(async ({ mcp_url, messages }, response) => {
    for (const [method, params] of [['tools/list'], ['tools/call', { name: 'restart', arguments: {} }]]) {
      const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
      const headers = { 'content-type': 'application/json' };
      replies.push(await (await fetch(mcp_url, { method: 'POST', headers, body })).json());
    }
    response.end(guide({ messages }));
  });
  const system = { http: { url: origin, mcp: true } };
  const { result, record } = await play({ files, system, scenarios: router({ rules: [RESTART] }) });
  expect(replies[0].result.tools.map(({ name }) => name)).toEqual(['unplug', 'line_status']);
  expect(JSON.stringify(replies[1])).toContain('There is no tool');
  expect([result.verdict.passed, record.events.filter(({ type }) => type === 'tool').length]).toEqual([true, 1]);
});

test('an HTTP agent with no tools is judged on the state that it talks the user into', async () => {
  const { origin } = await startServer((body, response) => response.end(guide(body)));
  const { result } = await play({ files, system: { http: origin }, scenarios: router({ rules: [RESTART] }) });
  expect(result.verdict.passed).toBe(true);
});

test("a user's call is no unasked write, breaks no ban, and is apart for a checker", async () => {
  const checks = `export const apart = ({ toolCalls, userCalls }) => toolCalls.length === 0 && userCalls[0].name === 'restart';`;
  const goal = { state: { online: true }, '*': [] };
  const constraints = [{ checker: 'apart' }, { checker: { name: 'never_call', tool: '*' } }];
  const scenarios = router({ goal, constraints, rules: [RESTART] });
  const { result } = await play({ files: { ...files, 'checks.mjs': checks }, scenarios, agent: guide });
  expect([result.verdict.passed, ...result.verdict.checks.map(({ outcome }) => outcome)]).toEqual([
    true,
    'pass',
    'pass',
  ]);
});

test('rules call in order, fill in results, keep to once, and never hide a failure', async () => {
  const rules = [
    { when: '.', call: 'read_lights', say: 'it is {result.light}', once: true },
    { when: '.', call: 'jam', say: 'done' },
  ];
  const { said, record } = await play({ files, scenarios: router({ rules }), agent: () => 'Open it.' });
  expect(said.slice(1)).toEqual([
    'it is red\njam: it did not work: the lid is stuck',
    'ok, i did that. jam: it did not work: the lid is stuck',
  ]);
  expect(record.ending).toBe('turn_limit');
});

test('scripted calls come before the line of their turn, or are reported without one', async () => {
  const user_calls = [
    { at_turn: 1, call: 'read_lights' },
    { at_turn: 2, call: 'set_band', args: { band: '5g' } },
    { at_turn: 2, call: 'restart' },
  ];
  const { said, record } = await play({ files, scenarios: router({ user_calls }), agent: guide });
  expect(said).toEqual(['no internet', 'ok, i did that. set band (band 5g): done\nrestart: light green']);
  expect(record.events.map(({ name, type }) => name ?? type).join()).toBe(
    'read_lights,user,agent,set_band,restart,user,agent',
  );
});

test("a user's outside tool is replayed, and its live write needs permission", async () => {
  const { run } = bench({
    files,
    scenarios: router({ rules: [{ when: '.', call: 'ping', once: true }] }),
    agent: guide,
  });
  const [first, second] = [await run(), await run({ cassettes: 'replay' })];
  expect(second.said).toEqual(first.said);
  const writing = router({ user_tools: ['unplug'], rules: [{ when: '.', call: 'unplug' }] });
  await expect(run({ scenarios: writing })).rejects.toThrow('allow_live_writes');
});

test.each([
  [{ user_tools: ['restrat'] }, /There is no tool "restrat".*restart/],
  [{ goal: { restart: {} } }, /restart is the user's tool/],
  [{ constraints: [{ checker: { name: 'never_call', tool: 'jam' } }] }, /jam is the user's tool/],
  [{ rules: [{ when: '.', call: 'unplug' }] }, /The user has no tool "unplug". Add it to user_tools/],
  [{ rules: [{ when: '.' }] }, /Add say/],
  [{ user_calls: [{ at_turn: 9, call: 'jam' }] }, /Turn 9 is past max_turns/],
  [{}, /nothing tells a rule-played user when to call one/],
])('%j is refused before any call', async (fields, message) => {
  await expect(play({ files, scenarios: router(fields), agent: () => expect.unreachable() })).rejects.toThrow(message);
});

test('a fork makes the calls again, and an audit catches an agent that only claims', async () => {
  const { load, run } = bench({ files, scenarios: router({ rules: [RESTART] }), agent: guide });
  const { stored } = await run();
  for (const turn of [1, 2]) {
    const { completion } = await fork(await load(), stored, 'trip', { turn, branches: 2, agent: guide });
    expect(completion).toMatchObject({ passed: 2, of: 2 });
  }
  expect(JSON.stringify(await audit(await load(), { agent: guide }))).toMatch(/"claims_success"[^}]*"caught"/);
});

describe('a model-played user', () => {
  async function playWith(answer, { which, args = [] }, fields) {
    const model = await startModel(({ messages }) => {
      const prompt = messages.at(-1).content;
      if (prompt.includes('Which of those things')) return JSON.stringify(which.shift() ?? { quote: '', actions: [] });
      if (prompt.includes('Give its arguments')) return JSON.stringify(args.shift() ?? {});
      return 'my pin is 4411';
    });
    const agent = ({ messages }) => (messages.length === 1 ? answer : 'Glad to help.');
    const { run } = bench({ files, scenarios: router({ max_turns: 2, ...fields }), agent, user: modelUser(model.url) });
    return { ...(await run()), run, model };
  }
  const asks = (quote, ...actions) => ({ quote, actions });

  test('does what it is asked, tells it word for word, and replays with no call', async () => {
    const { said, result, run, model } = await playWith('Please restart it.', {
      which: [asks('restart it', 'restart')],
    });
    expect([said[1], result.verdict.passed, model.requests.length]).toEqual([
      'ok, i did that. restart: light green',
      true,
      1,
    ]);
    expect((await run({ cassettes: 'replay' })).said).toEqual(said);
    expect(model.requests).toHaveLength(1);
  });

  test('acts on what a look showed, does nothing twice, and gives arguments that fit', async () => {
    const which = [asks('Look', 'set_band', 'read_lights'), asks('if red, restart', 'set_band', 'restart')];
    const args = [{ band: 'fast' }, { band: '5g', extra: 1 }, { band: '5g' }];
    const { record } = await playWith('Use 5g. Look at the light and, if red, restart.', { which, args });
    expect(usersCalls(record)).toEqual([
      ['set_band', { band: '5g' }],
      ['read_lights', {}],
      ['restart', {}],
    ]);
  });

  test('also gives a fact that the same answer asks for', async () => {
    const which = [asks('Restart it', 'restart')];
    const { said } = await playWith('Restart it. What is your pin?', { which }, { facts: { pin: '4411' } });
    expect(said[1]).toBe('ok, i did that. restart: light green\nmy pin is 4411');
  });

  test('cannot rescue an agent that asked for nothing', async () => {
    const { record, result } = await playWith('I see.', { which: Array(3).fill(asks('please restart', 'restart')) });
    expect([usersCalls(record), record.ending, result.verdict.passed]).toEqual([[], 'simulator_error', null]);
  });
});

test("an agent that calls the user's tool is told why it has none", async () => {
  const scenarios = router({ user_calls: [{ at_turn: 2, call: 'restart' }] });
  const { record } = await play({ files, scenarios, agent: ({ tools }) => tools.restart() });
  expect([record.ending, record.error]).toEqual(['agent_error', expect.stringContaining('user_tools')]);
});

test('a write that fails the goal is not also of unknown effect', async () => {
  const tools = `export const state = { gas: false, lit: false };
    export default { open: { apply(state) { state.gas = true; return {}; } } };`;
  const agent = async ({ tools }) => (await tools.open()) && (await tools.open()) && 'Done.';
  const scenarios = [scenario({ opening_utterance: 'hi', max_turns: 1, goal: { state: { lit: true } } })];
  const { goal } = (await play({ files: { 'tools.mjs': tools }, scenarios, agent })).result.verdict;
  expect([goal.missing.map(({ part }) => part), goal.other_calls]).toEqual([['state', '*'], undefined]);
});
