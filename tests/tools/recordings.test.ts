import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { InfrastructureError, wrapTools } from '../../src/index.ts';
import { serveUserOf } from '../store/frozen.ts';
import { sparring } from '../support/cli.ts';
import { bench, scenario } from '../support/engine.ts';
import { folderWith, writeFiles } from '../support/folders.ts';
import { startServer } from '../support/stand-in.ts';

const once = [scenario({ opening_utterance: 'hi', max_turns: 1 })];
const settings = { allow_live_writes: true };
const calls = ({ record }) => record.events.filter(({ type }) => type === 'tool');
const passed = ({ result }) => result.verdict.passed;
const cassetteOf = (folder) => join(folder, 'cassettes/trip.cassette.jsonl');
const book = async ({ tools }) => JSON.stringify(await tools.book({ to: 'OSL' }).catch(({ message }) => message));

/** The project's tools, which a test can change between runs. */
function withTools(tools, setup) {
  vi.stubGlobal('testTools', tools);
  const files = { 'tools.mjs': 'export default globalThis.testTools;' };
  return bench({ files, scenarios: once, settings, agent: book, ...setup });
}

afterEach(() => vi.unstubAllGlobals());

describe('a change to the code of a recorded tool', () => {
  const BROKEN = 'export const insert = () => { throw new TypeError("db.insertt is not a function"); };';
  const shared = { 's.json': once, 'db.mjs': 'export const insert = ({ to }) => ({ reference: to });' };
  const project = (more = '') =>
    `scenarios: s.json\nallow_live_writes: true\n${more}system: { agent: ./app.mjs, simulated_user: { provider: rules } }`;
  const PROJECTS = {
    'that the agent imports': {
      'sparring.yaml': project(),
      'app.mjs': `import { wrapTools } from 'sparring'; import { insert } from './db.mjs';
        const tools = wrapTools({ book: (args) => insert(args) });
        export default async () => JSON.stringify(await tools.book({ to: 'OSL' }));`,
    },
    'that the agent hands to it later': {
      'sparring.yaml': project(),
      'own.mjs': `import { wrapTools } from 'sparring';
        export const db = {}; export const tools = wrapTools({ book: (args) => db.insert(args) });`,
      'app.mjs': `import { db, tools } from './own.mjs'; import { insert } from './db.mjs';
        db.insert = insert;
        export default async () => JSON.stringify(await tools.book({ to: 'OSL' }));`,
    },
    "of the project's": {
      'sparring.yaml': project('tools: ./tools.mjs\n'),
      'tools.mjs': `import { insert } from './db.mjs'; export default { book: { call: (args) => insert(args) } };`,
      'app.mjs': `export default async ({ tools }) => JSON.stringify(await tools.book({ to: 'OSL' }));`,
    },
  };

  test.each(Object.keys(PROJECTS))('is never hidden: code %s', async (name) => {
    const folder = folderWith({ ...shared, ...PROJECTS[name] });
    mkdirSync(join(folder, 'node_modules'));
    symlinkSync(resolve('.'), join(folder, 'node_modules/sparring'), 'junction');
    const run = async (...flags) => (await sparring(folder, 'run', '--json', ...flags)).json;
    await run();
    expect(await run('--replay')).toMatchObject({ scored: 1, cassette: { tools: { hits: 1 } } });
    writeFiles(folder, { 'db.mjs': BROKEN });
    expect(await run('--replay')).toMatchObject({ scored: 0, cassette: { tools: { stale: 1 } } });
    await run('--no-record');
    expect((await sparring(folder, 'show', 'latest', 'trip')).stdout).toContain('db.insertt');
  });

  test('is not hidden between two closures of an agent that is passed as a function', async () => {
    const agentWith = (insert) => {
      const tools = wrapTools({ book: (args) => insert(args) });
      return () => book({ tools });
    };
    const { run } = bench({ scenarios: once, settings });
    const sound = agentWith(() => ({}));
    await run({ agent: sound });
    expect(calls(await run({ agent: sound }))[0].source).toBe('replayed');
    expect(passed(await run({ agent: agentWith(() => Promise.reject(new Error('broken'))) }))).toBe(false);
  });

  test('is noticed in a cassette of 0.1.0 once a run has used it', async () => {
    const folder = folderWith();
    cpSync('tests/fixtures/formats/project-v1', folder, { recursive: true });
    await serveUserOf(folder);
    const tools = async (...flags) => (await sparring(folder, 'run', '--json', ...flags)).json.cassette.tools;
    expect([await tools(), await tools('--replay')]).toMatchObject([{ misses: 0 }, { misses: 0 }]);
    writeFiles(folder, { 'tools.mjs': readFileSync(join(folder, 'tools.mjs'), 'utf8').replace('100 +', '900 +') });
    expect(await tools('--replay')).toMatchObject({ hits: 0, stale: 1 });
  });
});

describe('a live tool', () => {
  function shop() {
    const orders = new Set();
    return {
      orders,
      create: { call: (_, { conversationId }) => ({ created: orders.add(conversationId).has(conversationId) }) },
      book: {
        record: false,
        call: (_, { conversationId }) => (orders.has(conversationId) ? {} : { error: 'no order' }),
      },
    };
  }
  const inTurn = async (input) => (await input.tools.create()) && book(input);
  const atOnce = async (input) =>
    (await Promise.all([input.tools.create(), Promise.resolve().then(() => book(input))]))[1];

  test.each([
    ['after it', inTurn],
    ['beside it', atOnce],
  ])('sees a recorded write when it is called %s, and the agent is not played twice', async (_, play) => {
    const { orders: _orders, ...tools } = shop();
    const agent = vi.fn(play);
    const { run } = withTools(tools, {
      agent,
      replicates: 3,
      scenarios: [{ ...once[0], goal: { create: {}, book: {} } }],
    });
    expect((await run()).stored.manifest.totals.passed).toBe(3);
    agent.mockClear();
    expect((await run()).stored.manifest.totals.passed).toBe(3);
    expect(agent).toHaveBeenCalledTimes(3);
    const { result } = await run({ cassettes: 'replay' });
    expect(result).toMatchObject({ verdict: { passed: null }, error: expect.stringContaining('would not see') });
  });

  test("that writes is not followed by a replayed read of another run's world", async () => {
    let last = 0;
    const { run } = withTools(
      { book: { record: false, call: () => ++last }, latest: { readOnly: true, call: () => last } },
      { agent: async ({ tools }) => `${await tools.book({ to: 'OSL' })} ${await tools.latest()}` },
    );
    await run();
    expect((await run()).record.events.at(-1).text).toBe('2 2');
  });
});

describe("an outside tool's outage", () => {
  const throwing = (message, fields) => () => Promise.reject(Object.assign(new Error(message), fields));
  test.each([
    ['a thrown 500', throwing('oops', { status: 500 })],
    ['a thrown timeout', () => Promise.reject(new DOMException('The operation timed out', 'TimeoutError'))],
    ['a message alone', throwing('Request failed with status code 503')],
    ['a returned 503', () => ({ status: 503, body: 'try later' })],
    ['a returned 429', () => ({ ok: false, error: { code: 429, message: 'slow down' } })],
    ['a returned message', () => ({ error: 'fetch failed' })],
    ['JSON text', () => JSON.stringify({ error: 'read ECONNRESET' })],
    ['error text', () => 'Error: 502 Bad Gateway'],
  ])('as %s is neither recorded nor scored, though the agent caught it', async (_, fail) => {
    const call = vi.fn(() => ({ booked: true })).mockImplementationOnce(fail);
    const { run, folder } = withTools({ book: { call } });
    expect([passed(await run()), passed(await run({ cassettes: 'replay' }))]).toEqual([true, true]);
    expect(readFileSync(cassetteOf(folder), 'utf8').trim().split('\n')).toHaveLength(2);
  });

  test('as a reset connection is retried', async () => {
    const server = await startServer((_, response) =>
      server.requests.length === 1 ? response.destroy() : response.end('{}'),
    );
    const { run } = withTools({ book: { call: async () => (await fetch(server.origin)).json() } });
    expect([passed(await run()), server.requests.length]).toEqual([true, 2]);
  });

  test('that 0.1.0 recorded is not replayed', async () => {
    const { run, folder } = withTools({ book: { call: () => ({ booked: true }) } });
    await run();
    const text = readFileSync(cassetteOf(folder), 'utf8');
    writeFileSync(cassetteOf(folder), text.replace('{"result":{"booked":true}}', '{"error":"fetch failed"}'));
    expect([passed(await run({ cassettes: 'replay' })), passed(await run())]).toEqual([null, true]);
  });

  test.each([
    ['a refusal', () => ({ error: 'Service unavailable in your area', status: 422 })],
    ['an order number', () => ({ error: 'order 503 does not exist' })],
    ['a 404', throwing('no such flight', { status: 404 })],
    ['a wrong password', throwing('Unauthorized', { status: 401 })],
  ])("is not %s, which is the tool's answer", async (_, answer) => {
    const call = vi.fn(answer);
    const agent = ({ tools }) => tools.book({ to: 'OSL', password: 'wrong-1' }).then(JSON.stringify, String);
    const { run } = withTools({ book: { call } }, { agent });
    expect([passed(await run()), passed(await run()), call.mock.calls.length]).toEqual([false, false, 1]);
  });
});

describe('what a tool throws', () => {
  const reading = async ({ tools }) => {
    const { name, status, code, response } = await tools.book({ to: 'OSL' }).catch((error) => error);
    return JSON.stringify([name, status, code, response?.data]);
  };

  test('reaches the agent with its status and code, the same on replay', async () => {
    const fields = { name: 'ApiError', status: 409, code: 'SOLD_OUT', response: { data: { next: 'OSL2' } } };
    const { run } = withTools(
      { book: { call: () => Promise.reject(Object.assign(new Error('no'), fields)) } },
      { agent: reading },
    );
    for (const cassettes of ['auto', 'replay']) {
      expect((await run({ cassettes })).record.events.at(-1).text).toBe('["ApiError",409,"SOLD_OUT",{"next":"OSL2"}]');
    }
  });

  test.each([
    ['caught', reading, 'turn_limit'],
    ['not caught', ({ tools }) => tools.book(), 'agent_error'],
  ])("is scored at once when a fixture's 503 is %s", async (_, agent, ending) => {
    const apply = vi.fn(() => Promise.reject(Object.assign(new Error('busy'), { status: 503 })));
    const { result, record } = await withTools({ book: { apply } }, { agent }).run();
    expect([result.ending, result.verdict.passed, apply.mock.calls.length]).toEqual([ending, false, 1]);
    expect(calls({ record })[0].error_fields).toEqual({ status: 503 });
  });

  test("is not the agent's when a fixture says so", async () => {
    const apply = vi.fn(() => ({})).mockRejectedValueOnce(new InfrastructureError('sandbox down'));
    expect(passed(await withTools({ book: { apply } }).run())).toBe(true);
  });
});

describe('wrapTools', () => {
  // The members by which @openai/agents 0.20 and @langchain/core 1.5 run a tool.
  const openAi = (execute) => ({
    type: 'function',
    name: 'book',
    invoke: async (_, input) => execute(JSON.parse(input)),
  });
  class LangChainTool {
    name = 'book';
    get lc_namespace() {
      return ['langchain', 'tools'];
    }
    constructor(func) {
      this.func = func;
    }
    _call(input) {
      return this.func(input);
    }
    async invoke({ args }) {
      return { content: await this._call(args) };
    }
  }
  const FRAMEWORKS = [
    ['the OpenAI Agents SDK', openAi, (tool) => tool.invoke({}, '{"to":"OSL"}')],
    ['LangChain', (func) => new LangChainTool(func), (tool) => tool.invoke({ id: 'call', args: { to: 'OSL' } })],
  ];

  test.each(FRAMEWORKS)('takes tools of %s, in a list or by name', async (_, make, invoke) => {
    for (const wrap of [(tool) => wrapTools([tool])[0], (tool) => wrapTools({ other: tool }).other]) {
      const execute = vi.fn(() => 'booked');
      const tool = wrap(make(execute));
      const { run } = bench({ scenarios: once, agent: async () => JSON.stringify(await invoke(tool)) });
      await expect(run()).rejects.toThrow(/allow_live_writes/);
      await run({ settings });
      expect(calls(await run())).toMatchObject([
        { name: 'book', args: { to: 'OSL' }, result: 'booked', source: 'replayed' },
      ]);
      expect(execute).toHaveBeenCalledTimes(1);
    }
  });

  test('tries again, and records nothing, when the OpenAI Agents SDK hides why a tool failed', async () => {
    const hidden = 'An error occurred while running the tool. Please try again.';
    const [tool] = wrapTools([openAi(vi.fn(() => 'booked').mockReturnValueOnce(hidden))]);
    const agent = () => tool.invoke({}, '{"to":"OSL"}');
    expect(calls(await bench({ scenarios: once, settings, agent }).run())[0].result).toBe('booked');
  });

  test.each([
    ['one tool', openAi(() => 1)],
    ['a Map', new Map([['book', () => 1]])],
    ['a nested list', { all: [openAi(() => 1)] }],
    ['a tool of another kind', [{ name: 'book', run: () => 1 }]],
    [
      'a function with no name',
      [
        (
          () => () =>
            1
        )(),
      ],
    ],
  ])('refuses %s', (_, tools) => expect(() => wrapTools(tools)).toThrow(/wrapTools/));
});
