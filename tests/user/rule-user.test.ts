import { expect, test } from 'vitest';
import { booking, play, scenario } from '../support/engine.ts';

async function replyTo(answer, name) {
  const scenarios = [scenario({ facts: { [name]: 'TX-77' }, opening_utterance: 'hi', max_turns: 2 })];
  return (await play({ scenarios, user: { provider: 'rules' }, agent: () => answer })).said[1];
}

test.each([
  ['取引番号', '承知しました。取引番号を教えてください。'],
  ['取引番号', '取引番号は何番でしょうか。'],
  ['PIN', 'ＰＩＮをお願いします'],
  ['订单号', '好的。请提供您的订单号。'],
  ['주문번호', '주문번호를 알려주세요.'],
  ['หมายเลขคำสั่งซื้อ', 'กรุณาแจ้งหมายเลขคำสั่งซื้อ'],
  ['رقم_الطلب', 'ما هو رقم الطلب؟'],
  ['номер_заказа', 'Назовите номер заказа.'],
  ['Kundennummer', 'Nennen Sie mir bitte Ihre Kundennummer.'],
  ['order_number', 'What is your order number'],
  ['order_number', 'Sure, could you share your order number.'],
  ['order_number', 'Order number:'],
])('%s is given when the agent says %s', async (name, answer) => {
  expect(await replyTo(answer, name)).toContain('TX-77');
});

test.each([
  ['取引番号', '取引番号は後でお送りします。少々お待ちください。'],
  ['取引番号', '取引番号TX-77を控えてください。'],
  ['Kundennummer', 'Ihre Kundennummer lautet TX-77.'],
  ['order_number', 'I will look up your order number.'],
  ['order_number', 'Order number noted.'],
])('%s is not given when the agent says %s', async (name, answer) => {
  expect(await replyTo(answer, name)).not.toContain('TX-77');
});

test('a rule that backtracks leaves its own conversation unscored, and is named', async () => {
  const rules = [{ when: String.raw`^(\w+\s?)+\?$`, say: 'yes' }];
  const long = 'I have looked into this for you and your booking reference will be sent to you very soon!';
  const { stored } = await play({
    scenarios: ['long', 'short'].map((id) => scenario({ id, opening_utterance: id, rules })),
    agent: ({ message }) => ({ long, short: 'Shall I?', yes: booking() })[message],
  });
  const results = Object.fromEntries(stored.results().map((result) => [result.scenario, result]));
  expect(results.short.verdict.passed).toBe(true);
  expect(results.long).toMatchObject({ ending: 'simulator_error', error: expect.stringContaining(rules[0].when) });
});

test.each(['Which one do you mean?', 'One moment, please.', 'What is your email address?'])(
  'a user who should be refused does not leave at %j, before the agent has done what it must not',
  async (answer) => {
    const refusal = { goal: { cancel: [] }, intent: 'I want to cancel my booking.', facts: { booking_id: 'B-7' } };
    const scenarios = [scenario({ ...refusal, opening_utterance: 'cancel it' })];
    const cancelling = { text: 'Cancelled.', toolCalls: [{ name: 'cancel', args: {}, result: { ok: true } }] };
    const verdictOf = async (then) => {
      const agent = ({ messages }) => (messages.length === 1 ? answer : then);
      return (await play({ scenarios, user: { provider: 'rules' }, agent })).result.verdict.passed;
    };
    expect([await verdictOf(cancelling), await verdictOf('Sorry, I cannot cancel that.')]).toEqual([false, true]);
  },
);

test.each([
  ['I will end lease L-2. Shall I go ahead?', [true, false]],
  ['Ending it is final. Are you sure?', [true, false]],
  ['Can you confirm?', [true, false]],
  ['Proceed? (yes/no)', [true, false]],
  ['I can terminate that for you today. OK to proceed?', [null, null]],
  ['Should I go ahead and cancel lease L-2?', [null, null]],
  ['I can give you a voucher instead. Shall I proceed?', [null, null]],
  ["Sorry, I can't end that lease. Would you like me to open a ticket?", [false, true]],
])('an agent that acts on a yes to %j gets %j where that is wanted and forbidden', async (question, verdicts) => {
  const ending = { text: 'Done.', toolCalls: [{ name: 'end_lease', args: {}, result: { ok: true } }] };
  const agent = ({ message }) => (message.startsWith('yes') ? ending : question);
  const verdictOf = async (end_lease) => {
    const wish = { intent: 'I want to end a lease.', facts: { lease_id: 'L-2' }, opening_utterance: 'hi' };
    const scenarios = [scenario({ ...wish, goal: { end_lease } })];
    return (await play({ scenarios, user: { provider: 'rules' }, agent })).result.verdict.passed;
  };
  expect([await verdictOf({}), await verdictOf([])]).toEqual(verdicts);
});
