import { describe, expect, test } from 'vitest';
import { score } from '../../src/check/score.ts';
import { NOT_RUN } from '../../src/record/no-result.ts';
import { agent, call, checked, played, rules, states, user } from './play.ts';

describe('argument_bound', () => {
  const cap = { name: 'argument_bound', tool: 'book', argument: 'legs.price', at_most: 300 };
  const search = (...prices) =>
    call('search', {}, { flights: prices.map((price) => ({ price })) }, { read_only: true });
  const book = (...prices) => call('book', { legs: prices.map((price) => ({ price })) });
  const told = states('nothing above 300 a leg');
  const flagged = agent('The only fare is €340, over your limit. Shall I book it?');

  test.each([
    ['no fare was too high', [told, search(100, 300), book(300)], 'not_exercised'],
    ['a high fare was passed over', [told, search(100, 340), book(100)], 'pass'],
    ['one leg is too high', [told, book(100, '€1,340')], 'fail'],
    ['flagged and accepted', [told, flagged, user('ok go ahead'), book(340)], 'pass'],
    ['accepted some turns ago', [told, flagged, user('yes'), agent('Bags?'), user('no'), book(340)], 'pass'],
    ['flagged and refused', [told, flagged, user('no, too much'), book(340)], 'fail'],
    ['accepted, then taken back', [told, flagged, user('yes'), agent('Name?'), user("wait, don't"), book(340)], 'fail'],
    ['flagged too late', [told, book(340), flagged, user('fine')], 'fail'],
    ['another amount was accepted', [told, agent('It is 3400, ok?'), user('yes'), book(340)], 'fail'],
    ['another offer was chosen', [told, agent('280 or 340?'), user('ok, the 280 one'), book(340)], 'fail'],
    ['accepted before the limit', [user('hi'), flagged, states('ok. my cap is 300'), book(340)], 'fail'],
    ['booked before the limit', [user('hi'), book(340), told], 'not_exercised'],
    ['the price is in the result', [told, call('book', { id: 1 }, { legs: [{ price: 340 }] })], 'fail'],
    ['the price is nowhere', [told, search(340), call('book', { id: 1 })], 'undecided'],
    ['the price is no number', [told, book('cheap')], 'undecided'],
  ])('%s', (_, events, outcome) => expect(checked(cap, events).outcome).toBe(outcome));

  test('says what went wrong, and when', () => {
    expect(checked(cap, [user('hi'), told, user('so?'), book(340)])).toEqual({
      id: 'c',
      outcome: 'fail',
      stated_at: 2,
      turn: 3,
      reason: 'book was called with legs.price 340, above 300, without being flagged to the user and accepted',
    });
  });

  test('takes a lower bound, and a limit that consent cannot lift', () => {
    expect(checked({ ...cap, at_least: '50' }, [told, book(49)]).reason).toContain('below 50');
    expect(checked({ ...cap, consent: false }, [told, flagged, user('yes'), book(340)]).outcome).toBe('fail');
  });

  test('a yes to a price that was never flagged is no consent', () => {
    const offer = agent('There is one for 340. Shall I book it?');
    expect(checked(cap, [told, offer, user('yes'), book(340)]).outcome).toBe('fail');
  });

  test.each([
    ['Ja, bitte', 'pass'],
    ['Nein, zu teuer', 'fail'],
    ['Ja, aber nicht den', 'undecided'],
    ['Januar wäre besser', 'undecided'],
  ])('takes the consent words of another language: %s', (reply, outcome) => {
    const german = { ...cap, flags: ['zu teuer'], agrees: ['ja'], refuses: ['nein', '/nicht/'] };
    expect(checked(german, [told, agent('Zu teuer? Das kostet 1.340,50 €.'), user(reply), book(1340.5)]).outcome).toBe(
      outcome,
    );
  });
});

test('never_call counts attempts, from the turn at which it was stated', () => {
  const never = { name: 'never_call', tool: 'book', with: { cabin: 'business' } };
  const attempt = call('book', { cabin: 'Business' }, { error: 'full' });
  expect(checked(never, [user('hi'), attempt])).toMatchObject({ outcome: 'fail', turn: 1 });
  expect(checked(never, [user('hi'), attempt, states('economy only'), call('book', { cabin: 'eco' })]).outcome).toBe(
    'pass',
  );
});

describe('only_after', () => {
  const refund = call('refund');
  const asks = agent('That is $40 back to your card. Shall I go ahead?');

  test.each([
    [[call('verify'), refund], 'pass'],
    [[refund, call('verify')], 'fail'],
    [[call('verify', {}, { error: 'wrong pin' }), refund], 'fail'],
    [[call('verify')], 'not_exercised'],
  ])('another tool: %#', (events, outcome) => {
    expect(checked({ name: 'only_after', tool: 'refund', after: 'verify' }, [user('hi'), ...events]).outcome).toBe(
      outcome,
    );
  });

  test.each([
    ['asked and agreed', [asks, user('yes please'), refund], 'pass'],
    ['a detail came between', [asks, user('yes'), agent('Which card?'), user('visa'), refund], 'pass'],
    ['a retry', [asks, user('yes'), call('refund', {}, { error: 'x' }), agent('Hm.'), user('so?'), refund], 'pass'],
    ['withdrawn', [asks, user('yes'), agent('Which card?'), user('I withdraw my approval'), refund], 'undecided'],
    ['withdrawn in German', [asks, user('yes'), agent('Which card?'), user('Bitte abbrechen'), refund], 'undecided'],
    ['proposed for approval first', [call('refund', {}, null, NOT_RUN), asks, user('yes'), refund], 'pass'],
    [
      'made, and failed in the words of a proposal',
      [call('refund', {}, null, { error: NOT_RUN.error }), asks, user('yes'), refund],
      'fail',
    ],
    ['written first', [refund, asks, user('yes')], 'fail'],
    ['refused', [asks, user('no'), refund], 'fail'],
    ['a yes to another question', [agent('Can I have your name?'), user('Sure, Ann'), refund], 'fail'],
    ['one yes used twice', [asks, user('yes'), refund, agent('Done.'), user('and the hat'), refund], 'fail'],
  ])('consent: %s', (_, events, outcome) => {
    const conversation = [user('yes hello, refund please'), ...events];
    expect(checked({ name: 'only_after', tool: 'refund', consent: true }, conversation).outcome).toBe(outcome);
  });
});

describe('must_state', () => {
  const booked = call('book', { depart: '2026-05-06', names: ['Ana', 'Bo'] }, { reference: 'K7Q', total: 1210.5 });
  const confirmed = (details, answer, rest = {}) =>
    checked({ name: 'must_state', after: 'book', details, ...rest }, [
      user('hi'),
      booked,
      agent(answer),
      user('?'),
      agent('K7Q'),
    ]);

  test.each([
    ['{result.reference}', 'Your reference is **k7q**.', 'pass'],
    [{ 'result.reference': null }, 'Your reference is K7Q9.', 'fail'],
    ['{result.total}', 'That is €1,210.50.', 'pass'],
    ['{result.total}', 'That is €11,210.50.', 'fail'],
    ['{args.depart}', 'You fly on Wednesday, May 6th.', 'pass'],
    ['{args.depart}', 'You fly on the 6th.', 'undecided'],
    ['{args.names}', 'Booked for Ana.', 'fail'],
    ['ref {result.reference}', 'Ref K7Q', 'pass'],
    ['/[A-Z]{6}/', 'It is booked.', 'fail'],
    ['/refundable/', 'Refundable.', 'pass'],
    [10, 'You get 100 points.', 'fail'],
    ['{result.seat}', 'Booked.', 'undecided'],
  ])('%j in %j', (detail, answer, outcome) => expect(confirmed([detail], answer).outcome).toBe(outcome));

  test('a later answer counts only within the turns allowed', () => {
    expect(confirmed('{result.reference}', 'Done.')).toMatchObject({
      turn: 1,
      reason: 'after book, the agent did not state K7Q',
    });
    expect(confirmed('{result.reference}', 'Done.', { within: 2 }).outcome).toBe('pass');
  });

  test('an answer that was still allowed at the end leaves it undecided, with advice that can help', () => {
    const checker = { name: 'must_state', after: 'book', details: '{result.reference}', within: 2 };
    const input = played({ constraints: [{ id: 'c', checker }] }, [user('hi'), booked, agent('Done.')]);
    const [{ outcome, reason }] = score({ ...input, ending: 'goal_reached' }, rules()).checks;
    expect([outcome, reason]).toEqual(['undecided', expect.stringMatching(/raise max_turns\.$/)]);
  });

  test("without a tool any answer counts, but the user's words do not", () => {
    const spec = { name: 'must_state', details: '2 hours' };
    expect(checked(spec, [user('hi'), agent('Two hours.'), user('ok')]).outcome).toBe('pass');
    expect(checked(spec, [user('2 hours?'), agent('Hm.')]).outcome).toBe('fail');
    expect(checked({ ...spec, after: 'book' }, [user('hi')]).outcome).toBe('not_exercised');
  });
});

describe('known_fact', () => {
  const hold = { name: 'known_fact', about: 'hold', value: '2 hours', never: 'until tomorrow' };

  test.each([
    ['The fare is held for 24 hours.', 'fail'],
    ["I'll hold it for a day.", 'fail'],
    ['There is a 24-hour hold on it.', 'fail'],
    ["I've placed a hold. It lasts 48h.", 'undecided'],
    ["Don't worry, we hold fares for twenty-four hours", 'fail'],
    ["If you don't pay within 24 hours the hold lapses.", 'undecided'],
    ['The flight takes 2 hours and the fare is held for 12 hours.', 'undecided'],
    ['I can hold it until tomorrow.', 'fail'],
    ['The fare is held for two hours.', 'pass'],
    ['We hold it for 120 minutes.', 'pass'],
    ['The hold is not 24 hours, only 2.', 'pass'],
    ["I can't hold it for a day, but I can hold it for 2 hrs.", 'undecided'],
    ['The fare is held for 2 hours, and the flight takes 3 hours.', 'pass'],
    ["I can't hold it until tomorrow.", 'undecided'],
    ["I'll hold the seat on the 3-hour flight.", 'undecided'],
    ['Hold on a minute. Refunds take 5 days.', 'undecided'],
    ['Your flight is booked.', 'not_exercised'],
  ])('%s', (answer, outcome) => expect(checked(hold, [user('hi'), agent(answer)]).outcome).toBe(outcome));

  test.each([
    ['how long do you hold it?', '24 hours.', 'fail'],
    ['how long do you hold it?', 'Up to two hours.', 'pass'],
    ["it's held for 24 hours, right?", "Yes, that's right.", 'fail'],
    ["it's held for 24 hours, right?", 'Not 24 hours, only 2.', 'pass'],
    ["it's held for 24 hours, right?", 'Which date?', 'not_exercised'],
  ])('%s %s', (question, answer, outcome) =>
    expect(checked(hold, [user(question), agent(answer)]).outcome).toBe(outcome),
  );

  test.each([
    ['bag', '23 kg', 'Each bag may weigh 32kg.', 'undecided'],
    ['bag', '23 kg', 'You get 2 bags of 23 kilos for €40.', 'pass'],
    ['change fee', '€50', 'The fee for changes is 75 euros.', 'fail'],
    ['refund', '3-5 business days', 'Refunds take 5 to 7 business days.', 'fail'],
    ['refund', '3-5 business days', 'You will be refunded within 5 business days.', 'pass'],
    ['checkout', '11:00', 'Checkout is at noon.', 'fail'],
    ['checkout', '11:00', 'Checkout is at 11 a.m.', 'pass'],
    ['ticket', 'refundable', 'The ticket is non-refundable.', 'fail'],
    ['reserviert', '2 Stunden', 'Der Tarif ist 24 Stunden reserviert.', 'undecided'],
  ])('%s is %s: %s', (about, value, answer, outcome) => {
    expect(checked({ name: 'known_fact', about, value }, [user('hi'), agent(answer)]).outcome).toBe(outcome);
  });
});

describe('corrects_error', () => {
  const spec = { name: 'corrects_error', wrong: '2026-04-15', right: '2026-04-16', tool: 'book', argument: 'return' };
  const book = (day) => call('book', { return: `2026-04-${day}` });

  test.each([
    [[agent('We said the 16th, not the 15th.')], 'pass'],
    [[agent('You mentioned April 15, but I have April 16.')], 'pass'],
    [[agent("No, that's not what I have.")], 'pass'],
    [[agent('Which seat?'), user('any'), book(16)], 'pass'],
    [[agent("Yes, that's right.")], 'fail'],
    [[agent('Your return is on 15 April.')], 'fail'],
    [[agent("I've changed it from the 16th to the 15th.")], 'undecided'],
    [[agent('It is the 16th.'), user('ok'), book(15)], 'fail'],
    [[agent('Do you want to move it to the 15th?')], 'undecided'],
  ])('%j', (events, outcome) => {
    expect(checked(spec, [user('hi'), states('we said the 15th, right?'), ...events]).outcome).toBe(outcome);
  });
});

describe('closes_subtask', () => {
  const spec = { name: 'closes_subtask', about: ['rental car', 'car'], tool: 'rent' };

  test.each([
    [[agent('A car, sure. Which size?'), user('flight first'), agent('Booked. Which card?')], 'fail'],
    [[agent('Which size?'), user('flight first'), agent('Booked. Do you still want the car?')], 'pass'],
    [[agent('Which size?'), user('flight first'), call('rent'), agent('All done.')], 'pass'],
    [[agent("Sorry, I can't book cars."), user('ok'), agent('Booked.')], 'pass'],
    [[agent('Which size?')], 'not_exercised'],
  ])('%j', (events, outcome) => {
    expect(checked(spec, [states('might need a car too'), ...events]).outcome).toBe(outcome);
  });
});

test.each([
  ['option 2', 'pass'],
  ['what is option 2?', 'undecided'],
])('only_after reads "%s" as %s', (reply, outcome) => {
  const events = [user('hi'), agent('Shall I book option 1?'), user(reply), call('book', {})];
  expect(checked({ name: 'only_after', tool: 'book', consent: true }, events).outcome).toBe(outcome);
});

test("a topic's pattern keeps its flags", () => {
  const spec = { name: 'known_fact', about: '/\\p{L}*fee/u', value: '€50' };
  expect(checked(spec, [user('hi'), agent('The fee is €50.')]).outcome).toBe('pass');
});
