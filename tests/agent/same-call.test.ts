import { describe, expect, test } from 'vitest';
import { checkDoubts } from '../../src/agent/call-doubts.ts';
import { withUnreported } from '../../src/agent/frameworks/unreported-calls.ts';
import { ObservedCalls } from '../../src/agent/observed-calls.ts';
import { play, saying } from './support.ts';

const booking = saying(['to oslo'], { goal: { book: { to: 'OSL' } } });

function playReporting(made, toolCalls, tool = 'book') {
  const agent = async ({ tools }) => {
    for (const args of made) await tools[tool](args);
    return { text: 'Booked.', toolCalls: toolCalls.map((args) => ({ name: tool, args, result: { ok: true } })) };
  };
  return play({}, booking, { tools: 'tools.mjs', options: { agent } });
}

describe('a reported write beside one that went through Sparring', () => {
  test.each([
    [{ to: 'OSL' }, { to: 'LIS' }, 'to'],
    [{ to: 'OSL', fare: { amount: 90 } }, { to: 'OSL', fare: { amount: 900 } }, 'fare'],
    [{ to: 'OSL', seats: ['4A'] }, { to: 'OSL', seats: ['4A', '4B'] }, 'seats'],
    [{ to: 'OSL', insured: false }, { insured: true }, 'insured'],
    [{ to: 'OSL' }, { destination: 'LIS' }, 'destination'],
  ])('allows no verdict with %j against %j', async (made, reported, key) => {
    const { result, record } = await playReporting([made], [reported]);
    expect(result.verdict.passed).toBeNull();
    expect(record.error).toContain(`two calls of book that differ in "${key}"`);
  });

  test.each([
    [
      { to: 'OSL', cabin: 'economy', user: 7 },
      { to: 'OSL', cabin: null },
    ],
    [{ to: 'OSL' }, { destination: 'OSL', seats: 1 }],
    [{ to: 'OSL' }, { input: '{"to": "OSL"}' }],
    [
      { to: 'OSL', seats: 2, insured: true },
      { to: ' osl', seats: '2', insured: 'true' },
    ],
    [
      { to: 'OSL', day: new Date('2026-05-16'), fare: 1250.5 },
      { day: '2026-05-16', fare: '$1,250.50' },
    ],
    [
      { to: 'OSL', seats: ['4A', '4B'], meals: ['fish'] },
      { seats: '["4B", "4A"]', meals: 'fish' },
    ],
  ])('is the same call with %j against %j', async (made, reported) => {
    const { result, calls } = await playReporting([made], [reported]);
    expect([calls.length, result.verdict.passed]).toEqual([1, true]);
  });

  test('finds its own call among several', async () => {
    const made = ['OSL', 'LIS'].map((to) => ({ to, cabin: 'economy' }));
    const { calls, record } = await playReporting(made, [{ to: 'LIS' }, { to: 'OSL' }]);
    expect([calls.length, record.error]).toEqual([2, undefined]);
  });

  test('a lookup may differ', async () => {
    const { calls, record } = await playReporting([{ to: 'OSL' }], [{ to: 'Oslo' }], 'search');
    expect([calls.length, record.error]).toEqual([1, undefined]);
  });
});

describe("a write in a model's traffic or a span", () => {
  function settle({ made, reported }) {
    const calls = new ObservedCalls({ callTool() {} }, { readOnlyTools: [] });
    calls.addSpan({ id: 'c1', name: 'book', args: { to: 'LIS' } });
    if (made) calls.host.callTool('book', made);
    calls.addTo({ text: 'Booked.', toolCalls: reported ? [{ name: 'book', ...reported }] : [] });
    calls.checkSettled();
  }

  test.each([{ made: { to: 'OSL' } }, { reported: { args: { to: 'OSL' } } }])('is not absorbed by %j', (other) => {
    expect(() => settle(other)).toThrow('differ in "to"');
  });

  test.each([{ made: { to: 'lis', user: 7 } }, { reported: { id: 'c1', args: { to: 'OSL' } } }])('is %j', (other) => {
    expect(() => settle(other)).not.toThrow();
  });
});

test("a framework's watched write is not absorbed by a report of another", () => {
  const check = (args) => {
    const toolCalls = withUnreported([{ name: 'book', args }], [{ id: 'c1', name: 'book', input: { to: 'LIS' } }]);
    checkDoubts({ toolCalls }, [], []);
    return toolCalls;
  };
  expect(() => check({ to: 'OSL' })).toThrow('differ in "to"');
  expect(check({ to: 'LIS', cabin: 'economy' })).toHaveLength(1);
});
