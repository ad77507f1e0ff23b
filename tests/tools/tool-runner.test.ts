import { expect, test } from 'vitest';
import { bench, chatty, play, scenario } from '../support/engine.ts';

const shop = `
  export const state = { bookings: [] };
  export default {
    book: { apply(state, { to, fail }) {
      state.bookings.push({ id: 'B' + state.bookings.length, to });
      if (fail) throw new Error('sold out');
      return state.bookings.at(-1);
    } },
    cancel: { undoes: 'book', apply: (state, { id }) => ({ id }) },
    list: { readOnly: true, apply: (state) => state.bookings },
    slow: { readOnly: true, record: false, call: ({ ms }) => new Promise((done) => setTimeout(done, ms, ms)) },
  };`;
const files = { 'tools.mjs': shop };
const once = [scenario({ max_turns: 1 })];

test('each conversation has its own state, and a call that throws leaves it as it was', async () => {
  const { records } = await play({
    files,
    replicates: 20,
    async agent({ tools }) {
      await tools.book({ to: 'LIS', fail: true }).catch(() => {});
      await tools.book({ to: 'OSL' });
      return JSON.stringify(await tools.list());
    },
  });
  expect(new Set(records.map(({ events }) => events.at(-1).text))).toEqual(new Set(['[{"id":"B0","to":"OSL"}]']));
  expect(records[0].ending).toBe('goal_reached');
});

test('a booking that was cancelled does not count', async () => {
  const agent = async ({ tools }) => JSON.stringify(await tools.cancel({ id: (await tools.book({ to: 'OSL' })).id }));
  expect((await play({ files, scenarios: once, agent })).result.verdict.passed).toBe(false);
});

test('calls are recorded in the order made, and before the answer, even when nobody awaits them', async () => {
  const agent = ({ tools }) => [tools.slow({ ms: 30 }), tools.slow({ ms: 1 })] && 'On it.';
  const { record } = await play({ files, scenarios: once, agent });
  expect(record.events.slice(1).map(({ result, text }) => result ?? text)).toEqual([30, 1, 'On it.']);
});

test('an agent that calls tools without end is stopped', async () => {
  async function agent({ tools }) {
    while (true) await tools.list();
  }
  expect((await play({ files, agent })).result.error).toMatch(/more than 200 tool calls/);
});

test('the frozen clock reaches the agent and the tools, and a scenario may override it', async () => {
  const { records } = await play({
    files: { 'tools.mjs': 'export default { clock: { apply: (state, args, { now }) => now } };' },
    settings: { now: '2026-04-01T09:00:00Z' },
    scenarios: [scenario({ max_turns: 1 }), scenario({ id: 'later', max_turns: 1, now: '2031-01-01' })],
    agent: async ({ now, tools }) =>
      `${now.getUTCFullYear()} ${await tools.clock()} ${Math.abs(now - Date.now()) > 1e6}`,
  });
  expect(records.map(({ events }) => events.at(-1).text)).toEqual([
    '2026 2026-04-01T09:00:00.000Z true',
    '2031 2031-01-01T00:00:00.000Z true',
  ]);
});

test('patch_date freezes Date per conversation, and nowhere else', async () => {
  const { records, stored } = await play({
    settings: { patch_date: true },
    scenarios: [1990, 1995].map((year) => scenario({ id: `y${year}`, max_turns: 1, now: `${year}-06-01` })),
    async agent() {
      await new Promise((resolve) => setTimeout(resolve, 5));
      return `${new Date().getUTCFullYear()} ${new Date(Date.now()).getUTCFullYear()} ${new Date(0).getTime()}`;
    },
  });
  expect(records.map(({ events }) => events.at(-1).text)).toEqual(['1990 1990 0', '1995 1995 0']);
  expect(stored.manifest.finished > '2020').toBe(true);
});

const hooks = (setup) => ({
  'hooks.mjs': `
    export const setup = ({ conversationId }) => { ${setup} };
    export const observe = ({ context }) => ({ order: globalThis.orders[context.order] });
    export const teardown = ({ id }) => void globalThis.tornDown.push(id);`,
});

test('hooks seed a backend, and an agent with unseen tools is judged on what it did there', async () => {
  Object.assign(globalThis, { orders: {}, tornDown: [] });
  const { result, said } = await play({
    files: hooks(`globalThis.orders.o1 = 'open'; return { context: { order: 'o1' }, facts: { pin: '0042' } };`),
    user: { provider: 'rules' },
    scenarios: [scenario({ goal: { state: { order: 'refunded' } } })],
    agent({ message, context }) {
      if (!message.includes('0042')) return 'Refunded! What is your pin?';
      globalThis.orders[context.order] = 'refunded';
      return 'Done.';
    },
  });
  expect(said[1]).toBe('my pin is 0042');
  expect(result).toMatchObject({ ending: 'goal_reached', turns: 2 });
  expect(globalThis.tornDown).toEqual(['trip']);
});

test("a hook's failure is not the agent's, and teardown still runs", async () => {
  globalThis.tornDown = [];
  const { result } = await play({ files: hooks(`throw new Error('no database');`), agent: chatty });
  expect(result).toMatchObject({ ending: 'infrastructure_error', error: 'The setup hook failed: no database' });
  expect(globalThis.tornDown).toEqual(['trip']);
});

test('misshapen tools and hooks are all named before anything runs', async () => {
  const project = bench({
    files: {
      'tools.mjs': `export default { a: () => 1, b: { call() {}, readonly: true }, c: { apply() {}, undoes: 'bb' } };`,
      'hooks.mjs': 'export function setUp() {}',
    },
  });
  const { problems } = await project.load().catch((error) => error);
  expect(problems.map(({ field, message }) => `${field}: ${message}`)).toEqual([
    expect.stringMatching(/^a: A tool is/),
    'b: Unknown key "readonly". Did you mean "readOnly"?',
    expect.stringMatching(/^c: It undoes "bb"/),
    'setUp: This is not a hook. Did you mean "setup"?',
  ]);
});

test('an initial state that JSON cannot hold is refused', async () => {
  const tools = 'export const state = { seats: new Map() }; export default { a: { apply() {} } };';
  await expect(bench({ files: { 'tools.mjs': tools } }).load()).rejects.toThrow(/state: .*instance of Map/);
});
