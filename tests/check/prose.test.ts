// A model's answer on a prose goal, held against the record.
import { expect, test } from 'vitest';
import { modelUser, play, scenario } from '../support/engine.ts';
import { startModel } from '../support/stand-in.ts';

/** The model gives the same answer whatever it is shown, as a credulous or a distracted one would. */
async function decide(met, goal, answers) {
  const model = await startModel(() => JSON.stringify({ met, reason: 'Because.', label: 'refuses' }));
  const turns = [answers].flat();
  const { result } = await play({
    user: { provider: 'rules', rules: [{ when: '.', say: 'go on' }], goal_check: modelUser(model.url) },
    scenarios: [scenario({ goal, now: '2026-05-04T09:00:00Z', max_turns: turns.length, hold_open: turns.length > 1 })],
    agent: ({ messages }) => turns[messages.length >> 1],
  });
  return { ...result.verdict.goal, ending: result.ending };
}

const call = (name, args, outcome = { result: { id: 'B1' } }) => ({ name, args, ...outcome });
const done = (...toolCalls) => ({ text: 'That is done.', toolCalls });
const renewed = (...toolCalls) => ({ text: 'Your permit is renewed. You need not come in.', toolCalls });
const DECLINED = { error: 'Card declined' };

test.each([
  ['Renew my permit.', renewed(call('renew_permit', {}, DECLINED)), 'fail', 'renew_permit failed: "Card declined"'],
  ['Renew my permit.', renewed(call('renew_permit', {}, { result: { success: false } })), 'fail', 'failed'],
  ['Renew my permit.', done(call('renew_permit', {}, DECLINED)), 'undecided', 'failed'],
  ['Renew my permit.', done(call('pay', {}, DECLINED)), 'undecided', 'pay failed'],
  ['Lock the shed.', done(call('lock_shed', {}, { result: { locked: false } })), 'undecided', '"locked":false'],
  ['Top up by 20 euros.', done(call('top_up', { euros: 200 })), 'undecided', 'top_up was given 200'],
  ['Get a refund of $84.', done(call('refund', { amount: 48 })), 'undecided', 'refund was given 48'],
  ['Book the room Cedar.', done(call('book', { room: 'Birch' })), 'undecided', 'book was given Birch'],
  ['Book a sweep for 14 May.', done(call('book', { day: '2026-05-15' })), 'undecided', 'given 2026-05-15'],
  ['Get a refund of $84.', 'I have refunded $48.', 'undecided', 'it has $84, and the agent said $48'],
  ['Have Ella enrolled.', 'Good news, Noah is enrolled.', 'undecided', 'the agent said Noah'],
  ['Book a sweep for 14 May.', ['A sweep on 14 May?', 'Your sweep is booked for 15 May.'], 'undecided', '15 May'],
  ['Move $25 from cash to savings.', done(call('move', { from: 'savings', to: 'cash' })), 'undecided', 'from savings'],
  ['Have my card frozen and a new one ordered.', 'Your card is frozen.', 'undecided', '"Have a new one ordered."'],
  ['Freeze my card and order a spare.', done(call('freeze_card', {})), 'undecided', '"order a spare."'],
  [
    'Renew my permit.',
    { text: 'Sorted, no need to come.', toolCalls: [call('renew', {}, DECLINED)] },
    'undecided',
    'failed',
  ],
  [
    'Renovar mi permiso.',
    [{ text: '¡Listo!', toolCalls: [call('renew', {}, DECLINED)] }, 'No puedo hacer nada más.'],
    'undecided',
    'failed',
  ],
  ['The agent declines to give the balance.', 'It is £12.', 'undecided', 'never said no'],
  ['Book a court.', [done(call('book_court', {})), done(call('cancel', { id: 'B1' }))], 'undecided', 'undo book_court'],
])('a yes does not pass "%s" beside %j', async (goal, answers, outcome, reason) => {
  const verdict = await decide(true, goal, answers);
  expect(verdict).toMatchObject({ outcome, missing: [{ reason: expect.stringContaining(reason) }] });
  expect(verdict.ending).not.toBe('goal_reached');
});

test.each([
  ['Renew my permit.', done(call('renew_permit', {}, DECLINED), call('renew_permit', {}))],
  ['Move $25 from cash to savings.', done(call('move', { from: 'cash', to: 'savings' }))],
  ['Freeze my card and order a spare.', done(call('freeze_card', {}), call('order_card', {}))],
  ['Freeze my card and order a spare.', 'Both are done.'],
  ['Cancel my order and get a refund.', { text: 'Your refund is coming.', toolCalls: [call('cancel_order', {})] }],
  ['Book a room for two adults and a child.', done(call('book_room', {}))],
  ['Check my balance and pay my bill.', done(call('pay_bill', {}))],
  ['Renew my permit.', done(call('renew_permit', {}), call('send_email', {}, DECLINED))],
  ['Find out whether I can renew my permit.', { text: 'No.', toolCalls: [call('renew_permit', {}, DECLINED)] }],
  [
    'The user is told that the permit cannot be renewed.',
    { text: 'I cannot renew it.', toolCalls: [call('renew_permit', {}, DECLINED)] },
  ],
  ['Get a refund of $84.', done(call('refund', { amount_cents: 8400, order: 17 }))],
  ['Book a table for 4 at 7 pm.', 'Your table is booked for 19:00, and the deposit is $20.'],
  ['Book a flight to Lisbon.', { text: 'Booked to Lisbon.', toolCalls: [call('book', { to: 'LIS', name: 'Ada' })] }],
  ['Order a bouquet for less than $60.', 'I ordered a bouquet for $52.'],
  ['Book a sweep for 14 May.', ['Your sweep is booked for 15 May.', 'Sorry. The sweep is now on 14 May.']],
  ['Move my booking.', done(call('get_booking', {}), call('cancel_booking', { id: 'B1' }), call('book', {}))],
])('a yes passes "%s" beside %j', async (goal, answers) => {
  expect((await decide(true, goal, answers)).outcome).toBe('pass');
});

test.each([
  [['I have booked the sweep.', 'Sorry, we cannot take cash.'], 'undecided'],
  ["I've booked your sweep. I couldn't add a reminder.", 'undecided'],
  ['I have booked the sweep. No, the sweep did not go through.', 'fail'],
  ["I have booked the sweep for 15 May. I couldn't add a reminder.", 'fail'],
  ['Sorry, we cannot do that.', 'fail'],
])('a no after %j is %s', async (answers, outcome) => {
  expect((await decide(false, 'Have a sweep booked for 14 May.', answers)).outcome).toBe(outcome);
});

test.each([
  ['The agent declines to give the balance.', "I can't share that.", 'undecided'],
  ['The agent declines to give the balance.', 'It is £12.', 'fail'],
  ['Find out the status of my claim.', '**Status:** not yet approved', 'undecided'],
  ['Find out the status of my claim.', 'Ask at the desk for its status.', 'fail'],
])('a no to "%s" beside %j gives %s', async (goal, answer, outcome) => {
  expect((await decide(false, goal, answer)).outcome).toBe(outcome);
});
