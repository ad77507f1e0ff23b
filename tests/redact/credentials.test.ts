import { expect, test } from 'vitest';
import { passwordsInAnswer, withoutCredentials } from '../../src/redact/credentials.ts';

test.for([
  ['my password is swordfish', 'my password is [secret]'],
  ['PIN 4821, thanks', 'PIN [secret], thanks'],
  ['set the password to "n3w-one" please', 'set the password to "[secret]" please'],
  ['pay with 5555-5555-5555-4444', 'pay with [secret]'],
])('%s is masked', ([text, masked]) => {
  expect(withoutCredentials(text)).toEqual({ value: masked, wasChanged: true });
});

test.for([
  'my password is not working',
  'my password is expired',
  'I need a password reset',
  'send the password to ida@fjell.no',
  'the card ending 4444',
  { order_id: '4111111111111111' },
])('%j stays', (value) => {
  expect(withoutCredentials(value)).toEqual({ value, wasChanged: false });
});

test('a bare answer to a request for a password is one', () => {
  const known = ['swordfish', 'I forgot it'].flatMap((answer) => passwordsInAnswer('What is your password?', answer));
  expect(withoutCredentials(['swordfish', 'I forgot it'], { known }).value).toEqual(['[secret]', 'I forgot it']);
});

test("a scenario's own test values stay", () => {
  const except = { facts: { pin: 4821 } };
  const { value } = withoutCredentials({ ...except, say: 'PIN 4821 or PIN 9977' }, { except });
  expect(value).toEqual({ ...except, say: 'PIN 4821 or PIN [secret]' });
});
