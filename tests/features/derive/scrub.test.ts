import { expect, test } from 'vitest';
import { FAKE_CONTACTS, scrubRecords } from '../../../src/features/derive/scrub.ts';
import { passesLuhn } from '../../../src/redact/numbers.ts';

const user = (text) => ({ type: 'user', turn: 1, text, source: 'logged' });
const agent = (text) => ({ type: 'agent', turn: 1, text });
const tool = (args) => ({ type: 'tool', turn: 1, name: 't', args, source: 'reported' });
const record = (events, scenario = 'c') => ({ scenario, replicate: 0, id: scenario, events, ending: 'user_left' });
const scrub = (...events) => scrubRecords([record(events)], 'salt')[0].events.map(({ text, args }) => text ?? args);
const marked = (text) =>
  Object.entries(FAKE_CONTACTS).reduce(
    (rest, [kind, found]) => rest.replace(new RegExp(found, 'g'), `<${kind}>`),
    text,
  );

test.each([
  ["mail o'neil.j+shop@mail.firm.co.uk.", 'mail <email>.'],
  ['<Zoë@Firm.DE>, a@b.io', '<<email>>, <email>'],
  ['jane at firm dot com or jane[at]firm.org', '<email> or <email>'],
  ['メールはtaro@firm.jpです', 'メールは<email>です'],
  ['?to=4158675309%40sms.net', '?to=<email>'],
  ['(415) 867-5309 or 415.867.5310 or 1-415-867-5311', '<phone> or <phone> or <phone>'],
  ['use this (415-867-5309) please', 'use this (<phone>) please'],
  ['+1 (415) 867-5309 3 times', '<phone> 3 times'],
  ['+44 (0)20 7946 0958, +33 6 12 34 56 78, +4917012345678', '<phone>, <phone>, <phone>'],
  ['020 7946 0958 24 hours, 06.12.34.56.78, 0171/5551234', '<phone> 24 hours, <phone>, <phone>'],
  ['4158675309,4158675310', '<phone>,<phone>'],
  ['on 2026-05-06 415-867-5309 12:30', 'on 2026-05-06 <phone> 12:30'],
  ['call me on 867 5309', 'call me on <phone>'],
  ['my phone is 91 234 56 78', 'my phone is <phone>'],
  ['tel:4158675309x12', 'tel:<phone>x12'],
  ['電話は０９０－１２３４－５６７８です', '電話は<phone>です'],
  ['4111 1111 1111 1111 12/27 123', '<card> 12/27 123'],
  ['5555-5555-5555-4444 and 3782 822463 10005 and 4242424242424242', '<card> and <card> and <card>'],
  ['my card is 1234 5678 9012 3456', 'my card is <card>'],
  ['the phone number on my account is 4158675309', 'the phone number on my account is <phone>'],
  ['the card for this order: 4242424242424242', 'the card for this order: <card>'],
  ['for my order, 4111 1111 1111 1111', 'for my order, <card>'],
])('%s', (text, expected) => {
  expect(marked(scrub(user(text))[0])).toBe(expected);
});

test.each([
  'on 2026-05-06, 06/05/2026 or 06.05.2026 10:30, 2026-05-06T09:00:00+01:00, 01-02-2026 03-04-2026',
  'call me on 2026-05-06 at 14:30 or phone on 06.05.2026',
  '$1,234,567.89 or 1.234.567,89 EUR or +1500000.00 or 1 299 000 or €2500000000',
  'order 4158675309, order number is 415-867-5310, #4158675311, ORD-4158675312, W4158675313',
  'order no. 0123456789 and 112-1234567-1234567 and 1234567890',
  'tracking 9400 1000 0000 0000 0000 00 or 1Z999AA10123456784',
  'invoice 4242424242424242',
  'my phone order 12345678 is late, and I called about 87654321',
  'ids 550e8400-e29b-41d4-a716-446655440000 at 192.168.100.200, ISBN 978-3-16-148410-0, zip 94107-1234',
  'meet at five @ the bar, 3@4.50 each, sizes 10 12 14 16 18',
])('leaves %s', (text) => {
  expect(scrub(user(text))).toEqual([text]);
});

test('one value has one stand-in, in every spelling, field and conversation', () => {
  const events = [
    user('I am Jane@Firm.com, on +44 20 7946 0958. Card 4111-1111-1111-1111. Also 8675309'),
    tool({ to: ['jane@firm.com', 'bob@firm.com'], tel: '02079460958', pay: 4111111111111111, homePhone: 8675309 }),
  ];
  const [first, second] = scrubRecords([record(events, 'wa_442079460958'), record([user('jane@firm.com')])], 'salt');
  const { to, tel, pay, homePhone } = first.events[1].args;
  expect(first.events[0].text).toBe(`I am ${to[0]}, on ${tel}. Card ${pay}. Also ${homePhone}`);
  expect(marked(first.events[0].text)).toBe('I am <email>, on <phone>. Card <card>. Also <phone>');
  expect([first.scenario, second.events[0].text]).toEqual([`wa_${tel}`, to[0]]);
  expect(new Set([...to, tel, homePhone]).size).toBe(4);
  expect(passesLuhn(pay)).toBe(true);
});

test("the agent's question or a tool's field says what a bare number is", () => {
  expect(marked(scrub(agent('What is your phone number?'), user('91234567'))[1])).toBe('<phone>');
  expect(marked(scrub(agent('Who do we tell about the order?'), user('4158675309'))[1])).toBe('<phone>');
  expect(scrub(agent('What is your order number?'), user('4158675309'))[1]).toBe('4158675309');
  expect(scrub(user('where is 4158675309'), tool({ order_id: 4158675309 }))).toEqual([
    'where is 4158675309',
    { order_id: 4158675309 },
  ]);
  expect(marked(scrub(agent('What is your order number?'), user('no idea, try 415-867-5309'))[1])).toContain('<phone>');
  expect(marked(scrub(tool({ account: { contact: '415-867-5309' } }))[0].account.contact)).toBe('<phone>');
  expect(scrub(tool({ phone: { imei: 'x', order_id: '12345678', price: 1299000 } }))[0].phone.price).toBe(1299000);
});

test('passwords and fields declared personal are masked too', () => {
  const events = [user('Ana Reis, hunter22'), tool({ name: 'Ana Reis', password: 'hunter22' })];
  expect(JSON.stringify(scrubRecords([record(events)], 'salt', new Set(['name'])))).not.toMatch(/Ana|hunter/);
});
