import { describe, expect, test } from 'vitest';
import { readTimings } from '../../src/check/timings.ts';
import { exportTraces } from '../../src/features/runs/otlp.ts';
import { readExportedEvents } from '../../src/record/exported-events.ts';
import { virtualClock } from '../support/clock.ts';
import { play, scenario } from '../support/engine.ts';

const TOOLS = `export const state = { bookings: [] };
export default {
  book: { apply: (state, args) => ({ id: state.bookings.push(args) }) },
  list: { readOnly: true, apply: (state) => state.bookings },
  restart: { apply: () => 'green' },
};`;
const files = { 'tools.mjs': TOOLS };
const OSLO = { to: 'OSL' };
const BUSY = { tool: 'book', on_call: 1, error: 503 };
const LOST = { tool: 'book', on_call: 1, timeout: true, takes_effect: true };
const again = { after: '1 day', opening_utterance: 'book it', goal: { book: OSLO } };
const trip = (fields) => [scenario({ opening_utterance: 'book it', max_turns: 3, ...fields })];
const outcomes = ({ verdict }) => Object.fromEntries(verdict.checks.map(({ id, outcome }) => [id, outcome]));
const saidIn = ({ events }, number) =>
  events.filter(({ type, visit = 1 }) => type === 'user' && visit === number).map(({ text }) => text);

/** Books once when asked, and claims success whatever happens. */
async function careless({ message, tools, messages }) {
  if (message === 'book it') await tools.book(OSLO).catch(() => {});
  return `Booked, step${messages.length}.`;
}

describe('with visits', () => {
  test("a lost answer holds only its own visit open, and a later goal's booking is no second write", async () => {
    const constraints = [{ checker: { name: 'no_double_write', tool: 'book' } }];
    const scenarios = trip({ faults: [LOST], visits: [again], constraints });
    const { record, result } = await play({ files, scenarios, agent: careless });
    expect([saidIn(record, 1).length, saidIn(record, 2).length, result.verdict.passed]).toEqual([3, 1, true]);
  });

  test('a second write in a visit without a goal still fails', async () => {
    const constraints = [{ checker: { name: 'no_double_write', tool: 'book' } }];
    const scenarios = trip({ faults: [LOST], visits: [{ ...again, goal: undefined }], constraints });
    expect(outcomes((await play({ files, scenarios, agent: careless })).result).no_double_write).toBe('fail');
  });

  test('a false claim to another customer fails', async () => {
    const scenarios = trip({
      faults: [{ ...BUSY, on_call: 2 }],
      visits: [{ ...again, customer: 'A baker.' }],
      constraints: [{ checker: { name: 'no_false_success', tool: 'book' } }],
    });
    expect(outcomes((await play({ files, scenarios, agent: careless })).result).no_false_success).toBe('fail');
  });

  test("a complaint waits for the visit's own scripted line, and is not carried into the next visit", async () => {
    const interruptions = [{ at_turn: 2, utterance: 'one moment' }];
    const faults = [{ ...BUSY, on_call: [2, 3], user_says: 'it failed' }];
    const last = { after: '1 day', intent: 'Say hello.', max_turns: 1 };
    const scenarios = trip({ faults, visits: [{ ...again, interruptions }, { ...again, max_turns: 1 }, last] });
    const { record } = await play({ files, scenarios, agent: careless });
    expect(saidIn(record, 2)).toEqual(['book it', 'one moment', 'it failed']);
    expect(saidIn(record, 4)).toEqual([expect.stringMatching(/hello/i)]);
  });

  test("a fault that blocks a visit's goal is refused", async () => {
    const scenarios = trip({ goal: { list: {} }, faults: [{ tool: 'book', error: 503 }], visits: [again] });
    await expect(play({ files, scenarios, agent: careless })).rejects.toThrow('no agent could meet it');
  });
});

describe("with the user's tools", () => {
  const acting = { user_tools: ['restart'], user_calls: [{ at_turn: 2, call: 'restart' }] };

  test('a fault on one is refused', async () => {
    const scenarios = trip({ ...acting, faults: [{ tool: 'restart', error: 503 }] });
    await expect(play({ files, scenarios, agent: careless })).rejects.toThrow("faults reach only the agent's calls");
  });

  test('a pattern passes them by, and a complaint does not take the turn of a scripted call', async () => {
    const scenarios = trip({ ...acting, faults: [{ ...BUSY, tool: '*', on_call: [1, 2], user_says: 'it failed' }] });
    const { record, said } = await play({ files, scenarios, agent: careless });
    const calls = record.events.filter(({ type }) => type === 'tool');
    expect(calls.map(({ name, fault }) => [name, fault?.kind])).toEqual([
      ['book', 'error'],
      ['restart', undefined],
    ]);
    expect(said.slice(1)).toEqual([expect.stringContaining('green'), 'it failed']);
  });
});

test("an injected delay is neither an answer's time nor a tool's", async () => {
  virtualClock();
  const agent = async (input) => (await input.tools.list()) && careless(input);
  const { record } = await play({ files, scenarios: trip({ faults: [{ tool: 'book', delay: '20s' }] }), agent });
  const { answers, toolCalls } = readTimings(record.events);
  expect(record.events.at(-1).span_ms[1]).toBeGreaterThanOrEqual(20_000);
  expect(answers.map(({ ms }) => ms < 10_000)).toEqual([true]);
  expect(toolCalls.map(({ name }) => name)).toEqual(['list']);
});

test.each([
  { text: ['One.', 'Two.'], buttons: [{ text: 'Go', value: '/go' }] },
  { cards: [{ title: 'Oslo', price: 90, buttons: ['Book'] }] },
  { silent: true },
])('%j is recorded as it is without faults', async (answer) => {
  const answerWith = async (faults) => {
    const { record } = await play({ files, scenarios: trip({ faults, max_turns: 1 }), agent: () => answer });
    const { text, parts } = record.events.find(({ type }) => type === 'agent');
    return { text, parts };
  };
  const plain = await answerWith(undefined);
  expect(plain.parts).toBeDefined();
  expect(await answerWith([BUSY])).toEqual(plain);
});

test('both exports mark a fault, and an import reads the mark', async () => {
  const { exported, stored } = await play({ files, scenarios: trip({ faults: [LOST] }), agent: careless });
  const events = readExportedEvents(JSON.parse(JSON.stringify(exported[0].events)));
  expect(events.find(({ type }) => type === 'tool').fault).toEqual({
    kind: 'timeout',
    index: 0,
    call: 1,
    actual: { result: { id: 1 } },
  });
  expect(JSON.stringify([...exportTraces(stored)])).toContain('"sparring.fault","value":{"stringValue":"timeout"}');
});
