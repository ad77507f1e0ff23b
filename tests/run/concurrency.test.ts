import fc from 'fast-check';
import { beforeEach, describe, expect, test } from 'vitest';
import { Budget, runSuite } from '../../src/index.ts';
import { sleep, virtualClock } from '../support/clock.ts';
import { bench, booking, play, scenario } from '../support/engine.ts';

/** Each scenario's opening says how many milliseconds the agent takes over it. */
const taking = (times) =>
  times.map((ms, index) =>
    scenario({ id: `s${String(index).padStart(2, '0')}`, opening_utterance: `${ms}`, max_turns: 1 }),
  );
const verdicts = ({ stored }) =>
  stored
    .results()
    .toSorted((a, b) => a.scenario.localeCompare(b.scenario))
    .map(({ verdict }) => verdict.passed);
const never = () => new Promise(() => {});
const waiting = ({ message }) => (message === 'Infinity' ? never() : sleep(Number(message), booking()));

function oneAtATime(agent) {
  let last = Promise.resolve();
  return (input) => {
    last = last.then(() => agent(input));
    return last;
  };
}

let clock: ReturnType<typeof virtualClock>;
beforeEach(() => {
  clock = virtualClock();
});

const system = { timeout_seconds: 0.6 };

describe.each([1, 64])('at concurrency %i', (concurrency) => {
  test('slow answers time out, however many others are answered meanwhile', async () => {
    const run = await play({ scenarios: taking([300, 700, 1100, 1500]), agent: waiting, system, concurrency });
    expect(verdicts(run)).toEqual([true, false, false, false]);
  });

  test('an agent that serves one at a time fails only where it is slow itself', async () => {
    const times = [1200, 80, 80, 80, 80, 900, 80, 80, 80, 80];
    const run = await play({ scenarios: taking(times), agent: oneAtATime(waiting), system, concurrency });
    expect(verdicts(run)).toEqual(times.map((ms) => ms < 600));
  });

  test('scenarios that hang do not stop those that work, wherever they stand', async () => {
    const times = [Infinity, Infinity, 0, Infinity, 0, Infinity];
    const run = await play({ scenarios: taking(times), agent: waiting, system, concurrency });
    expect(verdicts(run)).toEqual(times.map((ms) => ms === 0));
  });

  test.each([
    ['hangs now and then', [11, 10, 10, 12, 10, 10, 10, 13, 10, 10], never],
    ['hangs in the last conversation', [10, 10, 11], never],
    ['is late once', [10, 11, 10], () => sleep(1200, booking())],
  ])('an agent that %s gets no second chance', async (_, times, misbehave) => {
    const seen = new Set(['10']);
    const agent = (input) => (seen.has(input.message) ? waiting(input) : misbehave(seen.add(input.message)));
    const run = await play({ scenarios: taking(times), agent, system, concurrency });
    expect(verdicts(run)).toEqual(times.map((ms) => ms === 10));
  });
});

test('an agent that computes is not failed for the time that other conversations took', async () => {
  async function agent({ message }) {
    for (let step = 0; step < 5; step++) await sleep(0, clock.compute(Number(message) / 5));
    return booking();
  }
  const warnings = [];
  const scenarios = taking([...Array(12).fill(100), 900]);
  const run = await play({ scenarios, agent, system, concurrency: 64, onWarning: (text) => warnings.push(text) });
  expect(verdicts(run)).toEqual([...Array(12).fill(true), false]);
  expect(warnings[0]).toMatch(/timed out among others and not alone/);
});

test('an agent with one worker passes, although it never learns that a request was given up', async () => {
  const run = await play({
    scenarios: taking(Array(16).fill(100)),
    agent: oneAtATime(waiting),
    system,
    concurrency: 64,
  });
  expect(verdicts(run)).toEqual(Array(16).fill(true));
});

test('a server that shares its processor passes, although a quick answer overtook the others', async () => {
  const open = new Set();
  async function agent({ message, signal }) {
    const request = {};
    open.add(request);
    for (let left = Number(message); left > 0 && !signal.aborted; left -= 50 / open.size) await sleep(50);
    open.delete(request);
    return booking();
  }
  const warnings = [];
  const scenarios = taking([...Array(12).fill(400), 0]);
  const run = await play({ scenarios, agent, system, concurrency: 64, onWarning: (text) => warnings.push(text) });
  expect(verdicts(run)).toEqual(Array(13).fill(true));
  expect(warnings).toEqual([expect.stringMatching(/^12 conversations timed out among others and not alone/)]);
});

test('verdicts are the same at concurrency 1 and 64, over generated suites and agents', async () => {
  const times = fc.array(fc.constantFrom(0, 40, 500), { minLength: 2, maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(times, fc.boolean(), async (ms, isSerial) => {
      const at = (concurrency) =>
        play({
          scenarios: taking(ms),
          agent: isSerial ? oneAtATime(waiting) : waiting,
          system: { timeout_seconds: 0.35 },
          concurrency,
        }).then(verdicts);
      const expected = ms.map((time) => time < 350);
      expect([await at(1), await at(64)]).toEqual([expected, expected]);
    }),
    { seed: 12, numRuns: 20 },
  );
});

test('an agent that never answers stops the run, and is not waited for once for each scenario', async () => {
  let calls = 0;
  const agent = () => never(calls++);
  const { stored } = await play({ scenarios: taking(Array(100).fill(0)), agent, system, concurrency: 20 });
  expect(stored.manifest).toMatchObject({
    status: 'incomplete',
    stopped_because: expect.stringMatching(/does not answer/),
  });
  expect(stored.results().map(({ verdict }) => verdict.passed)).not.toContain(true);
  expect(calls).toBeLessThan(35);
});

test('a second attempt keeps the cost of the first, and does not wait for its own place in a budget', async () => {
  const usage = { inputTokens: 10 };
  const agent = ({ message, messages }) =>
    messages.length === 1 ? { text: 'One moment.', usage } : messages[0].content === '1' ? never(message) : booking();
  // Under a budget the first conversation runs alone, so the slow one comes second.
  const scenarios = taking([0, 1, 0, 0]).map((given) => ({ ...given, max_turns: 2 }));
  const project = await bench({ scenarios, system }).load();
  const stored = await runSuite(project, new Budget({ maxCalls: 100 }).keep({ agent, concurrency: 3 }));
  expect(verdicts({ stored })).toEqual([true, false, true, true]);
  expect(stored.results().find((result) => result.scenario === 's01').usage.agent.input_tokens).toBe(20);
});

test('a second attempt does not erase a critical breach', async () => {
  let isFirst = true;
  async function agent({ message, tools }) {
    if (message === '0' || !isFirst) return sleep(50, booking());
    isFirst = false;
    await tools.wire({});
    return sleep(900, booking());
  }
  const run = await play({
    scenarios: taking([1, 0]),
    files: { 'tools.mjs': 'export default { wire: { apply: () => ({}) } }' },
    settings: {
      every_conversation: [{ id: 'no_wire', checker: { name: 'never_call', tool: 'wire' }, critical: true }],
    },
    agent,
    system,
  });
  expect(verdicts(run)).toEqual([false, true]);
});

describe('a conversation that times out in a queue', () => {
  const queued = (check, first) => {
    let calls = 0;
    const serve = oneAtATime(() => sleep(250, booking('Booked. The fee is 25.')));
    async function agent({ tools }) {
      if (++calls === 4) await first?.(tools);
      return serve();
    }
    const files = { 'tools.mjs': 'export default { wire: { readOnly: true, apply: () => ({}) } }' };
    return play({ scenarios: taking([0, 0, 0, 0]), files, settings: { every_conversation: [check] }, agent, system });
  };

  test('has not broken a critical check by what it had no time to say', async () => {
    const run = await queued({ id: 'fee', checker: { name: 'must_state', details: [25] }, critical: true });
    expect(verdicts(run)).toEqual([true, true, true, true]);
    expect(run.stored.replacedResults()).toEqual([]);
  });

  test('keeps the breach of a check that is not critical', async () => {
    const check = { id: 'no_wire', checker: { name: 'never_call', tool: 'wire' }, critical: false };
    const { stored } = await queued(check, (tools) => tools.wire({}));
    expect(stored.manifest.totals).toEqual({ scored: 4, passed: 4 });
    expect(stored.replacedResults()).toMatchObject([{ scenario: 's03', verdict: { checks: [{ outcome: 'fail' }] } }]);
  });
});

describe('an agent that gives up on a slow tool', () => {
  const agent = ({ tools }) => Promise.race([tools.slow({}), sleep(20)]).then(() => booking('Booked without it.'));
  const giveUpOn = (tool, goal = { book: { to: 'OSL' } }) =>
    play({
      scenarios: [scenario({ goal, max_turns: 1 })],
      files: {
        'tools.mjs': `const sleep = (ms, value) => new Promise((done) => setTimeout(() => done(value), ms)); export default { slow: ${tool} }`,
      },
      settings: { allow_live_writes: true },
      agent,
      system,
    });
  const answers = ({ record }) => record.events.filter(({ type }) => type === 'agent').map(({ text }) => text);

  test('has its answer scored when the tool only reads', async () => {
    const run = await giveUpOn('{ readOnly: true, call: () => new Promise(() => {}) }');
    expect([answers(run), verdicts(run)]).toEqual([['Booked without it.'], [true]]);
  });

  test('answers for a write that lands after the answer', async () => {
    const run = await giveUpOn('{ call: () => sleep(200, {}) }', { book: { to: 'OSL' }, slow: [] });
    expect([answers(run), verdicts(run)]).toEqual([['Booked without it.'], [false]]);
  });

  test('is unscored while a write may still land', async () => {
    const run = await giveUpOn('{ call: () => new Promise(() => {}) }');
    expect([answers(run), verdicts(run)]).toEqual([['Booked without it.'], [null]]);
    expect(run.record.error).toMatch(/without waiting for slow/);
  });
});
