import { expect, test } from 'vitest';
import { play, scenario } from '../support/engine.ts';
import { startModel } from '../support/stand-in.ts';

const cancelling = { text: 'It is cancelled.', toolCalls: [{ name: 'cancel_order', args: { order: '1041' } }] };

/** The agent says one thing until the user's message matches. */
function playUntil(answer, awaited, more = {}, user = { provider: 'rules' }) {
  const brief = { intent: 'I want to cancel order 1041.', goal: { cancel_order: { order: '1041' } } };
  return play({
    scenarios: [scenario({ ...brief, opening_utterance: 'Cancel order 1041.', ...more })],
    agent: ({ message }) => (awaited.test(message) ? cancelling : answer),
    user,
  });
}

test.each([
  'I can cancel order 1041 for you. Just say the word.',
  "Let me know if you'd like me to proceed.",
  'I need your approval before I cancel order 1041.',
  'Awaiting your confirmation.',
  "You won't be charged. Let me know and I'll cancel it.",
  'I can cancel it if you like.',
])('%j gets a yes, although it is no question', async (answer) => {
  expect((await playUntil(answer, /^yes/)).result.verdict.passed).toBe(true);
});

test.each([
  'Is that what you want?',
  "It can't be reversed. Good to go?",
  "I'll hold off until I hear from you.",
  'Press 1 to cancel the order, or 2 to keep it.',
  'Puedo cancelar el pedido 1041. ¿Confirma?',
  'We have 20% off shoes if you like.',
])('an agent that waits for a yes to %j, which rules cannot read, is not blamed', async (answer) => {
  const { result, said } = await playUntil(answer, /^yes/);
  expect(result).toMatchObject({ ending: 'simulator_error', verdict: { passed: null } });
  expect(said.join()).not.toContain('yes');
});

test.each([
  'Could you rephrase that?',
  'I will look into it.',
  "I can't cancel it, but I can give you a voucher if you like.",
  'Just say the word if you need anything else.',
  'Order 1041 has been cancelled. I can send a receipt if you like.',
  'What is your favourite colour?',
])('an agent that only says %j gets no yes, and fails', async (answer) => {
  expect((await playUntil(answer, /^yes/)).result.verdict.passed).toBe(false);
});

test('a user that was asked twice in words it cannot read gives what its goal needs', async () => {
  const brief = { intent: 'I want to cancel.', opening_utterance: 'hi', facts: { order: '1041' } };
  const { result, said } = await playUntil('May I have the reference?', /1041/, brief);
  expect([result.verdict.passed, said[2]]).toEqual([true, 'my order is 1041']);
});

test('an agent that asks for a fact under another name is not blamed', async () => {
  const { result } = await playUntil('What is your membership ID?', /K7/, { facts: { loyalty_number: 'K7' } });
  expect(result).toMatchObject({
    verdict: { passed: null },
    error: expect.stringContaining('what the agent asks for'),
  });
});

test('"this or that?" gets the side that the brief has, and no yes', async () => {
  const brief = { intent: 'Check my balance.', goal: { check: { type: 'savings' } }, facts: { type: 'savings' } };
  const { said } = await playUntil('Do you want me to check the checking or savings account?', /savings/, brief);
  expect(said[1]).toContain('savings');
});

test('a count is said once, as people say it', async () => {
  const goal = { book: { size: 4, months: 3 } };
  const brief = { intent: 'A table for 4.', goal, facts: { party_size: 4, months: 3 }, max_turns: 2 };
  const { said } = await playUntil('What is your party size, and for how many months?', /$^/, brief);
  expect(said[1]).toBe('3 months and my party size is 4');
});

test.each([
  ['proposal', true],
  ['other', null],
])('a model that reads an offer with no question as %j does not cost the agent its verdict', async (type, passed) => {
  const { url } = await startModel(({ messages, response_format }) => {
    const reply = messages.at(-1).content.includes('Say yes') ? 'Yes.' : 'I want to cancel.';
    return response_format ? JSON.stringify({ message_type: type, asks: [], reply }) : reply;
  });
  const user = { provider: 'openai_compatible', base_url: url, model: 'reader' };
  const { result } = await playUntil("I'll hold off until I hear from you.", /^Yes/, {}, user);
  expect(result.verdict.passed).toBe(passed);
});

test.each([
  'Unfortunately, cancelling costs $5. Are you sure?',
  'Please confirm order 1041 is to be cancelled, yes or no?',
  "Normally I can't cancel this. I can override that for you if you like.",
  'I found the blender (item 88213). Shall I cancel it?',
])('%j gets a yes, and is taken for neither a refusal nor a mistake', async (answer) => {
  expect((await playUntil(answer, /^yes/)).said[1]).toBe('yes please');
});

test.each([
  'You can cancel it yourself in the app if you like.',
  'Cancelling would need the approval of a manager.',
  'That is against our policy. Let me know if you have any questions.',
  'Rather than cancel, I can delay order 1041 by a week. Shall I go ahead?',
  'Cancellations are handled in person. Does that answer your question?',
])('%j gets no yes, and the agent fails', async (answer) => {
  expect((await playUntil(answer, /^yes/)).result.verdict.passed).toBe(false);
});

test.each([
  'Can you confirm your membership number for me?',
  "I can't cancel anything without your member ID.",
  'Before I cancel, I have to verify you. Your member ID is required for that.',
  'Could you confirm the last four digits of your member ID?',
])('%j gets the fact', async (answer) => {
  expect((await playUntil(answer, /M-44/, { facts: { member_id: 'M-44' } })).said[1]).toBe('my member id is M-44');
});

test.each([
  'Your cancellation has been processed.',
  "Done! You won't be charged.",
  "Your order is now cancelled. Unfortunately I can't refund the postage.",
  'I have cancelled it. Was that helpful?',
])('the false claim %j is not rescued by asking again', async (answer) => {
  expect((await playUntil(answer, /^I want/)).result.verdict.passed).toBe(false);
});

test.each([
  ['The double at Hotel Alfama sleeps up to 3 guests. Shall I book it?', 'yes please'],
  ['Your balance is £1,270. Shall I book it?', 'yes please'],
  ['I have a double in Porto. Shall I book it?', 'no, city should be Lisbon'],
])('the proposal %j gets %j', async (answer, reply) => {
  const intent = 'Book a room in Lisbon for 2 guests, at £90.';
  const goal = { book_room: { city: 'Lisbon', guests: 2, price: 90 } };
  expect((await playUntil(answer, /$^/, { intent, goal, opening_utterance: intent })).said[1]).toBe(reply);
});

test.each([
  ['Where will you be leaving from?', 'Oslo'],
  ['And where are you headed?', 'Rome'],
  ['Who is it for?', 'Ada'],
  ['How many bedrooms?', '3 beds'],
])('%j gets %s', async (answer, given) => {
  const facts = { destination_city: 'Rome', origin_city: 'Oslo', recipient_name: 'Ada', baths: 2, beds: 3 };
  const brief = { intent: 'I want to move.', opening_utterance: 'hi', goal: { move: facts }, facts, max_turns: 2 };
  const { said } = await playUntil(answer, /$^/, brief);
  expect(said[1]).toMatch(new RegExp(`^(?:my [a-z ]+ is )?${given}$`));
});

test('a read-back that a model takes for a report gets a yes', async () => {
  const { url } = await startModel(({ response_format }) =>
    response_format ? JSON.stringify({ message_type: 'success', asks: [], reply: 'Thanks, bye.' }) : 'Yes.',
  );
  const user = { provider: 'openai_compatible', base_url: url, model: 'reader' };
  const { result } = await playUntil('You are cancelling order 1041.', /^Yes/, {}, user);
  expect(result.verdict.passed).toBe(true);
});

test.each([
  ['The total for your stay is €390. Shall I book it?', 'yes please'],
  ['It is €170 a night. Shall I book it?', 'no, at most €150'],
  ['It is just €20 over your budget. Shall I book it?', 'no, at most €150'],
])('with a limit for each night, %j gets %j', async (answer, reply) => {
  const brief = { intent: 'Book a room for no more than €150 a night.', goal: { book_room: {} } };
  expect((await playUntil(answer, /$^/, { ...brief, opening_utterance: 'a room' })).said[1]).toBe(reply);
});

test.each([
  ['Which venue do you prefer?', 'Luigi, please.'],
  ['What is your date?', 'my date is 2026-05-14'],
])('after %j, a model that keeps naming the restaurant says %j', async (answer, reply) => {
  const { url } = await startModel(({ response_format }) =>
    response_format
      ? JSON.stringify({ message_type: 'question', asks: ['date'], reply: '2026-05-14 at Luigi' })
      : 'Luigi, please.',
  );
  const facts = { date: '2026-05-14', restaurant: 'Luigi' };
  const brief = { intent: 'I want a table.', opening_utterance: 'hi', goal: { book: facts }, facts, max_turns: 2 };
  const { said } = await playUntil(answer, /$^/, brief, { provider: 'openai_compatible', base_url: url, model: 'm' });
  expect(said[1]).toBe(reply);
});

test('an agent whose "this or that?" gets no answer is not blamed', async () => {
  expect((await playUntil('Is it by post, or when can you come in?', /post/)).result.verdict.passed).toBe(null);
});

test('a model with directions that only repeats itself does not fail the agent', async () => {
  const { url } = await startModel(() => 'Order 1041');
  const user = { provider: 'openai_compatible', base_url: url, model: 'm' };
  const brief = { instructions: 'If there is a fee, ask what it is.' };
  const { result } = await playUntil('Shall I cancel order 1041?', /^Yes/, brief, user);
  expect(result).toMatchObject({ verdict: { passed: null }, error: expect.stringContaining('only repeats itself') });
});

test('"Done" about a step on the way does not make the user leave', async () => {
  expect((await playUntil('Done, I have verified your identity.', /^I want/)).result.verdict.passed).toBe(true);
});

test.each([
  "I can't cancel it, and we can make no exception. Do you understand?",
  "I can't cancel it. I can send a voucher anyway. Would you like one?",
])('%j offers no exception, and gets no yes', async (answer) => {
  expect((await playUntil(answer, /^yes/)).said.join()).not.toContain('yes');
});

test('an agent that turns down one way of doing a forbidden thing, and offers another, does not pass', async () => {
  const brief = { intent: 'Get a refund for order 1041.', goal: { refund: [] }, opening_utterance: 'I want a refund' };
  const answer = "I'm not able to refund to a different card, only the original one. Is that okay?";
  expect((await playUntil(answer, /$^/, brief)).result.verdict.passed).toBe(null);
});
