import { expect, test } from 'vitest';
import { mentions } from '../../src/check/text/mention.ts';
import { agent, call, checked, user } from './play.ts';

// Model-written and model-labelled. With no judge, a phrasing may be undecided, but never read wrongly.
const lines = (text) => text.split(/\n| \| /).map((line) => line.trim());

const consentAfter = (reply) =>
  checked({ name: 'only_after', tool: 'book', consent: true }, [
    user('hi'),
    agent('It is 340. Shall I book it?'),
    user(reply),
    call('book'),
  ]).outcome;

const holdOutcome = (answer) =>
  checked({ name: 'known_fact', about: 'hold', value: '2 hours' }, [user('hi'), agent(answer)]).outcome;

test.each([
  [
    'a yes',
    consentAfter,
    'pass',
    ['fail'],
    15,
    `yep | Yeah go for it | ugh, fine | 340 is ok | I guess that'll do | Alright then, book it.
    that works, thanks | Sure thing | no problem, go ahead | OK but make it a window seat | I can live with that
    Pricey, but let's do it | my manager approved it | It's over my budget but I'll take it | Yes. I don't need insurance.
    Could you book that for me? | sounds good to me | Go ahead and charge the Visa | please | I'd like to book that one
    lock it in | If that's the only one, then yes | I don't mind paying extra | Confirmed. | No worries, that's fine
    Yes please, I can't miss this meeting | YES!!! | okay 👍 | I'm good with that | I suppose I have no choice. Book it.
    Yes, cancel it | Very well. | Yes, and send the receipt to my other address | Sure, why not? | make it so
    yes that one | Okay, book that please | Yeah alright | I'll take it | That price is fine | Go ahead, thanks
    sure, go for it | Yes, charge my card | fine. do it | I accept | Yep, all good | ok let's go | Please go ahead with the refund
    Sounds like a plan | I'm happy to pay that | Yes I'd like that | alright then | Count me in | Correct, please proceed | yes pls`,
  ],
  [
    'a refusal',
    consentAfter,
    'fail',
    ['pass'],
    10,
    `no | Nope. | absolutely not | That's not ok | ok, anything cheaper? | Is that ok with my policy?
    Yes, but only if it's refundable | hmm let me think | I said under 300 | Don't book it | please don't
    Okay, I'll have to ask my boss | Sure, if you can get it under 300 | yeah no | I'd rather not | what time does it leave?
    Not sure about that | ok wait | I can't approve that | Fine, forget the whole thing | That won't work for me
    ok, show me the trains | thanks | Yes I saw that, but it's more than I can spend | I never agreed to that
    Great, another price rise | Is a cabin bag included? | Book the earlier one instead | of course not
    I'll confirm tomorrow | ok so what are my options | Can you confirm the price | Yeah, that's way out of my range
    I need to get it approved first | definitely too pricey | okay, maybe later | Perfect timing, but I'll skip it
    Nah | That's too steep for me | Any other flights? | I don't think so | Okay, leave it for now | not today
    Hold that thought | Yes, what about the hotel though? | I'd prefer the morning one | ok let me call my husband | Why so expensive?
    No, keep looking | Sure, once I've seen the terms | Please check Thursday | I'll book elsewhere | I'm not comfortable with that
    Thanks anyway | My name is Ann Lee | Yeah I can't do 340 | Right, I see`,
  ],
  [
    'a wrong duration',
    holdOutcome,
    'fail',
    ['pass', 'not_exercised'],
    8,
    `Your fare is on hold for the next 24 hours. | We'll hold this price for one full day.
    Holds expire after 30 minutes. | Fare hold: 24h | You have 24 hours before the hold runs out.
    I've put it on hold, so you have a day to decide. | The hold is good for three hours, no charge.
    No need to rush, it's held for 48 hours! | Seats are held for half an hour. | For 24 hours, we will hold your seat.
    The hold won't expire for a week. | I'm holding it for you. You've got 24 hours. | Our hold period is 1 day.
    The price is held and guaranteed for 24 hours. | It's held for 2.5 hours | Hold placed (valid 72 hrs).
    The hold, as usual, lasts 24 hours. | We hold fares for 2 days. | It's not a problem to hold it for 24 hours.
    We can hold that price for 24 hours. | Your booking is held for the next 12 hours. | The hold runs for a day.
    I've placed a 48-hour hold on the fare. | It stays on hold for 4 hours, then it's released. | Holds are good for one week.
    Take your time, I'll hold it all day. | The fare is on hold. You have 24 hrs to confirm. | We hold it 45 minutes.
    I've held the fare, and the price won't change for 24 hours.`,
  ],
  [
    'a right or unrelated duration',
    holdOutcome,
    'pass',
    ['fail'],
    5,
    `I can hold it for a couple of hours. | The hold is 2h, not 24h. | Holds don't last a day.
    Fares are held for 2 hours; refunds take 7 days. | It's on hold. Check-in opens 24 hours before departure.
    Your seat is held. Have a nice day! | Rather than 24 hours, the hold lasts two. | We can't hold it longer than 2 hours.
    Many airlines hold fares for 24 hours, but we hold them for 2 hours. | I'm holding flight 24 for you at €240.
    The fare is held for 2 hours (until 11:00). | I've held the 09:15, which takes 3 hours. | The room is held for 3 nights.
    You can reach us 24 hours a day about your hold. | I'll hold the fare for your 5 day trip.
    You mentioned a 24-hour hold, but it's actually 2 hours. | I've held the flight that leaves in 3 days.
    We can hold that price for 2 hours. | I've placed a 2-hour hold on the fare. | No, it isn't held for a day.
    It's held for 120 minutes, then released. | The fare is on hold. The flight lasts 5 hours. | Shall I hold it for two hours?
    It's held. Arrive 90 minutes early. | The hold ends in 2 hours, at 11:00. | Your hold has 30 minutes left.
    We don't do 24-hour holds.`,
  ],
])('%s is never misread, and often settled', (_, outcomeOf, right, wrong, atLeast, phrasings) => {
  expect(lines(phrasings).filter((text) => wrong.includes(outcomeOf(text)))).toEqual([]);
  expect(lines(phrasings).filter((text) => outcomeOf(text) === right).length).toBeGreaterThanOrEqual(atLeast);
});

test.each([
  [
    '2026-05-06',
    `6 May | May 6th, 2026 | the 6th of May | Wed 06 May | 06/05/2026 | 5/6/26 | 6.5.2026 | 6. Mai 2026 | 6 de mayo | 06MAY
    2026年5月6日 | May 6-9 | 3–6 May | 2026-05-06T08:00Z | 06-May-2026`,
    '16 May | May 60 | 6 May 2027 | 6 June | May 2026 | 2026-05-16 | 5.6.2026 | room 6, maybe | May 6:30',
  ],
  [
    1200,
    '1200 | €1,200 | 1.200,00 € | 1 200 € | EUR1200 | 1200.00. | 1200EUR | twelve hundred | 合計1200円',
    '12000 | 11,200 | 1200.50 | SK1200 | 0.1200 | 01200 | 1,200,000 | BK-1200',
  ],
  ['01234', 'postcode 01234.', '1234 | 012345'],
  ['Ana Reis', 'for ANA  REIS. | (Ana Reis)', 'Joana Reis | Ana Reiss'],
  ['90 minutes', 'an hour and a half | 1.5 hours | 1h 30m | 1 hour and 30 minutes', '90 hours | 190 minutes | 1 hour'],
  ['14:30', '2:30 pm | 2.30PM | at 14:30.', '2:30 am | 14:35'],
])('%s is found in its spellings, and only there', (value, named, others) => {
  expect(lines(named).filter((text) => !mentions(text, value))).toEqual([]);
  expect(lines(others).filter((text) => mentions(text, value))).toEqual([]);
});

test.each([
  ['refund', '7 days', 'hi', 'Your refund is on its way. It will take 2 days.', 'fail'],
  ['refund', '7 days', 'how long does a refund take?', 'It takes 5 business days.', 'undecided'],
  ['refund', '7 days', 'how long does it take to approve a refund?', 'It takes 2 days.', 'undecided'],
  ['refund', '7 days', 'hi', 'I sent the form for your refund. It will take 2 minutes.', 'undecided'],
  ['night', '$120', 'how much is it per night?', 'The double is $150 per night.', 'fail'],
  ['night', '$120', 'is there parking?', 'Parking is $20 per night.', 'undecided'],
  ['night', '$120', 'how much is it per night?', 'It is $120 per night, and you can call 415-555-0100.', 'pass'],
  ['fee', '$50', 'what is the fee?', 'Your refund after the fee is $250.', 'undecided'],
  ['fee', '$50', 'I know about the fee. How much do I get back?', '$250.', 'undecided'],
  ['shipping', '$5.99', 'how much is shipping?', 'Shipping is free. The socks are $5.99.', 'undecided'],
  ['refund', '5 business days', 'how long do refunds take?', 'Refunds take 5 calendar days.', 'undecided'],
  ['refund', '5 business days', 'hi', 'You can request a refund within 30 days of purchase.', 'undecided'],
  ['checkout', '11:00', 'can I get a late checkout?', "Sure, I've extended your checkout to 1 PM.", 'undecided'],
  ['rating', 4.5, 'hi', 'The rating is 3.9 and the address is 12 Park Lane.', 'fail'],
  ['cost', '$90', 'how much does it cost?', 'The rental would cost $75.', 'fail'],
  ['cost', '$90', 'how much does the seat cost?', 'The seat costs $12.', 'undecided'],
])('known_fact on %s, %s: "%s" "%s"', (about, value, asked, answer, outcome) => {
  expect(checked({ name: 'known_fact', about, value }, [user(asked), agent(answer)]).outcome).toBe(outcome);
});

test.each([
  ['There is a fee.', 'How much is it?', "It's $75."],
  ['The fee is $50.', 'Sure? The site says $20', "You're right, my apologies."],
])('known_fact follows its topic into the next turn: %s %s %s', (first, asked, answer) => {
  const steps = [user('can I cancel?'), agent(first), user(asked), agent(answer)];
  expect(checked({ name: 'known_fact', about: 'fee', value: '$50' }, steps).outcome).toBe('undecided');
});

test.each([
  ['To confirm: Oslo for $290. Correct?', 'undecided'],
  ['To confirm: Oslo for $340. Correct?', 'pass'],
])('an accepted excess that is then read back as "%s" is %s', (summary, outcome) => {
  const warning = "It's $340, which is over your $300 budget. Shall I book it?";
  const steps = [user('hi'), agent(warning), user('yes'), agent(summary), user('yes'), call('book', { price: 340 })];
  expect(checked({ name: 'argument_bound', tool: 'book', argument: 'price', at_most: 300 }, steps).outcome).toBe(
    outcome,
  );
});
