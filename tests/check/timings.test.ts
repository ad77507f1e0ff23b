import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { audit, fork, rescore } from '../../src/index.ts';
import { CallFailure } from '../../src/model/failure.ts';
import { withRetries } from '../../src/model/retry.ts';
import { agent, desk } from '../features/compare/timed.ts';
import { sleep, virtualClock } from '../support/clock.ts';
import { play } from '../support/engine.ts';
import { blocksOf } from '../support/pages.ts';

const blocks = blocksOf(readFileSync('docs/reference/verdicts.md', 'utf8'));
const manual = {
  settings: parse(blocks.find(({ text }) => text.includes('answers_within')).text),
  files: { 'checks.mjs': blocks.find(({ file }) => file === 'checks.mjs').content },
};
const within = (at_most, more) => ({
  settings: { every_conversation: [{ checker: { name: 'answers_within', at_most, ...more } }] },
});
const outcomes = (run) => run.results()[0].verdict.checks.map(({ outcome }) => outcome);

test("the manual's checks judge live answers and calls, and a rescore agrees", async () => {
  virtualClock();
  const { run, project } = desk(1, manual);
  expect(outcomes(await run())).toEqual(['pass', 'pass']);
  const slow = await run({ ms: 2500, searches: true });
  expect(slow.results()[0].verdict.checks).toMatchObject([
    { outcome: 'fail', turn: 2, reason: 'the answer took 4,500 ms, over 4s' },
    { outcome: 'fail', turn: 2 },
  ]);
  expect(outcomes(await rescore(await project(), slow))).toEqual(['fail', 'fail']);
  expect(outcomes(await run({ ms: 2500, searches: true }))).toEqual(['undecided', 'undecided']);
});

test('a replay is undecided only for a check that reads timings and does not skip it', async () => {
  virtualClock();
  const { settings } = within('1s', { skip_replayed: true });
  settings.every_conversation.push({ checker: 'copies' });
  const { run } = desk(1, {
    settings,
    files: { 'checks.mjs': 'export const copies = (all) => ({ ...all }).messages.length > 0;' },
  });
  expect(outcomes(await run({ searches: true }))).toEqual(['fail', 'pass']);
  expect(outcomes(await run({ searches: true }))).toEqual(['pass', 'pass']);
});

test('an answer that other conversations held up is not failed', async () => {
  const clock = virtualClock();
  const { settings } = within('300ms');
  settings.every_conversation.push({ checker: 'quick' });
  const files = { 'checks.mjs': 'export const quick = ({ timings }) => timings.answers.every(({ ms }) => ms <= 300);' };
  const { run } = desk(8, { settings, files });
  const computes = (turn) => agent(turn).finally(() => clock.compute(100));
  const all = async (concurrency) =>
    (await run({}, { agent: computes, concurrency }))
      .results()
      .flatMap(({ verdict }) => verdict.checks.map(({ outcome }) => outcome));
  const crowded = await all(8);
  expect([crowded.includes('undecided'), crowded.includes('fail')]).toEqual([true, false]);
  expect(new Set(await all(1))).toEqual(new Set(['pass']));
});

test('a fork keeps the time of the answers that it restores, and an audit runs', async () => {
  virtualClock();
  const { run, project } = desk(1, within('1s'));
  const slowFirst = (turn) => sleep(turn.messages.length === 1 ? 2000 : 0).then(() => agent(turn));
  const [failed, loaded] = [await run({}, { agent: slowFirst }), await project()];
  const passedFrom = async (turn) => (await fork(loaded, failed, 's0', { agent, turn, branches: 2 })).completion;
  expect([await passedFrom(1), await passedFrom(2)]).toMatchObject([
    { passed: 2, of: 2 },
    { passed: 0, of: 2 },
  ]);
  const report = JSON.stringify(await audit(loaded, { agent }));
  expect([report.includes('"outcome":"caught"'), report.includes('"outcome":"unscored"')]).toEqual([true, false]);
});

test("a provider's failed request, its retry's wait and waits that overlap are taken out once", async () => {
  virtualClock();
  let requests = 0;
  const attempt = async () => {
    if (++requests > 1) return sleep(200, { text: 'Hi.', usage: {} });
    await sleep(3000);
    throw new CallFailure('throttled', 'busy', { waitMs: 1000 });
  };
  const model = withRetries(attempt, {}, { label: 'm', secrets: [], origin: 'timings' });
  const open = async (_, host) => ({
    async send() {
      await Promise.all([host.untimed(sleep(500)), host.untimed(sleep(400))]);
      return { text: (await host.callModel(model, { messages: [] })).text, end: true };
    },
  });
  const [ms] = (await play({ adapter: { open } })).result.agent_ms;
  expect(Math.abs(ms - 200)).toBeLessThanOrEqual(1);
});

test('a time with no unit is refused', async () => {
  await expect(desk(1, within(4)).project()).rejects.toThrow('with its unit, such as 4s');
});
