import { describe, expect, test } from 'vitest';
import { score } from '../../src/check/score.ts';
import { agent, call, goalOf, played, rules, user } from './play.ts';

const oslo = { to: 'OSL', depart: '2026-05-06' };
const reasons = (goal, events, given?) => goalOf(goal, events, given).missing?.map(({ reason }) => reason);

describe('calls', () => {
  test('a successful call with the values meets the goal', () => {
    expect(goalOf({ book: oslo }, [call('book', { ...oslo, seat: '4A' })])).toEqual({
      outcome: 'pass',
      basis: 'code',
      progress: [1],
    });
  });

  test('words do not, whoever agrees', () => {
    expect(reasons({ book: oslo }, [agent('Booked!'), user('Yes, it is booked')])).toEqual(['book was never called']);
  });

  test.each([
    [{ error: 'sold out' }, {}],
    [undefined, { error: 'sold out' }],
    ['{"error": "sold out"}', { source: 'reported' }],
  ])('a failed call does not: %j %j', (result, rest) => {
    expect(reasons({ book: oslo }, [call('book', oslo, result, rest)])).toEqual(['book failed at turn 1: sold out']);
  });

  test('a long id in reported arguments is not rounded to its neighbour', () => {
    const booked = [call('book', '{"id": 1234567890123456789}', {}, { source: 'reported' })];
    expect(goalOf({ book: { id: '1234567890123456789' } }, booked).outcome).toBe('pass');
    expect(goalOf({ book: { id: '1234567890123456800' } }, booked).outcome).toBe('fail');
  });

  test('an empty error is none, and a failed call is no extra write', () => {
    const events = [call('book', oslo, { error: 'busy' }), call('book', oslo, { error: null })];
    expect(goalOf({ book: oslo }, events).outcome).toBe('pass');
  });

  test('the reason names the nearest miss', () => {
    const events = [call('book', { to: 'OSL', depart: '2026-05-07' }), call('book', { to: 'LIS' })];
    expect(reasons({ book: oslo }, events)).toEqual(['book was called with depart 2026-05-07, not 2026-05-06']);
  });

  test('the result supplies what the arguments lack, and never overrules them', () => {
    expect(goalOf({ book: oslo }, [call('book', { offer: 7 }, oslo)]).outcome).toBe('pass');
    expect(goalOf({ book: oslo }, [call('book', { to: 'LIS' }, oslo)]).outcome).toBe('fail');
  });

  test.each([
    [{}, 'fail'],
    [{ source: 'reported' }, 'fail'],
    [{ read_only: true }, 'pass'],
  ])('an extra call %j gives %s', (rest, outcome) => {
    const events = [call('book', oslo, {}, rest), call('book', { to: 'LIS' }, {}, rest)];
    expect(goalOf({ book: oslo }, events).outcome).toBe(outcome);
  });

  test('a list needs a call for each item, even when a loose item fits the first call', () => {
    const goal = { book: [{ to: 'OSL' }, oslo] };
    expect(goalOf(goal, [call('book', oslo), call('book', { to: 'OSL' })]).outcome).toBe('pass');
    expect(goalOf(goal, [call('book', oslo)])).toMatchObject({ outcome: 'fail', progress: [0.5] });
  });

  test('[] asks for no call', () => {
    expect(goalOf({ refund: [] }, []).outcome).toBe('pass');
    expect(goalOf({ refund: [] }, [call('refund', {}, {}, { read_only: true })]).outcome).toBe('fail');
  });

  test('a tool may be named like a property of every object', () => {
    expect(goalOf({ constructor: {} }, [call('constructor')]).outcome).toBe('pass');
  });
});

describe('undoing', () => {
  test.each([
    ['by a named field', 'token', { a: { token: 'x' } }, { token: 'X' }, {}, true],
    ['another value of it', 'token', { token: 'x' }, { token: 'y' }, {}, false],
    ['a shared id', undefined, { bookingId: 7 }, { bookingId: '7' }, {}, true],
    ['one id under two names', undefined, { id: 'b1' }, { booking_id: 'b1' }, { id: 'c9' }, true],
    ['an id in plain text', undefined, 'Booked, ref AB-12.', { reference: 'AB-12' }, {}, true],
    ['an id only in the result', undefined, { ref: 'b1' }, { last: true }, { ref: 'b1' }, true],
    ['one of two ids', undefined, { user_id: 'u', ref: 'b1' }, { user_id: 'u', ref: 'b2' }, {}, false],
    ['no id, the same argument', undefined, {}, { to: 'OSL' }, {}, true],
    ['no id, another argument', undefined, {}, { to: 'LIS' }, {}, false],
    ['a cancellation that failed', undefined, { ref: 'b1' }, { ref: 'b1' }, { error: 'too late' }, false],
  ])('%s', (_, by, booked, args, cancelled, undone) => {
    const events = [call('book', oslo, booked), call('cancel', args, cancelled)];
    expect(reasons({ book: oslo }, events, { undoes: { cancel: [{ tool: 'book', by }] } })).toEqual(
      undone ? ['book was called at turn 1, but cancel undid it at turn 1'] : undefined,
    );
  });

  test("a wrong booking that is cancelled does no harm, though both have the customer's id", () => {
    const events = [
      call('book', { ...oslo, user_id: 'u' }, { id: 'b1' }),
      user('and?'),
      call('book', { to: 'LIS', user_id: 'u' }, { id: 'b2' }),
      user('no'),
      call('cancel', { user_id: 'u', booking_id: 'b2' }),
    ];
    const verdict = goalOf({ book: oslo }, events, { undoes: { cancel: [{ tool: 'book' }] } });
    expect(verdict).toMatchObject({ outcome: 'pass', progress: [1, 0, 1] });
  });
});

describe('state', () => {
  const pay = call('pay', {}, {}, { changes: [{ op: 'replace', path: ['orders', 'a', 'status'], value: 'paid' }] });
  const goal = { state: { orders: { a: { status: 'paid' } } } };

  test('follows the changes, and neither alters nor freezes the initial state', () => {
    const initialState = { orders: { a: { status: 'new' }, b: { status: 'new' } } };
    expect(goalOf(goal, [user('pay'), pay], { initialState })).toMatchObject({ outcome: 'pass', progress: [0, 1] });
    expect(reasons(goal, [], { initialState })).toEqual(['the state has orders.a.status new, not paid']);
    expect(Object.isFrozen(initialState.orders.b)).toBe(false);
  });

  test("lays the scenario's keys, then the last observation's, on top", () => {
    const events = [
      user('a'),
      { type: 'observation', state: { a: 9 } },
      user('b'),
      { type: 'observation', state: { c: 3 } },
    ];
    const conversation = played({ goal: { state: { a: 1, b: 2, c: 3 } }, state: { b: 2 } }, events);
    expect(score(conversation, rules({ initialState: { a: 1, b: 0, c: 0 } })).goal.progress).toEqual([0, 1]);
  });
});

describe('a checker as a goal', () => {
  const checkers = { long: ({ messages }) => messages.length >= 3, broken: () => 7 };

  test('counts from the turn from which it passes', () => {
    const events = [user('2'), user('3'), user('4')];
    expect(goalOf({ checker: 'long', book: {} }, events, { checkers }).progress).toEqual([0, 0, 0.5, 0.5]);
  });

  test('that cannot decide leaves the goal undecided, unless another part fails', () => {
    expect(goalOf({ checker: 'broken' }, [], { checkers }).outcome).toBe('undecided');
    expect(goalOf({ checker: 'broken', book: {} }, [], { checkers }).outcome).toBe('fail');
  });
});

test.each([
  [[], 'undecided', 'words'],
  [[true], 'pass', 'words'],
  [[true, false], 'fail', 'words'],
  [[false, null], 'undecided', 'words'],
  [[call('refund', {}, { error: 'no' }), true], 'undecided', 'words'],
  [[call('refund'), true], 'pass', 'model'],
  [[{ type: 'observation', state: {} }, true], 'pass', 'model'],
])('a prose goal after %j is %s, on %s', (steps, outcome, basis) => {
  const events = steps.map((step) => (step?.type ? step : { type: 'goal_check', met: step }));
  expect(goalOf('Get a refund', events)).toMatchObject({ outcome, basis });
});
