import { expect, onTestFinished, test, vi } from 'vitest';
import { bench, chatty, modelUser, scenario, turnOf } from '../support/engine.ts';
import { startModel } from '../support/stand-in.ts';

const COUNT = 16;
const scenarios = Array.from({ length: COUNT }, (_, index) =>
  scenario({ id: `s${index}`, persona: `person${index}`, max_turns: 4 }),
);

/** Time passes only when the project's code computes, so batches grow to their full size on any machine. */
function stoppedClock() {
  let now = 0;
  const spy = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => spy.mockRestore());
  return (ms) => {
    now += ms;
  };
}

const eventsOf = (records, type) => records.flatMap(({ events }) => events.filter((event) => event.type === type));

test("an agent that computes at one turn is not charged with the other conversations' time", async () => {
  const compute = stoppedClock();
  const model = await startModel(({ messages }) => `line ${messages.length}`);
  async function agent(input) {
    await Promise.resolve();
    if (turnOf(input.messages) === 4) compute(3);
    return chatty(input);
  }
  const { records } = await bench({ user: modelUser(model.url), scenarios, agent, concurrency: COUNT }).run();
  const last = eventsOf(records, 'agent').filter(({ turn }) => turn === 4);
  expect(last.map(({ ms }) => ms)).toEqual(Array(COUNT).fill(3));
});

test("nor is a model's tool", async () => {
  vi.stubGlobal('compute', stoppedClock());
  onTestFinished(() => vi.unstubAllGlobals());
  const tool_calls = [{ id: 'a', type: 'function', function: { name: 'search', arguments: '{}' } }];
  const { url } = await startModel(({ messages }) =>
    turnOf(messages) === 4 && messages.at(-1).role === 'user' ? { content: null, tool_calls } : chatty({ messages }),
  );
  const { records } = await bench({
    scenarios: scenarios.map((one) => ({ ...one, goal: { search: { to: 'OSL' } } })),
    system: { model: { provider: 'openai_compatible', base_url: url, model: 'm', system_prompt: 'Help.' } },
    files: { 'tools.mjs': 'export default { search: { apply() { compute(3); return {}; } } };' },
    concurrency: COUNT,
  }).run();
  expect(eventsOf(records, 'tool').map(({ span_ms: [from, to] }) => to - from)).toEqual(Array(COUNT).fill(3));
});
