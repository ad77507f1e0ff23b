import { afterEach, describe, expect, test, vi } from 'vitest';
import { callableAdapter } from '../../src/agent/adapters/callable.ts';
import { currentCase, InfrastructureError } from '../../src/index.ts';
import { bench, booking, chatty, modelUser, play, scenario } from '../support/engine.ts';
import { startModel } from '../support/stand-in.ts';

const once = [scenario({ max_turns: 1 })];
const never = () => new Promise(() => {});
const ownLoop = (talk) => ({ adapter: callableAdapter(talk) });
const nested = (levels) => `${'['.repeat(levels)}${']'.repeat(levels)}`;

afterEach(() => vi.unstubAllGlobals());

describe('an agent costs one conversation', () => {
  const scenarios = [scenario({ id: 'bad', context: { bad: true } }), scenario({ id: 'good' })];
  const files = { 'tools.mjs': 'export default { look: { readOnly: true, apply: () => 1 } };' };
  const circular = {};
  circular.self = circular;
  const reporting = (result) => () => ({ text: 'x', toolCalls: [{ name: 'a', result }] });
  test.each([
    ['throws what has no text', () => Promise.reject(Object.create(null)), /no message/],
    ['throws a plain object', () => Promise.reject({ message: 'no seats' }), /no seats/],
    ['calls process.exit', () => process.exit(0), /called process.exit\(0\)/],
    ['reports deep nesting', reporting(nested(20_000)), /nested more than 100/],
    ['reports too much', reporting('x'.repeat(10_000_001)), /over 10,000,000 characters/],
    ['passes deep nesting', ({ tools }) => tools.look(JSON.parse(nested(3000))), /look.*nested more than 100/],
    ['passes a circle', ({ tools }) => tools.look(circular), /look.*contains itself/],
    ['passes a BigInt', ({ tools }) => tools.look({ id: 1n }), /look.*BigInt/],
  ])('when it %s', async (_, misbehave, message) => {
    const agent = (input) => (input.context.bad ? misbehave(input) : booking());
    const { report, result } = await play({ scenarios, files, agent, concurrency: 1 });
    expect(result).toMatchObject({ ending: 'agent_error', error: expect.stringMatching(message) });
    expect(report).toMatchObject({ status: 'complete', completion: { passed: 1, of: 2 } });
  });

  test.each([
    ['catches every refusal of a tool', () => currentCase().tools.look().catch(String)],
    ['takes no notice of the end', () => currentCase().simulatedUser().reply('More?')],
  ])('when it %s, in a loop that would starve the process', async (_, step) => {
    let rounds = 0;
    const talk = async (current) => {
      await current.simulatedUser().opening();
      while (++rounds < 20_000) await step();
    };
    expect((await play({ files, ...ownLoop(talk) })).result.ending).toBe('agent_error');
    await new Promise(setImmediate);
    expect(rounds).toBeLessThan(1000);
  });
});

describe('the agent is not blamed', () => {
  test.each([
    ['returns a BigInt', 'call: () => ({ id: 1n })', /result of look.*BigInt/],
    ['returns a circle', 'apply() { const a = {}; a.a = a; return a; }', /result of look.*contains itself/],
    ['returns too much', 'call: () => "x".repeat(1e7 + 1)', /result of look.*10,000,000/],
    ['keeps a Map in the state', 'apply(state) { state.seats = new Map(); }', /instance of Map/],
    ['keeps an instance in the state', 'apply(state) { state.all = [new (class Cart {})()]; }', /instance of Cart/],
  ])('for a tool that %s', async (_, body, message) => {
    const files = { 'tools.mjs': `export default { look: { readOnly: true, ${body} } };` };
    const agent = ({ tools }) => tools.look().then(() => 'Yes.', String);
    const { result } = await play({ files, scenarios: once, agent });
    expect(result).toMatchObject({ verdict: { passed: null }, error: expect.stringMatching(message) });
  });

  test('for the time that our model and hooks take', async () => {
    const model = await startModel(() => new Promise((done) => setTimeout(done, 250, 'fine')));
    const files = { 'hooks.mjs': 'export const observe = () => new Promise((done) => setTimeout(done, 250, {}));' };
    const setup = { user: modelUser(model.url), system: { timeout_seconds: 0.45 }, files, agent: chatty };
    expect((await play({ ...setup, scenarios: [scenario({ max_turns: 2 })] })).result.ending).toBe('turn_limit');
  });
});

test('a fixture may change its arguments, store a date, return nothing, or count a failed try', async () => {
  const files = {
    'tools.mjs': `export const state = Object.freeze({ tries: 0 });
      export default {
        book: { apply(state, args, { now }) { args.to = 'OSL'; state.at = now; } },
        login: { apply: (state) => ({ error: 'wrong pin, try ' + ++state.tries }) },
      };`,
  };
  const agent = async ({ tools }) =>
    JSON.stringify([await tools.book({ to: 'LIS' }), await tools.login(), await tools.login()]);
  const { record, result } = await play({ files, scenarios: once, agent });
  expect(record.events.at(-1).text).toBe('[null,{"error":"wrong pin, try 1"},{"error":"wrong pin, try 2"}]');
  expect(result.verdict.passed).toBe(false);
});

describe('Ctrl-C', () => {
  test('does not wait for a system that hangs after the end', async () => {
    const controller = new AbortController();
    async function talk(current) {
      await current.simulatedUser().opening();
      await current.simulatedUser().reply(booking());
      controller.abort();
      await never();
    }
    const { report } = await play({ ...ownLoop(talk), system: { timeout_seconds: 2 }, signal: controller.signal });
    expect(report).toMatchObject({ status: 'interrupted', scored: 0 });
  });

  test('while backing off tears down only what was set up', async () => {
    const controller = new AbortController();
    vi.stubGlobal('hooks', []);
    const files = {
      'hooks.mjs': `export const setup = () => void hooks.push('setup');
        export const teardown = () => hooks.push('teardown');`,
    };
    function agent() {
      setTimeout(() => controller.abort(), 10);
      throw new InfrastructureError('down');
    }
    expect((await play({ files, agent, signal: controller.signal })).report.status).toBe('interrupted');
    expect(globalThis.hooks).toEqual(['setup', 'teardown']);
  });

  test('while scoring keeps the conversation, and resuming only scores', async () => {
    const controller = new AbortController();
    const model = await startModel((_, count) => (count > 1 ? 'yes' : (controller.abort() ?? never())));
    const agent = vi.fn(chatty);
    const scenarios = [scenario({ goal: 'Be told.', opening_utterance: 'hi', hold_open: true, max_turns: 1 })];
    const { run } = bench({ user: modelUser(model.url), scenarios, agent });
    const { stored, report } = await run({ signal: controller.signal });
    expect(report).toMatchObject({ status: 'interrupted', scored: 0 });
    expect((await run({ resume: stored })).result.verdict.passed).toBe(true);
    expect(agent).toHaveBeenCalledOnce();
  });

  test('during a recorded call is not recorded as what the tool said', async () => {
    const controller = new AbortController();
    vi.stubGlobal('fare', (signal) => controller.abort() ?? signal.throwIfAborted());
    const files = { 'tools.mjs': 'export default { fare: { readOnly: true, call: (_, e) => fare(e.signal) } };' };
    const { run } = bench({ files, scenarios: once, agent: ({ tools }) => tools.fare().catch(String) });
    const { stored } = await run({ signal: controller.signal });
    vi.stubGlobal('fare', () => '240');
    expect((await run({ resume: stored })).record.events.at(-1).text).toBe('240');
  });
});

test('a recorded call that hangs does not hold up the replicates after it', async () => {
  vi.stubGlobal('fare', vi.fn(() => '240').mockImplementationOnce(never));
  const files = { 'tools.mjs': 'export default { fare: { readOnly: true, call: () => fare() } };' };
  const setup = { files, scenarios: once, replicates: 2, concurrency: 1, system: { timeout_seconds: 0.3 } };
  const { records } = await play({ ...setup, agent: ({ tools }) => tools.fare() });
  expect(records.map(({ ending }) => ending)).toEqual(['infrastructure_error', 'turn_limit']);
});
