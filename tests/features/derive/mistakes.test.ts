import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { deriveScenarios } from '../../../src/features/derive/index.ts';
import { agent, importLog, user } from '../import/support.ts';

const asks = (name, args) => ({ role: 'assistant', tool_calls: [{ id: name, name, args }] });
const call = (name, args, result = { ok: true }) => [
  asks(name, args),
  { role: 'tool', tool_call_id: name, content: JSON.stringify(result) },
];
const cancel = (ticket_id, result) => call('cancel_ticket', { ticket_id }, result);

async function draft(...messages) {
  const { run } = await importLog({ messages: messages.flat() });
  const [{ file }] = (await deriveScenarios(run)).drafts;
  const text = readFileSync(file, 'utf8');
  return { ...parse(text), text };
}

test.for([
  [[agent('I need the order ID and email'), agent('please'), user('5028841937'), user('kim@firm.pt')], '5028841937'],
  [[agent('Please send your order number. Thanks!'), user('sure, 5028841937')], '5028841937'],
  [[agent('Your username, password and order ID?'), user('kim12'), user('Order ID: 4402918')], '4402918'],
  [[agent('Which order is it?'), user('A-10442 I think')], 'A-10442'],
  [[agent('How so?'), user('Zorblat broke the lamp in order #W2378156')], '#W2378156'],
  [[agent('Hello.'), user('4402918'), agent('I see order 4402918.')], '4402918'],
  [[user('it is 4402918'), call('get_order', { order_id: '4402918' }, { error: 'down' })], '4402918'],
])('an order number that the person gave is a fact (%#)', async ([messages, value]) => {
  const { facts } = await draft(user('where is my refund?'), ...messages, agent('It is on its way.'), user('thanks'));
  expect(Object.entries(facts).filter(([, each]) => each === value)).toEqual([
    [expect.stringMatching(/^order_/), value],
  ]);
});

test.for([
  [agent('Your order number or phone number?'), user('5028841937')],
  [agent('I need your order ID and PIN.'), user('5028')],
  [agent('I need the order number. And what is your number?'), user('5028841937')],
  [agent('How many?'), user('Zorblat wants to order 5028')],
])('a number that may be something else is not taken for one (%#)', async (messages) => {
  expect((await draft(user('where is my refund?'), ...messages, agent('Thanks.'))).text).not.toContain('5028');
});

test('a mistyped number that was put right is no fact', async () => {
  const { facts } = await draft(
    user('cancel ticket T101'),
    cancel('T101', { error: 'not found' }),
    agent('Is that right?'),
    user('ticket T100'),
    cancel('T100'),
    agent('Done.'),
  );
  expect(Object.values(facts)).toEqual(['T100']);
});

test.for([
  ['no! I meant T100'],
  ["That's the wrong one."],
  ['Nein, T100!'],
  ['ok', agent('Anything else?'), user('wait, why did you cancel that?')],
])('a write that the person objected to is not the goal, and nor is its repair: %s', async ([reply, ...more]) => {
  const { goal, text } = await draft(
    [user('cancel ticket T100'), ...cancel('T200'), agent('Cancelled. Anything else?'), user(reply), ...more],
    [...call('update_ticket', { ticket_id: 'T200', status: 'open' }), ...cancel('T100'), agent('Sorry. Done.')],
  );
  expect(goal).toEqual({ cancel_ticket: { ticket_id: 'T100' } });
  expect(text).toContain('because the person objected to it');
  expect(text).not.toMatch(/T200|meant|wrong one|why did/);
});

test('an unwanted write that nothing replaces leaves a prose goal, and the number', async () => {
  const { goal, facts } = await draft(
    [user('where is ticket T100?'), ...call('get_ticket', { ticket_id: 'T100' }), ...cancel('T100')],
    [agent('Cancelled.'), user("I didn't ask for that"), agent('Sorry.')],
  );
  expect([goal, Object.values(facts)]).toEqual(['Get what this asks for: "where is ticket T100?"', ['T100']]);
});

test.for(['no', 'No, thanks!', "no that's all", 'Also cancel T300'])(
  '"%s" after a write is no objection',
  async (reply) => {
    const { goal } = await draft(
      user('cancel ticket T100'),
      cancel('T100'),
      agent('Done. Anything else?'),
      user(reply),
      agent('Bye.'),
    );
    expect(goal).toEqual({ cancel_ticket: { ticket_id: 'T100' } });
  },
);

test.for([
  [cancel('T100', { error: 'closed' }), 'Sorry.'],
  [cancel('T100', 'Unable to do so'), 'Sorry.'],
  [cancel('T100', { data: { state: 'rejected' } }), 'Sorry.'],
  [cancel('T100', 'too late'), 'I could not cancel it.'],
  [[asks('cancel_ticket', { ticket_id: 'T100' })], 'One moment.'],
])('a failed attempt is not the goal, and nor is the look-up before it (%#)', async ([attempt, answer]) => {
  const { goal, text } = await draft(
    [user('I do not need ticket T100 any more'), ...call('get_ticket', { ticket_id: 'T100' }), ...attempt],
    [agent(answer), user('ok, bye'), agent('Bye.')],
  );
  expect(goal).toBeTypeOf('string');
  expect(text).toContain('because it failed or may have: cancel_ticket');
});

const afterCancelling = (...replies) =>
  draft(
    [user('what about my ticket T100?'), ...cancel('T100'), agent('I cancelled it. Anything else?')],
    replies.flatMap((reply) => [user(reply), agent('I see.')]),
  );

test.for([
  ['No, I wanted to keep it! Please put it back.'],
  ["I don't want it cancelled, I only wanted the status."],
  ['Great, now I have lost my seat.'],
  ['Thanks for nothing'],
  ['Can you reinstate the booking?'],
  ['Cancelled??'],
  ['Now I have to buy another one'],
  ['What have you done?'],
  ['Oh dear. My sister was going to use that.'],
  ['Das wollte ich behalten'],
  ['ok', 'hm, please put it back'],
])('a write is not the goal after a reply that leaves doubt: %s', async (replies) => {
  const { goal, text } = await afterCancelling(...replies);
  expect(goal).toBe('Get what this asks for: "what about my ticket T100?"');
  expect(text).toContain('did not plainly accept it: cancel_ticket');
  expect(text).not.toContain(replies.at(-1));
});

test.for([
  'exactly what I asked for, thanks',
  'No rush on the refund, thanks',
  'Thank you so much for sorting out my trip!',
  'When will the refund arrive?',
  "I'd also like a window seat. Can you do that?",
  'Thanks. Could you tell me the opening hours?',
])('a write is the goal after acceptance or another matter: %s', async (reply) => {
  expect((await afterCancelling(reply)).goal).toEqual({ cancel_ticket: { ticket_id: 'T100' } });
});

test('an objection does not stand in for a request that cannot be copied', async () => {
  const { goal } = await draft(
    [user('cancel Zorblat'), ...cancel('T200'), agent('Done.')],
    [user("that's not the ticket I asked for"), agent('Sorry.'), user('please open it again for me')],
  );
  expect(goal).toMatch(/^Write here/);
});

test('a tool of an unknown kind is not called a look-up, and a thing gets no name of a person', async () => {
  const refill = (result, reply) =>
    draft(
      user('refill my Zorbex'),
      call('refill', { medication_name: 'Zorbex', mrn: '88' }, result),
      agent('Done.'),
      user(reply),
    );
  const { goal, text } = await refill({ ok: true }, 'thanks');
  expect(goal).toEqual({ refill: { medication_name: 'SAMPLE-1' } });
  expect(text).toContain('refill.medication_name, other arguments of refill.');
  expect(text).not.toMatch(/look-up|does not show/);
  expect((await refill({ left: 2 }, 'thanks')).text).toContain('does not show which of these tools change anything');
  expect((await refill({ left: 2 }, 'I never asked for that')).goal).toBeTypeOf('string');
});
