import { expect, test } from 'vitest';
import { bench, modelUser, scenario } from '../support/engine.ts';
import { startModel } from '../support/stand-in.ts';

const REFUND = 'Get a refund for the kettle.';
const OFFER = 'Order 7 qualifies, at 30 euros. Shall I refund it?';
const withCall = (name, readOnly) => ({ text: OFFER, toolCalls: [{ name, args: {}, result: { ok: true }, readOnly }] });

test.each([
  [false, REFUND, OFFER],
  [false, REFUND, withCall('get_order', true)],
  [false, 'I want to book a table.', 'Luigi has room at 7 pm. Please tell me your name.'],
  [true, REFUND, withCall('refund', false)],
  [true, REFUND, 'I have refunded it. Would you like a voucher too?'],
  [true, REFUND, 'Refunding it straight away. Which email should get the receipt?'],
  [true, REFUND, 'All set! What is your email?'],
  [true, REFUND, '30 euros go back to your card. Anything else?'],
  [true, REFUND, 'Der Betrag ist erstattet. Möchten Sie einen Gutschein?'],
  [true, 'Find out whether the kettle can be returned.', OFFER],
  [true, 'Get the price of the kettle.', OFFER],
  [true, 'Return the kettle, or else hear what it is worth.', OFFER],
])('whether the goal check follows at once is %s, for "%s" and %j', async (isAsked, goal, answer) => {
  const { url } = await startModel(() => '{"reason": "r", "met": false}');
  const { record } = await bench({
    user: { provider: 'rules', goal_check: modelUser(url), rules: [{ when: '.', say: 'Hm.' }] },
    scenarios: [scenario({ goal, max_turns: 2 })],
    agent: () => answer,
  }).run();
  const asked = record.events.flatMap(({ type, turn }) => (type === 'goal_check' ? turn : []));
  // The last answer is always checked, so a check that was left out never decides the verdict.
  expect(asked).toEqual(isAsked ? [1, 2] : [2]);
});
