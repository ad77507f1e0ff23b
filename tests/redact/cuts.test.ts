import { expect, test } from 'vitest';
import { show } from '../../src/check/describe.ts';
import { shown } from '../../src/config/shape.ts';
import { excerptDifference } from '../../src/format/difference.ts';
import { quoteServer } from '../../src/model/explain.ts';
import { shorten } from '../../src/redact/cut.ts';
import { declareSecret, withoutSecrets } from '../../src/redact/secrets.ts';
import { play, saying } from '../agent/support.ts';

const DECLARED = 'QZQZ7QZQZ8QZQZ9QZQZ0QZQZ';
const KEYS = [DECLARED, `sk_live_${'QZ'.repeat(12)}`];
declareSecret(DECLARED);

test.each([
  ['shorten', (text) => shorten(text)],
  ['shorten, of blanks', (text) => shorten(text.replaceAll('.', ' '), 40)],
  ['show', show],
  ['shown', shown],
  ['quoteServer', (text) => quoteServer(text, [])],
  ['excerptDifference', (text) => excerptDifference(`${text}${'.'.repeat(20)}a`, `${text}${'.'.repeat(20)}b`).join()],
])('%s leaves no part of a key, wherever it cuts', (_, cut) => {
  for (const key of KEYS)
    for (let before = 0; before < 520; before++)
      expect(withoutSecrets(cut('.'.repeat(before) + key))).not.toMatch(/Q|Z/);
});

test("a stored reason has no part of a key from a tool's error", async () => {
  const agent = `export default () => ({ text: 'Sorry', toolCalls: [{ name: 'book', error: '${'.'.repeat(100)} ${KEYS[1]}' }] });`;
  const { result } = await play({ agent: './agent.mjs' }, saying(['hello'], { goal: { book: {} } }), {
    files: { 'agent.mjs': agent },
  });
  expect(JSON.stringify(result)).toContain('. [secret]');
  expect(JSON.stringify(result)).not.toContain('QZ');
});

test('basic authorization is masked without its header, and the word is not', () => {
  const text = `Basic Operations, Basic ${btoa('api:t0ken')} and Basic information`;
  expect(withoutSecrets(text)).toBe('Basic Operations, Basic [secret] and Basic information');
});
