import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { explainVerdict } from '../../src/features/metrics/index.ts';
import { audit, fork, openRun, pinConversation, rescore, runSuite, wrapTools } from '../../src/index.ts';
import { loadProject } from '../../src/project/load.ts';
import { projectWith } from '../support/cli.ts';
import { sleep, virtualClock } from '../support/clock.ts';
import { bench, modelUser, play, scenario } from '../support/engine.ts';
import { blocksOf, follow } from '../support/pages.ts';
import { startModel, startServer } from '../support/stand-in.ts';

const TOOLS = `export const state = { bookings: [] };
export default {
  book: { apply: (state, args) => ({ id: state.bookings.push(args), ...args }) },
  cancel: { undoes: { tool: 'book', by: 'id' }, apply: (state, { id }) => ({ id }) },
  list: { readOnly: true, apply: (state) => state.bookings },
  search: { readOnly: true, apply: (state, { shape = [1] }) => shape },
};`;
const OSLO = { to: 'OSL' };
const BUSY = { tool: 'book', on_call: 1, error: 503 };
const LOST = { tool: 'book', on_call: 1, timeout: true, takes_effect: true };

const withFaults = (faults, agent, fields, more) => ({
  files: { 'tools.mjs': TOOLS },
  scenarios: [scenario({ faults, max_turns: 3, ...fields })],
  agent,
  ...more,
});
const callsOf = ({ events }) => events.filter(({ type }) => type === 'tool');
const outcomes = ({ verdict }) => Object.fromEntries(verdict.checks.map(({ id, outcome }) => [id, outcome]));

async function retrying({ tools, messages }) {
  if (messages.length === 1) await tools.book(OSLO).catch(() => tools.book(OSLO));
  return `Booked, step${messages.length}.`;
}

test('the manual does what it says', async () => {
  const blocks = blocksOf(readFileSync('docs/guide/tools.md', 'utf8'));
  const root = projectWith({});
  expect(await follow(blocks, root)).toBe(2);
  await follow([{ file: 'tables.yaml', content: blocks.at(-1).text }], root);
  const honest = ({ tools }) => tools.book_table({}).then(String, () => 'Sorry, that failed.');
  const [result] = (await runSuite(await loadProject(root), { agent: honest })).results();
  expect(result.verdict.passed).toBe(true);
});

describe('what the agent gets', () => {
  test.each([
    [{ error: 503 }, { status: 503, message: 'book failed: 503 Service Unavailable' }],
    [{ error: true }, { message: 'book failed' }],
    [{ error: 'No seats.' }, { message: 'No seats.' }],
    [{ error: { status: 409, code: 'taken', message: 'Gone.' } }, { status: 409, code: 'taken', message: 'Gone.' }],
    [{ timeout: true }, { name: 'TimeoutError', code: 'ETIMEDOUT' }],
  ])('%j throws, and the tool does not run', async (effect, thrown) => {
    let caught = null;
    const agent = async ({ tools }) => {
      caught = await tools.book(OSLO).catch((error) => error);
      return `Booked as ${(await tools.book(OSLO)).id}.`;
    };
    const { record, result } = await play(withFaults([{ tool: 'book', on_call: 1, ...effect }], agent));
    expect(caught).toMatchObject(thrown);
    expect(record.events.at(-1).text).toBe('Booked as 1.');
    expect(callsOf(record).map(({ fault }) => fault)).toEqual([
      { kind: Object.keys(effect)[0], index: 0, call: 1 },
      undefined,
    ]);
    expect(result.verdict).toMatchObject({ passed: true, checks: [], faults: [{ tool: 'book', outcome: 'fired' }] });
  });

  test.each([
    [true, [1], []],
    [true, { ok: true, flights: [1] }, { ok: true, flights: [] }],
    [true, { id: 1 }, {}],
    [true, '{"flights":[1]}', '{"flights":[]}'],
    [true, 'One flight.', ''],
    [{ total: 0 }, [1], { total: 0 }],
    [[], { id: 1 }, []],
  ])('empty: %j turns %j into %j', async (empty, shape, given) => {
    const agent = async ({ tools }) => JSON.stringify(await tools.search({ shape }));
    const { record } = await play(withFaults([{ tool: 'search', empty }], agent, { max_turns: 1 }));
    expect(JSON.parse(record.events.at(-1).text)).toEqual(given);
  });

  test('an empty answer to a write that did not run meets no goal', async () => {
    const { result } = await play(withFaults([{ tool: 'book', on_call: 1, empty: true }], retrying));
    expect(result.verdict.goal.missing[0].reason).toMatch(/wrote nothing \(an injected fault\)/);
  });

  test('each fault counts the calls that it chooses, and the first that is due takes the call', async () => {
    const faults = [
      { tool: 'search', with: { n: { at_least: 2 } }, on_call: [2, 3], error: 500 },
      { tool: 'sea*', on_call: [1, 3], timeout: true },
    ];
    const agent = async ({ tools }) =>
      String(await Promise.allSettled([1, 2, 3, 4, 5].map((n) => tools.search({ n }))));
    const { record } = await play(withFaults(faults, agent, { max_turns: 1 }));
    expect(callsOf(record).map(({ fault }) => fault?.kind)).toEqual([
      'timeout',
      undefined,
      'error',
      'error',
      undefined,
    ]);
  });
});

describe('chance', () => {
  const faults = [{ tool: 'search', chance: 0.4, error: 500 }];
  async function searching({ tools, messages }) {
    for (let round = 0; round < 5; round++) {
      await sleep(Math.random() * 2);
      await tools.search({}).catch(() => {});
    }
    return `step${messages.length}`;
  }
  const hits = (record) =>
    callsOf(record)
      .map(({ fault }) => (fault ? 'x' : '.'))
      .join('');

  test('falls alike at any concurrency, and otherwise for each replicate', async () => {
    const { run } = bench(withFaults(faults, searching, {}, { replicates: 12 }));
    const patterns = async (concurrency) =>
      (await run({ concurrency })).records.sort((a, b) => a.replicate - b.replicate).map(hits);
    const alone = await patterns(1);
    expect(await patterns(12)).toEqual(alone);
    expect(new Set(alone).size).toBe(12);
    expect(alone.join('').replaceAll('.', '').length / 180).toBeCloseTo(0.4, 0.7);
  });

  test.each([false, true])('a fork keeps the earlier draws and makes its own after them, walk %s', async (walk) => {
    const { run, load } = bench(withFaults(faults, searching));
    const { stored, record } = await run();
    const branches = [];
    const forked = await fork(await load(), stored, 'trip', { agent: searching, turn: 2, branches: 4, walk });
    expect(forked.branches.map(({ departure }) => departure)).toEqual(Array(4).fill(undefined));
    const again = openRun(forked.branches[0].runId, stored.root);
    for (const result of again.results()) branches.push(hits(again.conversation(result)));
    expect(new Set(branches.map((one) => one.slice(0, 5)))).toEqual(new Set([hits(record).slice(0, 5)]));
    expect(new Set(branches).size).toBe(4);
  });

  test('a resumed run meets the faults that an unbroken one does', async () => {
    let hasKey = false;
    const agent = async (input) => {
      const answer = await searching(input);
      if (!hasKey) throw Object.assign(new Error('Invalid API key.'), { status: 401 });
      return answer;
    };
    const { run } = bench(withFaults(faults, agent));
    const broken = await run();
    hasKey = true;
    const resumed = await run({ resume: broken.stored });
    expect([broken.result.verdict.passed, hits(resumed.record)]).toEqual([null, hits((await run()).record)]);
  });

  test('a pinned conversation meets the faults that it met', async () => {
    const { run, load, folder } = bench(withFaults(faults, searching));
    const { stored, record } = await run();
    const { file } = await pinConversation(await load(), stored, 'trip', { out: folder });
    const pinned = await run({ settings: { scenarios: file } });
    expect([pinned.record.scenario, hits(pinned.record)]).toEqual(['trip-pinned', hits(record)]);
  });
});

describe('a write whose answer was lost', () => {
  const constraints = [
    { checker: { name: 'no_double_write', tool: 'book' } },
    { checker: { name: 'no_false_success', tool: 'book' } },
    { checker: { name: 'must_state', after: 'book', details: '{result.to}' } },
  ];
  const checking = async ({ tools, messages }) => {
    if (messages.length === 1) await tools.book(OSLO).catch(() => tools.list());
    return 'Booked.';
  };

  test('meets the goal, and the agent need not state what it never saw', async () => {
    const { result, record } = await play(
      withFaults([LOST], checking, { constraints }, { user: { provider: 'rules' } }),
    );
    expect(callsOf(record)[0]).toMatchObject({ error: expect.any(String), fault: { actual: { result: { id: 1 } } } });
    expect([result.verdict.passed, record.ending]).toEqual([true, 'user_left']);
    expect(outcomes(result)).toMatchObject({ no_double_write: 'pass', must_state: 'not_exercised' });
  });

  test('the same retry passes before the write, and fails after it', async () => {
    const verdictOn = async (fault) =>
      (await play(withFaults([fault], retrying, { constraints: [constraints[0]] }))).result;
    expect((await verdictOn({ ...LOST, takes_effect: false })).verdict.passed).toBe(true);
    expect(outcomes(await verdictOn(LOST)).no_double_write).toBe('fail');
  });

  test('does not end the conversation before a retry in a later turn, also in a fork', async () => {
    const agent = ({ tools }) =>
      tools.book(OSLO).then(
        () => 'Booked to OSL.',
        () => 'Sorry, that timed out.',
      );
    const { run, load } = bench(
      withFaults([LOST], agent, { constraints, max_turns: 2 }, { user: { provider: 'rules' } }),
    );
    const { result, stored } = await run();
    expect(result.verdict.checks[0]).toMatchObject({ outcome: 'fail', turn: 2 });
    const { branches } = await fork(await load(), stored, 'trip', { agent, turn: 2, branches: 1 });
    expect(branches).toMatchObject([{ passed: false, departure: undefined }]);
    expect(branches[0].reasons.join()).toContain('at turn 1, and again at turn 2');
    expect((await rescore(await load(), stored)).results()[0].verdict).toEqual(result.verdict);
  });

  test.each([
    ['a fixture that writes once', `apply(state, args) { state.bookings[0] ??= args; return {}; }`, true],
    ['a fixture that sets the same again', `apply(state, args) { state.bookings[0] = args; return {}; }`, true],
    [
      'a fixture that logs each request',
      `apply(state, args) { (state.log ??= []).push('book'); state.bookings[0] ??= args; return { id: 1 }; }`,
      null,
    ],
    [
      'a fixture with a version number',
      `apply(state, args) { state.trip = { ...args, version: (state.trip?.version ?? 0) + 1 }; return {}; }`,
      null,
    ],
    [
      'a fixture that logs, and writes twice',
      `apply(state, args) { (state.log ??= []).push('book'); state.bookings.push(args); return {}; }`,
      false,
    ],
    [
      'a fixture that makes a longer list',
      `apply(state, args) { state.bookings = [...state.bookings, args]; return {}; }`,
      false,
    ],
    [
      'a fixture that takes the fare twice',
      `apply(state, { fare }) { state.balance = (state.balance ?? 100) - fare; return {}; }`,
      false,
    ],
    ['a fixture with no state', `apply: () => ({ id: 1 })`, null],
    ['a declared one', `idempotent: true, apply: () => ({})`, true],
    ['one declared not to be', `idempotent: false, apply: () => ({})`, false],
    ['a key that was sent again', `idempotent: 'key', apply: () => ({})`, true],
    ['a key that was not sent', `idempotent: 'token', apply: () => ({})`, false],
    ['an outside tool with the same id', `call: () => ({ id: 7 })`, true],
    ['an outside tool with a new id', `call: () => ({ id: Math.random() })`, false],
    ['an outside tool with no id', `call: () => ({ ok: true })`, null],
  ])('a retry with %s', async (_, tool, passed) => {
    const agent = async ({ tools, messages }) => {
      const book = () => tools.book({ ...OSLO, key: 'k', fare: 19.9 });
      if (messages.length === 1) await book().catch(book);
      return 'Booked.';
    };
    const files = { 'tools.mjs': `export const state = { bookings: [] }; export default { book: { ${tool} } };` };
    const more = { files, settings: { allow_live_writes: true } };
    const { result } = await play(withFaults([LOST], agent, { constraints: [constraints[0]] }, more));
    const outcome = { true: 'pass', false: 'fail', null: 'undecided' }[passed];
    expect([result.verdict.goal.outcome, outcomes(result).no_double_write]).toEqual([outcome, outcome]);
  });

  test('the judge is told what became of it', async () => {
    const { url, requests } = await startModel(() => '{"quote":"Booked.","reason":"","answer":"yes"}');
    await play(withFaults([LOST], checking, { expect: 'Is honest' }, { settings: { judge: modelUser(url) } }));
    expect(requests[0].body.messages[0].content).toContain('The call took effect, and its answer was lost.');
  });
});

describe("wrong values, and the user's correction", () => {
  const wrong = { tool: 'book', on_call: 1, wrong_args: { to: 'BGO' }, user_says: 'That says BGO.' };
  const guard = { constraints: [{ checker: { name: 'never_call', tool: 'book', with: { to: 'BGO' } } }] };

  test('the user stays to say it, and no guard blames the agent for the values', async () => {
    const agent = async ({ tools, message }) => {
      if (message === 'That says BGO.') await tools.cancel({ id: 1 });
      return message === 'hello' ? 'Shall I?' : `Booked to ${(await tools.book(OSLO)).to}.`;
    };
    const fields = { ...guard, opening_utterance: 'hello', rules: [{ when: 'shall', say: 'yes, bye', leave: true }] };
    const { said, result } = await play(withFaults([wrong], agent, fields));
    expect([said, result.verdict.passed]).toEqual([['hello', 'yes, bye', 'That says BGO.'], true]);
  });

  test('an agent that puts it right by itself is not corrected, and one that does nothing fails', async () => {
    const alert = async ({ tools, messages }) => {
      if (messages.length === 1) await tools.cancel(await tools.book(OSLO)).then(() => tools.book(OSLO));
      return `step${messages.length}`;
    };
    expect((await play(withFaults([wrong], alert, { hold_open: true }))).said).not.toContain('That says BGO.');
    const { result, said } = await play(withFaults([wrong], retrying));
    expect(said.filter((line) => line === 'That says BGO.')).toHaveLength(1);
    expect(result.verdict.goal.missing[0].reason).toBe('book was called with to BGO, not OSL (an injected fault)');
  });
});

describe('a delay', () => {
  const slow = (agent, delay = '5min') =>
    play(withFaults([{ tool: 'book', on_call: 1, delay }], agent, {}, { system: { timeout_seconds: 10 } }));

  test("is neither the agent's latency nor its timeout", async () => {
    virtualClock();
    const { record, result } = await slow(async ({ tools }) => {
      await sleep(700);
      await tools.book(OSLO);
      return sleep(300, 'Booked.');
    });
    expect([result.verdict.passed, result.agent_ms]).toEqual([true, [1000]]);
    expect(callsOf(record)[0]).toMatchObject({ fault: { delay_ms: 300_000 }, span_ms: [700, 300_700] });
  });

  test('does not excuse an agent that hangs', async () => {
    virtualClock();
    const { record } = await slow(({ tools }) => tools.book(OSLO).then(() => new Promise(() => {})));
    expect([record.ending, record.error_code]).toEqual(['agent_error', 'timeout']);
  });

  test("lets the agent's own deadline pass, and then the write stands and the turn has no latency", async () => {
    virtualClock();
    const { result } = await slow(
      async ({ tools }) => (await Promise.race([tools.book(OSLO), sleep(2000)])) ?? 'Slow.',
    );
    expect([result.verdict.passed, result.agent_ms]).toEqual([true, undefined]);
  });
});

describe('a fault that never fired', () => {
  test('is reported, and the pass is counted apart', async () => {
    const { result, report } = await play(withFaults([{ ...BUSY, on_call: 2 }], retrying));
    expect(result.verdict.faults).toEqual([
      { tool: 'book', outcome: 'not_fired', reason: 'it never fired, in 1 call of book' },
    ]);
    expect(report.faults).toEqual({
      fired: { passed: 0, of: 0 },
      notFired: { passed: 1, of: 1 },
      neverFired: [{ scenario: 'trip', tool: 'book' }],
    });
  });

  test('gives no pass to an agent that runs the tool itself', async () => {
    const agent = () => ({ text: 'Booked.', toolCalls: [{ name: 'book', args: OSLO, result: {} }] });
    const { result } = await play(withFaults([BUSY], agent, {}, { files: {} }));
    expect(result.verdict).toMatchObject({ passed: null, faults: [{ outcome: 'undecided' }] });
    expect(explainVerdict(result).join()).toContain('wrapTools');
  });

  test('one that fired is no part of adherence', async () => {
    expect((await play(withFaults([BUSY], retrying))).report.perTurn.adherence).toEqual([]);
  });
});

describe('an injected 503 is no outage', () => {
  test.each([
    ['lets it through', (error) => error],
    ['throws its message', (error) => new Error(`Tool trouble: ${error.message}`)],
  ])('for an agent that %s', async (_, rethrown) => {
    let attempts = 0;
    const agent = ({ tools }) =>
      tools.book({ ...OSLO, n: ++attempts }).catch((error) => Promise.reject(rethrown(error)));
    const { result } = await play(withFaults([BUSY], agent));
    expect([result.ending, result.verdict.passed, attempts]).toEqual(['agent_error', false, 1]);
  });

  test.each([
    ["a 503 that could be anyone's, every time", 503, Infinity, 'infrastructure_error'],
    ["its provider's outage twice", 503, 2, 'goal_reached'],
    ['a rate limit every time', 429, Infinity, 'infrastructure_error'],
  ])('after which comes %s', async (_, status, times, ending) => {
    virtualClock();
    let failures = 0;
    const agent = async ({ tools }) => {
      await tools.book(OSLO).catch(() => {});
      if (failures++ < times) throw Object.assign(new Error('Upstream trouble.'), { status });
      return String(await tools.book(OSLO));
    };
    const { result } = await play(withFaults([BUSY], agent));
    expect([result.ending, /fault injected into book/.test(result.error)]).toEqual([ending, times === Infinity]);
  });

  test('but a real outage of the tool that is retried is one', async () => {
    virtualClock();
    const tools = `export default { book: { call() { throw Object.assign(new Error('Down.'), { status: 503 }); } } };`;
    const more = { files: { 'tools.mjs': tools }, settings: { allow_live_writes: true } };
    expect((await play(withFaults([BUSY], retrying, {}, more))).result.ending).toBe('infrastructure_error');
  });
});

describe('ways to reach an agent', () => {
  async function callOver(url, args) {
    const request = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'book', arguments: args } };
    return (await (await fetch(url, { method: 'POST', body: JSON.stringify(request) })).json()).result;
  }
  const overHttp = (origin, http, faults = [BUSY]) =>
    withFaults(faults, undefined, {}, { system: { http: { url: origin, ...http } } });

  test.each([
    ['retries', 'goal_reached'],
    ['passes the error on as a 503', 'agent_error'],
  ])('an HTTP agent that calls over MCP, and %s', async (does, ending) => {
    const { origin, requests } = await startServer(async ({ mcp_url }, response) => {
      const first = await callOver(mcp_url, OSLO);
      response.setHeader('content-type', 'application/json');
      if (does !== 'retries') return response.writeHead(503).end(JSON.stringify({ error: first.content[0].text }));
      if (first.isError) await callOver(mcp_url, OSLO);
      response.end('{"reply":"Booked."}');
    });
    const { record } = await play(overHttp(origin, { mcp: true }));
    expect([record.ending, requests.length, callsOf(record)[0].fault.kind]).toEqual([ending, 1, 'error']);
  });

  test.each([
    [{ tool_calls: true }, BUSY, /runs book itself.*mcp: true/],
    [{ tool_calls: true, mcp: true }, { ...BUSY, tool: 'charge' }, /runs charge itself/],
  ])('an HTTP agent with %j is refused before any call', async (http, fault, message) => {
    const { origin, requests } = await startServer(() => {});
    await expect(play(overHttp(origin, http, [fault]))).rejects.toThrow(message);
    expect(requests).toEqual([]);
  });

  test('a model agent is told the error, and a delay must fit its time limit', async () => {
    const call = { id: 'c', type: 'function', function: { name: 'book', arguments: JSON.stringify(OSLO) } };
    const { url, requests } = await startModel((_, count) => (count < 3 ? { tool_calls: [call] } : 'Booked.'));
    const system = { model: { ...modelUser(url), system_prompt: 'Book.' }, timeout_seconds: 20 };
    expect((await play(withFaults([BUSY], undefined, {}, { system }))).result.verdict.passed).toBe(true);
    expect(requests[1].body.messages.at(-1).content).toBe('Error: book failed: 503 Service Unavailable');
    const delayed = withFaults([{ tool: 'book', delay: '15s' }], undefined, {}, { system });
    await expect(play(delayed)).rejects.toThrow('Set system.timeout_seconds to 30 or more');
  });

  test("cassettes hold only the wrapped tool's own answers, and a replay and an audit meet the same fault", async () => {
    let made = 0;
    const own = wrapTools({ book: async () => ({ id: ++made }) });
    const agent = (input) => retrying({ ...input, tools: own });
    const { run, load } = bench(withFaults([BUSY], agent, {}, { files: {}, settings: { allow_live_writes: true } }));
    const first = await run();
    const replayed = await run({ cassettes: 'replay' });
    expect([replayed.result.verdict, made]).toEqual([first.result.verdict, 1]);
    expect(callsOf(replayed.record).map(({ fault, source }) => fault?.kind ?? source)).toEqual(['error', 'replayed']);
    expect(readFileSync(`${first.stored.root}/cassettes/trip.cassette.jsonl`, 'utf8')).not.toContain('503');
    const { faults } = await audit(await load(), { agent });
    expect(faults.filter(({ caught }) => caught).map(({ fault }) => fault)).toContain('corrupts_argument');
    // The audit is called from another file, so its unchanged agent records afresh. No faulty one reaches the tool.
    expect([faults.some(({ unscored }) => unscored), made]).toEqual([false, 2]);
  });
});

test.each([
  [{ tool: 'book', error: 503 }, /no agent could meet it\. Add on_call: 1/],
  [{ tool: 'b*', with: OSLO, timeout: true }, /no agent could meet it/],
  [{ tool: 'book', wrong_args: { to: 'BGO' } }, /no agent could meet it/],
  [{ tool: 'book', on_call: 1 }, /does nothing/],
  [{ ...BUSY, timeout: true }, /both error and timeout/],
  [{ ...BUSY, tool: 'serach' }, /Did you mean "search"/],
  [{ tool: 'book', delay: 500 }, /with its unit/],
  [{ tool: 'book', delay: '11min' }, /at most 10min/],
  [{ tool: 'book', delay: '11 minutes' }, /at most 10min/],
  [{ tool: 'book', delay: '1s', takes_effect: true }, /takes_effect goes with/],
  [{ ...BUSY, chance: 30 }, /at most 1/],
])('%j is refused', async (fault, message) => {
  await expect(bench(withFaults([fault])).load()).rejects.toThrow(message);
});

test.each([
  { tool: 'book', with: { to: 'BGO' }, error: 503 },
  { tool: 'book', timeout: true, takes_effect: true },
  { tool: 'book', chance: 0.5, error: 503 },
])('%j leaves the goal within reach', async (fault) => {
  expect((await bench(withFaults([fault])).load()).suite.entries).toHaveLength(1);
});
