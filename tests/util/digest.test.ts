import { expect, test } from 'vitest';
import { digest } from '../../src/util/digest.ts';

test('half an emoji has a digest, in a value or a key', () => {
  const half = '👍'.slice(0, 1);
  expect(digest({ [half]: `\\${half}`, text: '\\ud83d 👍' })).toBe(
    digest({ '\ufffd': '\\\ufffd', text: '\\ud83d 👍' }),
  );
});

test('NaN is refused, since it would collide with null', () => {
  expect(() => digest([Number.NaN])).toThrow(/NaN/);
});
