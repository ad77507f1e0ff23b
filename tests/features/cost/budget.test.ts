import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { onlyFailed } from '../../../src/features/baseline/index.ts';
import { estimateRun } from '../../../src/features/cost/index.ts';
import { reportOn } from '../../../src/features/summary/index.ts';
import { Budget } from '../../../src/run/budget/budget.ts';
import { runSuite } from '../../../src/run/execute.ts';
import { projectOf, scenario, turnOf } from '../../support/diagnosis.ts';
import { startModel } from '../../support/stand-in.ts';

const PRICES = { small: { input: 1000, output: 2000 }, large: { input: 10_000, output: 0 } };

/** Each conversation takes 4 answers and 3 generated user turns. */
async function setUp(count, { goal, usage, ...settings } = {}) {
  const model = await startModel(({ messages }) =>
    messages.length === 1 ? '{"met": false, "reason": "not yet"}' : `book oslo, ${'x'.repeat(messages.length)}`,
  );
  const scenarios = Array.from({ length: count }, (_, n) => scenario(`s${n}`, goal && { goal }));
  const user = { provider: 'openai_compatible', probe: false, base_url: model.url, model: 'small', max_turns: 6 };
  const project = await projectOf(scenarios, { user, ...settings });
  const answers = [];
  const agent = async (input) => {
    answers.push(input.message);
    if (turnOf(input) === 4) await input.tools.book({ to: 'OSL' });
    return { text: `Answer ${turnOf(input)}`, usage };
  };
  return { project, agent, answers, requests: model.requests, calls: () => answers.length + model.requests.length };
}

describe('a budget', () => {
  it('holds with 64 conversations allowed at once, and resuming pays for nothing twice', async () => {
    const { project, agent, calls } = await setUp(70);
    const run = await runSuite(project, new Budget({ maxCalls: 200 }).keep({ agent, cassettes: 'no_record' }));
    expect(run.manifest).toMatchObject({ status: 'incomplete', stopped_because: expect.stringContaining('200 calls') });
    expect(calls()).toBe(28 * 7);
    expect((await estimateRun(project, { agent, resume: run })).conversations).toBe(42);
    const rest = await runSuite(project, new Budget({ maxCalls: 42 * 7 }).keep({ agent, resume: run }));
    expect(rest.manifest).toMatchObject({ status: 'complete', totals: { passed: 70 } });
    expect(calls()).toBe(70 * 7);
  });

  it('cuts off a conversation that is larger than the whole budget, and keeps the replies that it paid for', async () => {
    const { project, agent, calls, requests } = await setUp(1, { goal: 'Get to Oslo.' });
    const run = await runSuite(project, new Budget({ maxCalls: 7 }).keep({ agent }));
    expect(calls()).toBe(7);
    expect(run.manifest.totals.scored).toBe(0);
    await runSuite(project, { agent, resume: run });
    expect(requests).toHaveLength(5 + 6);
  });

  it('keeps to a cost, with the usage that the agent reports', async () => {
    const usage = { calls: 3, inputTokens: 10 };
    const { project, agent } = await setUp(70, { usage, prices: PRICES, system: { model_name: 'large' } });
    const { total } = reportOn(await runSuite(project, new Budget({ maxCost: 5 }).keep({ agent }))).cost;
    expect(total.money).toBeCloseTo(10 * 0.46);
  });

  it('refuses a cost limit before any call when a price is unknown', async () => {
    const { project, agent, calls } = await setUp(2);
    await expect(runSuite(project, new Budget({ maxCost: 5 }).keep({ agent }))).rejects.toThrow('the price of small');
    expect(calls()).toBe(0);
    expect(existsSync(join(project.root, '.sparring'))).toBe(false);
  });

  it('stops at once when an agent with no price turns out to spend', async () => {
    const { project, agent, calls } = await setUp(9, { usage: { inputTokens: 10 }, prices: PRICES });
    const run = await runSuite(project, new Budget({ maxCost: 500 }).keep({ agent }));
    expect(run.manifest.stopped_because).toContain('What the agent costs is unknown');
    expect(calls()).toBe(1);
  });
});

it('estimates a run from scripts, cassettes and the last run, calling and storing nothing', async () => {
  const { project, agent, calls } = await setUp(5, { prices: PRICES });
  const first = await estimateRun(project, { agent });
  expect(first.roles).toMatchObject([
    { role: 'agent', calls: { most: 30 }, money: { most: null } },
    { role: 'user', calls: { expected: 25, most: 25 }, tokensAssumed: true },
  ]);
  expect(calls()).toBe(0);
  expect(existsSync(join(project.root, '.sparring'))).toBe(false);

  await runSuite(project, { agent });
  const userOf = async (options) => (await estimateRun(project, { agent, ...options })).roles[1];
  expect(await userOf()).toMatchObject({
    calls: { expected: 0, most: 25 },
    replayed: 15,
    money: { expected: 0, most: 0.5 },
  });
  expect(await userOf({ cassettes: 'record' })).toMatchObject({ calls: { expected: 15 }, replayed: 0 });
  expect(await userOf({ replicates: 2 })).toMatchObject({ calls: { expected: 25 }, replayed: 15 });
  project.suite.entries[0].scenario.persona = 'Someone else.';
  expect(await userOf()).toMatchObject({ calls: { expected: 3 }, replayed: 12 });
});

it('reruns only the failures, and marks the run as picked by outcome', async () => {
  const project = await projectOf([scenario('good'), scenario('bad', { goal: { book: { to: 'LIS' } }, max_turns: 1 })]);
  const agent = ({ tools }) => tools.book({ to: 'OSL' }).then(() => 'Booked.');
  const first = await runSuite(project, { agent });
  const again = await runSuite(project, onlyFailed(project, first, { agent }));
  expect(again.results().map(({ scenario }) => scenario)).toEqual(['bad']);
  expect(again.manifest.selection.by_outcome).toBe(first.id);
  expect(onlyFailed(project, first, { selection: { ids: ['good'] } })).toBeUndefined();
});
