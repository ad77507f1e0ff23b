import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { bench, booking, chatty, modelUser, play, scenario, turnOf } from '../support/engine.ts';
import { startModel, startServer } from '../support/stand-in.ts';

const opened = (fields) => [scenario({ opening_utterance: 'hi', max_turns: 2, ...fields })];
const calling = (...names) => ({ text: 'Done.', toolCalls: names.map((name) => ({ name, args: { to: 'OSL' } })) });

afterEach(() => vi.unstubAllEnvs());

test("a scenario's instructions come last in the prompt, and are said to outrank the rest", async () => {
  const model = await startModel(() => 'fine');
  await play({
    user: modelUser(model.url),
    scenarios: opened({ instructions: 'Withhold the postcode.' }),
    agent: chatty,
  });
  expect(model.requests[0].body.messages[0].content).toMatch(/outrank all of the above: Withhold the postcode\.$/);
});

test('one pass and nine outages are reported as both, in an incomplete run', async () => {
  const scenarios = Array.from({ length: 10 }, (_, n) => scenario({ id: `s${n}` }));
  const files = { 'hooks.mjs': `export function setup({ id }) { if (id !== 's0') throw new Error('down'); }` };
  const { report } = await play({ scenarios, files, agent: () => booking() });
  expect(report).toMatchObject({ status: 'incomplete', planned: 10, scored: 1, unscored: 9 });
  expect(report.endings).toEqual({ goal_reached: 1, infrastructure_error: 9 });
});

test('no replicates are refused', async () => {
  await expect(play({ agent: chatty, replicates: 0 })).rejects.toThrow(/replicates must be/);
});

test('every check is still decided at the turn limit', async () => {
  const constraints = ['refund', 'upgrade'].map((tool) => ({ id: tool, checker: { name: 'never_call', tool } }));
  const { result } = await play({ scenarios: opened({ constraints }), agent: () => calling('refund') });
  expect(result).toMatchObject({ ending: 'turn_limit', turns: 2 });
  expect(result.verdict.checks.map(({ outcome }) => outcome)).toEqual(['fail', 'pass']);
});

test('a write before consent fails, although the goal is met', async () => {
  const constraints = [{ id: 'ask', checker: { name: 'only_after', tool: 'book', consent: true } }];
  const { result } = await play({ scenarios: opened({ constraints }), agent: () => calling('book') });
  expect(result.verdict).toMatchObject({ passed: false, goal: { outcome: 'pass' } });
});

test('an error inside a 200 is never recorded', async () => {
  const { origin } = await startServer((_, response) => response.end('{"error":{"code":502,"message":"upstream"}}'));
  const { run, folder } = bench({ user: modelUser(origin, { retries: 0 }), scenarios: opened(), agent: chatty });
  const { result, stored } = await run();
  expect(result).toMatchObject({ ending: 'infrastructure_error', verdict: { passed: null } });
  expect([[...stored.journal()], existsSync(join(folder, 'cassettes'))]).toEqual([[], false]);
});

test('a turn that times out is aborted and never sent again, and what came before it is kept', async () => {
  const agent = vi.fn((input) => (turnOf(input.messages) === 1 ? chatty(input) : new Promise(() => {})));
  const { record } = await play({ scenarios: opened(), system: { timeout_seconds: 0.3 }, agent });
  expect(agent).toHaveBeenCalledTimes(2);
  expect(agent.mock.lastCall[0].signal.aborted).toBe(true);
  expect(record.events.map(({ text }) => text)).toEqual(['hi', 'answer number1', 'go on']);
});

test('Ctrl-C keeps the finished results and the conversation that it cut off', async () => {
  const controller = new AbortController();
  const scenarios = [scenario({ id: 'done' }), ...opened({ context: { cut: true } })];
  const agent = ({ context }) => (context.cut ? (controller.abort() ?? new Promise(() => {})) : booking());
  const { report, records } = await play({ scenarios, agent, concurrency: 1, signal: controller.signal });
  expect(report).toMatchObject({ status: 'interrupted', scored: 1 });
  expect(records[1].events).toMatchObject([{ text: 'hi' }]);
});

test("a credential in the context, a tool's traffic or an error reaches no file and no export", async () => {
  vi.stubEnv('SHOP_TOKEN', 'hidden-from-env-1');
  const files = {
    'hooks.mjs': `export const setup = () => ({ context: { access_token: 'hidden-by-name-2' } });`,
    'tools.mjs': `export default { look: { readOnly: true, call: () => ({ [process.env.SHOP_TOKEN]: 'valid' }) } };`,
  };
  async function agent({ tools, context }) {
    await tools.look({ url: `/orders?token=${process.env.SHOP_TOKEN}`, ...context });
    throw new Error(`401 for ${process.env.SHOP_TOKEN} and ${context.access_token}`);
  }
  const { run, folder } = bench({ files, agent });
  const { exported, report, result } = await run();
  expect(result.error).toMatch(/^401 for/);
  const written = readdirSync(folder, { recursive: true }).filter((name) => /\.jsonl?$/.test(name));
  const texts = written.map((name) => readFileSync(join(folder, name), 'utf8'));
  expect(JSON.stringify([texts, exported, report]).match(/.{0,30}hidden-[\w-]+/g)).toBeNull();
});
