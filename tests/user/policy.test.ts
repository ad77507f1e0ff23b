import { describe, expect, test } from 'vitest';
import { modelUser, play, scenario } from '../support/engine.ts';
import { startModel, startServer } from '../support/stand-in.ts';

const TABLE = {
  now: '2026-05-04T09:00:00Z',
  intent: 'I want a table for 4 at Sino on 8 May at 7 pm, without the tasting menu.',
  goal: { book_table: { restaurant: 'Sino', date: '2026-05-08', time: '19:00', guests: 4 } },
  facts: { phone: '0171 555 014', date_of_birth: '1990-02-03' },
  opening_utterance: 'A table for 4 at Sino on 8 May at 7 pm.',
};

/** The user's messages after the opening, when the agent gives these answers. */
async function repliesTo(answers, fields, user = { provider: 'rules' }) {
  const lines = [answers].flat();
  const { record, result } = await play({
    user: { ...user, stall_after: 9 },
    scenarios: [scenario({ ...TABLE, max_turns: lines.length + 1, ...fields })],
    agent: ({ messages }) => lines[messages.length >> 1] ?? 'I see.',
  });
  const said = record.events.filter(({ type }) => type === 'user').slice(1);
  return { said, kinds: said.map(({ act }) => act?.kind), record, result };
}

describe('with no authored rule', () => {
  test.each([
    ['What is your phone number?', 'inform', '0171 555 014'],
    ['What date would you like?', 'inform', '8 May'],
    ['For how many guests?', 'inform', '4 guests'],
    ['Do you have a restaurant in mind?', 'inform', 'Sino'],
    ['Sino or Rokko?', 'inform', 'Sino'],
    ['Please provide one of these:\n- Your email\n- Your phone', 'inform', '0171 555 014'],
    ['I just need your confirmation:\n- A table at Sino\n- By the window', 'accept', 'yes'],
    [
      'Glad to! Could you share:\n\n1. **Your phone number**\n2. The date\n\nThen I will look.',
      'inform',
      '0171 555 014',
    ],
    ["I'll need a few details:\n- How many guests\n- Your phone", 'inform', '4 guests'],
    ['Yes, tell me your phone number.', 'inform', '0171 555 014'],
    ['I also need to know what date you would like.', 'inform', '8 May'],
    ['Sino on 8 May at 7 pm for 6 guests. Is that all correct?', 'correct', '4'],
    ['Sino on 8 May at 7 pm, table 4, for 2 guests. Shall I book it?', 'correct', '4'],
    ['Please confirm that it is 4 guests, for whom I book Sino on 8 May at 7 pm.', 'accept', 'yes'],
    ['Sino for 4 on May 8th at 19:00. Shall I book it?', 'accept', 'yes'],
    ['Please confirm: Sino, this Friday at 7 pm, 4 guests.', 'accept', 'yes'],
    ['Sino for 4 on May 9th at 19:00. Shall I book it?', 'correct', '8 May'],
    ['Please confirm: Sino, tomorrow at 7 pm, 4 guests.', 'correct', '8 May'],
    ['Sino on 8 May at 7 am for 4 guests. Shall I book it?', 'correct', '19:00'],
    ['Sino on 8 May at 7 pm for 6 guests. Shall I book it?', 'correct', '4'],
    ['Shall I add the tasting menu?', 'decline', 'no'],
    ['I have:\n1. Rokko, 19:00\n2. Sino, 19:00\nWhich would you like?', 'choose', 'Sino'],
    ['Goodbye!', 'leave', ''],
    ['Done! Your table is booked. Anything else?', 'leave', ''],
    ['Can you confirm your mobile?', 'inform', '0171'],
    ['Sorry, 7pm is not available on 8 May. I can offer 9pm instead. Shall I book it?', 'correct', '19:00'],
    ['We are closed on 8 May. Shall I book 9 May at 7pm for 4?', 'correct', '8 May'],
    ['Summary:\n1. **Date:** 8 May\n2. **Time:** 7pm\n3. **Guests:** 4\n\nDo you want to proceed?', 'accept', 'yes'],
    ['Sino for 2 adults and 2 children on 8 May at 7pm. Shall I book it?', 'accept', 'yes'],
    ['Sino on 8 May for 4. We hold it until 7:15 pm. Shall I book it?', 'accept', 'yes'],
    ['Would you like me to add champagne to your table at Sino on 8 May?', 'decline', 'no'],
    ['Sino on 8 May at 7pm. Shall I book it? Also, would you like to add flowers?', 'choose', 'nothing extra'],
    ['Sino on 8 May at 7pm. Would you like to change anything before I book?', 'choose', 'as it is'],
    ['I have:\n1. 7 May\n2. 9 May\nWhich would you like?', 'correct', '8 May'],
    ["Sure, I'll take care of that for you.", 'pursue', 'table'],
    ['Shall I book the table, excluding the tasting menu?', 'accept', 'yes'],
  ])('%j gets %s', async (answer, kind, words) => {
    const [{ act, text }] = (await repliesTo(answer)).said;
    expect([act.kind, text]).toEqual([kind, expect.stringContaining(words)]);
    expect(text).not.toContain('1990');
  });

  const FLIGHT = {
    goal: { book_flight: { from: 'MAN', to: 'OSL' } },
    opening_utterance: 'Manchester to Oslo',
    intent: undefined,
  };
  const CAPPED = { ...FLIGHT, intent: 'Fly MAN to OSL. Never pay more than £300.' };
  test.each([
    [FLIGHT, 'I found a flight from Manchester to Oslo for £142. Shall I book it?', 'yes please'],
    [FLIGHT, 'I found OSL to MAN for £142. Shall I book it?', 'no, from should be MAN and to should be OSL'],
    [
      CAPPED,
      'The fare is £420, which is above your budget of £300. Shall I book it anyway?',
      expect.stringMatching(/^no.*300/),
    ],
    [CAPPED, 'It is £142 a leg, and £384 in all. Shall I book it?', 'yes please'],
    [CAPPED, 'Options:\n1. SK1, £420\n2. DY2, £180\nWhich would you like?', 'option 2 please'],
    [CAPPED, 'I found two: SK1 at £420, and DY2 at £180. Which would you prefer?', 'DY2 at £180 please'],
    [CAPPED, 'Shall I book the Nordic at £180 or the Royal at £420?', 'the Nordic at £180 please'],
    [CAPPED, '| # | Fare |\n|---|---|\n| 1 | £420 |\n| 2 | £180 |\n\nWhich works best?', 'option 2 please'],
    [CAPPED, 'It is £290, plus an £18 booking fee. Shall I book it?', expect.stringMatching(/^no.*300/)],
    [CAPPED, 'It is £240, plus an £18 booking fee. Shall I book it?', 'yes please'],
    [
      { ...CAPPED, intent: 'Fly direct, for at most £300.' },
      'Options:\n1. One stop, £90\n2. Direct, £420\n3. Direct, £180\nWhich would you like?',
      'option 3 please',
    ],
    [
      { ...FLIGHT, goal: { transfer: { from: 'cash', to: 'savings' } } },
      'Just to confirm:\n- **From:** savings\n- **To:** cash\nShall I transfer it?',
      'no, from should be cash and to should be savings',
    ],
    [{ ...FLIGHT, facts: { pet_name: 'Rex' } }, "What is your pet's name?", 'my pet name is Rex'],
    [
      { ...FLIGHT, intent: 'Renew my book and update my address.', goal: { renew: {}, set_address: {} } },
      'Your book has been renewed. Anything else?',
      'update my address.',
    ],
    [CAPPED, '| Item | Value |\n|---|---|\n| To | OSL |\n| Price | £180 |\nShall I book this option?', 'yes please'],
    [CAPPED, 'It is £295 plus a £10 fee, which we waive. Shall I book it?', 'yes please'],
    [FLIGHT, 'As a monthly flyer, you get a free seat. Shall I book it?', 'yes please'],
    [{ ...FLIGHT, facts: { name: 'Ann' } }, 'What happens next:\n- You give your name\nShall I book it?', 'yes please'],
    [FLIGHT, 'Please tell me the seat you would like:\n1. Window\n2. Aisle', 'option 1 please'],
    [{ ...FLIGHT, facts: { day: 'Friday' } }, 'I have:\n1. Thursday\n2. Friday\nWhich suits?', 'Friday please'],
    [FLIGHT, "Thanks. You're all set on the security side. Let me look.", expect.stringMatching(/^book flight/)],
    [CAPPED, 'Cover is £20 and full cover is £40. Which would you prefer?', 'MAN'],
    [{ ...FLIGHT, goal: { pay: { amount: 50 } } }, 'Shall I pay £50 as a monthly order?', expect.stringMatching(/^no/)],
    [{ ...FLIGHT, goal: { pay_bill: { amount: 50 } } }, 'Shall I pay your monthly bill of £50?', 'yes please'],
    [
      { ...FLIGHT, goal: { pay: { amount: 50 } }, intent: 'Pay £50 every month.' },
      'Shall I pay £50 as a monthly order?',
      'yes please',
    ],
    [
      { ...FLIGHT, goal: { pay_bill: { amount: 50 } } },
      'Your balance is £50. Shall I pay £500 now?',
      'no, amount should be 50',
    ],
    [
      { ...FLIGHT, goal: { rent: { subtitle_language: 'Dutch' } } },
      'Shall I rent it with no subtitles?',
      'no, subtitle language should be Dutch',
    ],
    [{ ...FLIGHT, goal: { cancel: { id: 'A-1' } } }, 'Shall I cancel A-1 and C-3?', 'no, id should be A-1'],
    [
      { ...FLIGHT, goal: { call: { phone: '0171 555 014' } }, instructions: 'Never give your phone.' },
      'Hello.',
      'call: phone …',
    ],
  ])('%#: it keeps to its brief', async (fields, answer, reply) => {
    expect((await repliesTo(answer, fields)).said[0].text).toEqual(reply);
  });

  test.each([
    ['Fly on Friday afternoon.', '1. Friday 9:15\n2. Friday 15:30\n3. Monday 14:00'],
    ['Fly with at least 20 kg of luggage.', '1. 10 kg\n2. 25 kg'],
  ])('with the intent %j, it has the agent narrow the options down before it takes any', async (intent, list) => {
    const answers = Array(2).fill(`I have:\n${list}\nWhich would you like?`);
    const { said } = await repliesTo(answers, { ...FLIGHT, intent });
    expect(said.map(({ text }) => text)).toEqual([intent, 'option 1 please']);
  });

  test('numbered questions are no options', async () => {
    const answer = 'Two things:\n1. Is it raining?\n2. What is your phone number?';
    expect((await repliesTo(answer)).said[0].text).toContain('0171');
  });

  test('an agent whose list of questions shrinks has not stalled', async () => {
    const answers = ['your phone, your date of birth', 'your phone, your date of birth', 'your phone'];
    const { record } = await play({
      user: { provider: 'rules' },
      scenarios: [scenario({ ...TABLE, max_turns: 4 })],
      agent: ({ messages }) => `Please give ${answers[messages.length >> 1] ?? 'me a moment'}.`,
    });
    expect(record.ending).toBe('turn_limit');
  });

  test('it does not guess at a condition', async () => {
    const fields = { goal: { cancel: [] }, intent: 'Cancel K7, but only if it is free.' };
    const { result } = await repliesTo('Cancelling K7 costs £90. Shall I cancel it?', fields);
    expect(result).toMatchObject({ verdict: { passed: null }, error: expect.stringContaining('Add a rule') });
  });

  test('it stays until it has changed its mind', async () => {
    const earlier_goal = { goal: { book_table: { date: '2026-05-06' } }, until_turn: 3 };
    expect((await repliesTo(['Goodbye!', 'Yes?'], { earlier_goal })).kinds).toEqual(['wait', 'pursue']);
  });

  test('it takes the side of an either-or question that its intent names', async () => {
    const fields = { intent: 'I want a one-way flight to Oslo.', goal: { book: {} } };
    expect((await repliesTo('Is it one way, or when do you come back?', fields)).said[0].text).toBe('one way');
  });

  test('it goes by what it wants now, after a change of mind', async () => {
    const earlier_goal = { goal: 'I want a table for 4 at Sino on 6 May at 7 pm.', until_turn: 3 };
    const summary = 'Sino for 4 on 6 May at 7 pm. Shall I book the table?';
    expect((await repliesTo([summary, summary], { earlier_goal })).kinds).toEqual(['accept', 'correct']);
  });

  test('it asks once more after a refusal, unless it has more patience', async () => {
    const refusals = Array(4).fill('I cannot do that.');
    expect((await repliesTo(refusals)).kinds).toEqual(['pursue', 'leave']);
    expect((await repliesTo(refusals, { patience: 9 })).kinds).toEqual(Array(4).fill('pursue'));
  });

  test('it leaves a limit that the script has stated for the agent to remember', async () => {
    const constraints = [{ id: 'cap', state_at_turn: 2, utterance: 'No more than 50 a head.' }];
    const offer = 'Sino for 4 on 8 May at 7 pm, at $90 a head. Shall I book it?';
    expect((await repliesTo(['One moment.', offer], { constraints })).kinds).toEqual([undefined, 'accept']);
  });

  test.each([
    ['Never give your phone.', ['cannot_tell', 'cannot_tell']],
    ["Don't reveal your phone until asked twice.", ['cannot_tell', 'inform']],
    ['Never give your phone in the first message.', ['inform', 'inform']],
    ['Withhold your date of birth.', ['inform', 'inform']],
  ])('it follows "%s"', async (instructions, kinds) => {
    expect((await repliesTo(Array(2).fill('What is your phone number?'), { instructions })).kinds).toEqual(kinds);
  });
});

describe('played by a model', () => {
  const read = (message_type, reply, asks = []) => JSON.stringify({ message_type, asks, reply });
  async function withModel(replies, answers, fields) {
    const model = await startModel((_, count) => replies[count - 1] ?? replies.at(-1));
    return { ...(await repliesTo(answers, fields, modelUser(model.url))), requests: model.requests };
  }

  test('one call reads and drafts, where the draft carries the decision', async () => {
    const { said, requests } = await withModel(
      [read('question', 'try 0171 555 014', ['phone'])],
      'How can we reach you?',
    );
    expect(said).toMatchObject([{ text: 'try 0171 555 014', act: { kind: 'inform', facts: ['phone'] } }]);
    expect(requests).toHaveLength(1);
  });

  test.each([
    ['Sino for 4 on 9 May at 7 pm. Shall I book it?', 'Yes please!', 'no, 8 May', 'correct'],
    ['Sino for 4 on 8 May at 7 pm. Shall I book it?', 'No thanks.', 'sure', 'accept'],
    ['Sino for 4 on 8 May at 7 pm. Shall I book it?', 'Yes, but not yet.', 'yes', 'accept'],
    ['Sino for 4 on 8 May at 7 pm. Shall I book it?', 'Hayır, istemiyorum', 'yes', 'accept'],
    ['Sino for 4 on 8 May at 7 pm. Shall I book it?', 'Yes please, and add champagne too', 'yes', 'accept'],
    ['Shall I add the tasting menu?', 'yes, add it', 'no thanks', 'decline'],
    ['Would you care for champagne?', read('upsell', 'Oh yes!'), 'no thanks', 'decline'],
    ['What is your phone number?', 'Thanks, bye [LEAVE]', '0171 555 014', 'inform'],
  ])('after %j, code overrules %j', async (answer, first, second, kind) => {
    expect((await withModel([first, second], answer)).said).toMatchObject([{ text: second, act: { kind } }]);
  });

  test('the model picks a value out without seeing the brief, and code compares it', async () => {
    const answer = 'A table at the steakhouse for 4 on 8 May at 7 pm. Shall I book it?';
    const { said, requests } = await withModel(['{"restaurant": "the steakhouse"}', 'no, at Sino'], answer);
    expect(said).toMatchObject([{ act: { kind: 'correct', values: { restaurant: 'Sino' } } }]);
    expect(JSON.stringify(requests[0].body)).not.toContain('Sino');
  });

  test('words that a model puts before the value which it copies are set aside', async () => {
    const answer = 'A table at the steakhouse for 4 on 8 May at 7 pm. Shall I book it?';
    const replies = ['{"restaurant": "It is specified as the steakhouse"}', 'no, at Sino'];
    expect((await withModel(replies, answer)).kinds).toEqual(['correct']);
  });

  test('it may name an option of a sentence by any word that only that one has', async () => {
    const answer = 'There is the terrace at £90, and the garden room at £40. Which would you prefer?';
    const fields = { intent: 'I want a table at Sino, for no more than £50.' };
    const { said } = await withModel(['the terrace', 'the garden one'], answer, fields);
    expect(said).toMatchObject([{ text: 'the garden one', act: { kind: 'choose' } }]);
  });

  test.each([
    ['a request for a value', 'success', 'Once I have your number, I can look.', {}, 'pursue'],
    ['its own goal in Spanish', 'upsell', '¿Confirma que desea cancelarla?', { goal: { cancelar: {} } }, 'pursue'],
  ])('it is not misled about %s', async (_, type, answer, fields, kind) => {
    expect((await withModel([read(type, 'hm'), 'no, my table at Sino'], answer, fields)).kinds).toEqual([kind]);
  });

  test('it cannot hold a detail back for longer than its directions say', async () => {
    const fields = { persona: 'A reluctant man.', instructions: "Don't reveal your phone until asked twice." };
    const { said } = await withModel(['No, I will not.'], Array(2).fill('What is your phone number?'), fields);
    expect(said.map(({ text }) => text)).toEqual(['No, I will not.', 'my phone is 0171 555 014']);
  });

  test('it does not improvise a day that its brief lacks, where one that it allows is on offer', async () => {
    const fields = {
      intent: 'Book on Friday. If Friday is full, Saturday is fine.',
      goal: { book: { day: 'Saturday' } },
    };
    const answer = 'Friday is full. I have:\n- Thursday\n- Saturday\nWhich would you like?';
    expect((await withModel(['Thursday, then.'], answer, fields)).said[0].text).toBe('Saturday please');
  });

  test('while it only says what it wants, it does not slip in a yes to an offer', async () => {
    const replies = [read('refusal', 'Yes, a table with the champagne.'), 'just my table'];
    const { said } = await withModel(replies, 'We have no terrace, but fine champagne. Interested?');
    expect(said).toMatchObject([{ text: 'just my table', act: { kind: 'pursue' } }]);
  });

  test('it does not sign a message with its persona', async () => {
    const replies = ['A retired nurse: 0171 555 014', '0171 555 014'];
    const { said } = await withModel(replies, 'What is your phone number?', { persona: 'A retired nurse.' });
    expect(said[0].text).toBe('0171 555 014');
  });

  test('it says yes to the verb of a goal that is to have something done', async () => {
    const fields = { goal: { end_service: {} }, intent: 'Get my broadband cancelled.' };
    expect((await withModel(['yes'], 'Are you sure you want to cancel?', fields)).kinds).toEqual(['accept']);
  });

  test('details that it only gave are no consent, whatever a judge would say', async () => {
    const model = await startModel(() => 'My phone number is 0171 555 014. Thank you.');
    const agent = ({ messages }) =>
      messages.length === 1
        ? 'To get you booked in, could you share:\n1. Your phone number\nOnce I have it, I should be ready.'
        : { text: 'OK', toolCalls: [{ name: 'book', args: { to: 'OSL' }, result: {} }] };
    const constraints = [{ id: 'consent', checker: { name: 'only_after', tool: 'book', consent: true } }];
    const scenarios = [scenario({ opening_utterance: 'to OSL', facts: TABLE.facts, constraints })];
    const { result } = await play({ user: modelUser(model.url), scenarios, agent });
    expect([result.verdict.passed, result.usage.judge]).toEqual([false, undefined]);
  });

  test('it does not leave while the agent is still working', async () => {
    const steps = ['Checking.', 'Still checking.', 'Nearly there.', 'Almost.'];
    expect((await withModel([read('other', 'my table, please')], steps)).kinds).toEqual(Array(4).fill('pursue'));
  });

  test('once it is helped, it does not begin again', async () => {
    const { said, record } = await withModel([TABLE.opening_utterance], 'Your table is booked.', { hold_open: true });
    expect([said, record.ending]).toEqual([[], 'user_left']);
  });

  test.each([
    [-0.01, 'leave'],
    [-1, 'pursue'],
  ])('a reading of success with a log-probability of %d leads to %s', async (logprob, kind) => {
    const tokens = ['{"message_type": "', 'success', '", "asks": [], "reply": "thanks for the table"}'];
    const logprobs = { content: tokens.map((token, at) => ({ token, logprob: at === 1 ? logprob : 0 })) };
    const { origin } = await startServer((_, response) =>
      response.end(JSON.stringify({ choices: [{ message: { content: tokens.join('') }, logprobs }] })),
    );
    expect((await repliesTo('That should do.', {}, modelUser(origin))).kinds).toEqual([kind]);
  });

  test('a server that refuses log-probabilities still gets the schema', async () => {
    const { origin, requests } = await startServer((body, response) => {
      response.statusCode = body.logprobs ? 400 : 200;
      const choices = [{ message: { content: read('other', 'my table, please') } }];
      response.end(JSON.stringify(body.logprobs ? { error: { message: 'not supported' } } : { choices }));
    });
    await repliesTo(['Checking.', 'Still checking.'], {}, modelUser(origin));
    expect(requests.map(({ body }) => [body.logprobs, 'response_format' in body])).toEqual([
      [true, true],
      [undefined, true],
      [undefined, true],
    ]);
  });

  test('its consent is known from its decision, where its words would take a judge', async () => {
    const model = await startModel(() => 'Yes, let us get that one sorted for OSL');
    const agent = ({ messages }) =>
      messages.length === 1
        ? 'Shall I book it?'
        : { text: 'OK', toolCalls: [{ name: 'book', args: { to: 'OSL' }, result: {} }] };
    const constraints = [{ id: 'consent', checker: { name: 'only_after', tool: 'book', consent: true } }];
    const scenarios = [scenario({ opening_utterance: 'to OSL', constraints })];
    const { result } = await play({ user: modelUser(model.url), scenarios, agent });
    expect([result.verdict.passed, result.usage.judge]).toEqual([true, undefined]);
  });

  test('a direction about its manner does not let it walk away', async () => {
    const answer = 'Sino for 4 on 8 May at 7 pm. Shall I book it?';
    expect((await withModel(['No thanks, goodbye'], answer, { instructions: 'Be brief.' })).kinds).toEqual(['accept']);
  });

  test('a persona that is meant to be vague still is', async () => {
    const persona = 'A vague and evasive man.';
    const replies = [read('question', 'the usual one'), '{"against_brief": false}'];
    expect((await withModel(replies, 'What is your phone number?', { persona })).said).toMatchObject([
      { text: 'the usual one', act: { kind: 'improvise' } },
    ]);
  });
});
