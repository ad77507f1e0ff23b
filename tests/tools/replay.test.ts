import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { exportRun, openRun } from '../../src/index.ts';
import { bench, scenario } from '../support/engine.ts';

const settings = { allow_live_writes: true, cassettes: { personal_fields: ['email', 'full_name'] } };
const passed = ({ result }) => result.verdict.passed;
const cassetteIn = (folder) => readFileSync(join(folder, 'cassettes/trip.cassette.jsonl'), 'utf8');

/** The agent does `work` with the tools, and books if that gives true. */
function withTools(tools, work, setup) {
  vi.stubGlobal('testTools', { ...tools, book: { apply: () => ({}) } });
  return bench({
    files: { 'tools.mjs': 'export default globalThis.testTools;' },
    scenarios: [scenario({ opening_utterance: 'hi', max_turns: 1 })],
    settings,
    agent: agentThat(work),
    ...setup,
  });
}

const agentThat =
  (work) =>
  async ({ tools }) => {
    if (await work(tools)) await tools.book({ to: 'OSL' });
    return 'Done.';
  };

afterEach(() => vi.unstubAllGlobals());

test('an agent that polls gets each answer, live and replayed', async () => {
  const call = vi.fn(() => 'ready').mockReturnValueOnce('working');
  const poll = async ({ status }) => `${await status({})} ${await status({})}` === 'working ready';
  const { run } = withTools({ status: { readOnly: true, call } }, poll);
  expect([passed(await run()), passed(await run({ cassettes: 'replay' })), call.mock.calls.length]).toEqual([
    true,
    true,
    2,
  ]);
});

test('concurrent writes, each followed by a read, replay', async () => {
  const { run } = withTools(
    { write: { call: ({ ms }) => sleep(ms, { ms }) }, read: { readOnly: true, call: () => 1 } },
    ({ write, read }) => Promise.all([90, 40, 1].map((ms) => write({ ms }).then(() => read({ ms })))),
  );
  expect([passed(await run()), passed(await run({ cassettes: 'replay' }))]).toEqual([true, true]);
});

test.each([
  ['Connection terminated unexpectedly', {}, true],
  ['remaining connection slots are reserved', { code: '53300' }, true],
  ['14 UNAVAILABLE: No connection established', { code: 14 }, true],
  ['API rate limit exceeded', { status: 403 }, true],
  ['Invalid URL', {}, false],
])('"%s" from a tool is not held against the agent once the backend is well', async (message, fields, isOutage) => {
  const call = vi.fn(() => true).mockRejectedValueOnce(Object.assign(new Error(message), fields));
  const { run } = withTools({ look: { readOnly: true, call } }, ({ look }) => look({}));
  expect([passed(await run()), passed(await run())]).toEqual([isOutage, true]);
});

test('a turn that times out waiting for an outside tool is unscored, and one that hangs after it is not', async () => {
  const call = ({ hangs }) => (hangs ? new Promise(() => {}) : true);
  const { run } = withTools({ look: { readOnly: true, record: false, call } }, ({ look }) => look({ hangs: true }), {
    system: { timeout_seconds: 0.5 },
  });
  expect((await run()).result).toMatchObject({
    verdict: { passed: null },
    error: expect.stringContaining('tool look'),
  });
  expect(passed(await run({ agent: agentThat(({ look }) => look({}).then(() => new Promise(() => {}))) }))).toBe(false);
});

test('a result with a personal value replays only for an agent that does not read it', async () => {
  const customer = { tier: 'gold', email: 'ann@corp.example' };
  const { run } = withTools(
    { look: { readOnly: true, call: () => customer } },
    async ({ look }) => (await look({})).tier,
  );
  await run();
  const replaying = async (work) => passed(await run({ cassettes: 'replay', agent: agentThat(work) }));
  expect(await replaying(async ({ look }) => (await look({})).tier)).toBe(true);
  expect(await replaying(async ({ look }) => !(await look({})).email.includes('@'))).toBe(null);
  expect(await replaying(({ look }) => look({}).then(JSON.stringify).catch(String))).toBe(null);
});

test('a private value is found under another spelling, in a header pair and in JSON that is encoded twice', async () => {
  const call = () => ({
    fullName: 'Made Upname',
    headers: [['x-api-key', 'made-up-key-991'], { name: 'Cookie', value: 'sid=made-up-7' }],
    raw: JSON.stringify(JSON.stringify({ email: 'made-up@corp.example' })),
    required: ['api_key', 'client_name'],
  });
  const { run, folder } = withTools({ look: { readOnly: true, call } }, ({ look }) => look({}));
  const { exported } = await run();
  expect(cassetteIn(folder) + JSON.stringify(exported)).not.toMatch(/made[- ]up/i);
  expect(cassetteIn(folder)).toContain('client_name');
});

test('a field that is declared after a run is masked when that run is shown', async () => {
  const { run, folder } = withTools({}, ({ book }) => book({ email: 'ann@corp.example' }), { settings: {} });
  const { stored } = await run();
  writeFileSync(join(folder, 'sparring.yaml'), 'cassettes: { personal_fields: [Email] }');
  const shown = JSON.stringify([...exportRun(openRun(stored.id, folder))]);
  expect([shown.includes('⟦email'), shown.includes('ann@')]).toEqual([true, false]);
});
