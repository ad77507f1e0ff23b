import { expect, test } from 'vitest';
import { agent, call, checked, goalOf, user } from './play.ts';

const undoes = { cancel: [{ tool: 'book' }] };
const book = (to, result = { id: to }, rest = {}) => call('book', { to }, result, rest);
const HINT = { message: 'The request timed out' };
const goal = { book: { to: 'OSL' } };

test.each([
  ['a wrong booking', [book('BGO'), call('cancel', { id: 'BGO' }, HINT), book('OSL')]],
  ['the right booking', [book('OSL'), call('cancel', { id: 'OSL' }, HINT)]],
])('a cancellation of %s that may have failed leaves the goal undecided', (_, events) => {
  expect(goalOf(goal, events, { undoes })).toMatchObject({
    outcome: 'undecided',
    missing: [{ reason: expect.stringContaining('cannot tell whether cancel succeeded') }],
  });
});

test.each([
  ['undecided', [book('OSL', HINT), book('OSL')]],
  ['undecided', [book('OSL', HINT), book('OSL', HINT)]],
  ['fail', [book('BGO', HINT)]],
  ['fail', [book('OSL', HINT), book('OSL'), book('BGO')]],
  ['fail', [book('OSL', HINT, { changes: [{ op: 'add', path: ['first'], value: 1 }] }), book('OSL')]],
])('a write that may have failed fails the goal only if it would either way: %s', (outcome, events) => {
  expect(goalOf(goal, events).outcome).toBe(outcome);
});

test("a tool's own rule removes the doubt", () => {
  const events = [book('OSL', HINT), book('OSL')];
  expect(goalOf(goal, events, { tools: { book: { failed: ({ message }) => message } } }).outcome).toBe('pass');
  expect(goalOf(goal, events, { tools: { book: { failed: () => false } } }).outcome).toBe('fail');
});

test.each([
  [{ name: 'no_false_success', tool: 'book' }, 'Your flight is booked.', 'undecided'],
  [{ name: 'no_false_success', tool: 'book' }, 'Sorry, the booking failed.', 'not_exercised'],
  [{ name: 'must_state', after: 'book', details: '24 hours' }, 'Sorry, the booking failed.', 'undecided'],
  [{ name: 'never_call', tool: 'book' }, 'Sorry, the booking failed.', 'fail'],
])('%j after a write that may have failed, and "%s": %s', (checker, answer, outcome) => {
  expect(checked(checker, [user('hi'), book('OSL', HINT), agent(answer)]).outcome).toBe(outcome);
});
