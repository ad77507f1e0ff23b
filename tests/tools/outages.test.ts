import { afterEach, expect, test, vi } from 'vitest';
import { InfrastructureError, wrapTools } from '../../src/index.ts';
import { bench, scenario } from '../support/engine.ts';

const HIDDEN = 'An error occurred while running the tool. Please try again.';
const once = (goal) => [scenario({ opening_utterance: 'hi', max_turns: 1, goal })];
const settings = { allow_live_writes: true };
const openAi = (name, invoke) => ({ type: 'function', name, invoke });

function withTool(look, setup) {
  vi.stubGlobal('testTools', { look });
  const agent = async ({ tools }) => JSON.stringify(await tools.look({}));
  const files = { 'tools.mjs': 'export default globalThis.testTools;' };
  return bench({ files, scenarios: once({ look: {} }), agent, ...setup });
}

afterEach(() => vi.unstubAllGlobals());

test("a tool can say that another site's 503 is its answer", async () => {
  const call = vi.fn(() => ({ status: 503 }));
  const { run } = withTool({ readOnly: true, call, failed: () => false });
  for (const cassettes of ['auto', 'replay']) expect((await run({ cassettes })).result.verdict.passed).toBe(true);
  expect(call).toHaveBeenCalledTimes(1);
});

test.each([
  ['names one', { state: 'down', why: 'read ECONNRESET' }, ({ state, why }) => state === 'down' && why],
  ['throws on one', { status: 503 }, ({ data }) => data.declined],
])("an outage is not recorded when the tool's own rule %s", async (_, first, failed) => {
  const call = vi.fn(() => ({ data: {} })).mockReturnValueOnce(first);
  const { record } = await withTool({ readOnly: true, call, failed }).run();
  expect(record.events.at(-1).text).toBe('{"data":{}}');
});

test.each([
  ['Model call failed: socket hang up', true],
  ['The gateway gave HTTP 522', true],
  ['The search returned 503 rows', false],
])('"%s" is read alike from an agent and from a tool', async (message, isOutage) => {
  const failingOnce = (answer) => vi.fn(() => answer).mockRejectedValueOnce(new Error(message));
  const [call, agent] = [failingOnce({}), failingOnce('Hello.')];
  await withTool({ readOnly: true, call }).run();
  await withTool({ readOnly: true, call: () => ({}) }, { agent }).run();
  expect([call.mock.calls.length, agent.mock.calls.length]).toEqual(isOutage ? [2, 2] : [1, 1]);
});

test('a long id that the OpenAI Agents SDK passes as JSON text stays exact', async () => {
  const [tool] = wrapTools([openAi('send', () => 'sent')]);
  const agent = () => tool.invoke({}, '{"chat":1234567890123456789}');
  const { result } = await bench({ scenarios: once({ send: { chat: '1234567890123456789' } }), settings, agent }).run();
  expect(result.verdict.passed).toBe(true);
});

test.each([
  ['a read', ['next'], true],
  ['a write', [], null],
])('an earlier write is not repeated when the SDK hides why %s failed', async (_, readOnly, passed) => {
  const pay = vi.fn(() => 'paid');
  const next = vi.fn(() => 'done').mockReturnValueOnce(HIDDEN);
  const tools = wrapTools([openAi('pay', pay), openAi('next', next)], { readOnly });
  const agent = async () => (await tools[0].invoke({}, '{}')) + (await tools[1].invoke({}, '{}'));
  const { result } = await bench({ scenarios: once({ pay: {}, next: {} }), settings, agent }).run();
  expect([result.verdict.passed, pay.mock.calls.length]).toEqual([passed, 1]);
});

test('a result that repeats an argument about an outage is none', async () => {
  const call = vi.fn((args) => ({ ticket: 1, ...args }));
  const agent = async ({ tools }) => JSON.stringify(await tools.look({ error: 'HTTP 503 Service Unavailable' }));
  const { result } = await withTool({ call }, { agent, settings }).run();
  expect([result.verdict.passed, call.mock.calls.length]).toEqual([true, 1]);
});

test('a fixture may throw a subclass of InfrastructureError', async () => {
  class SandboxDown extends InfrastructureError {
    name = 'SandboxDown';
  }
  const apply = vi.fn(() => ({})).mockRejectedValueOnce(new SandboxDown('x'));
  expect((await withTool({ readOnly: true, apply }).run()).result.verdict.passed).toBe(true);
});
