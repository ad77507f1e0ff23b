import { expect, test } from 'vitest';
import { parseDuration } from '../../src/config/duration.ts';

test.each([
  ['10min', 600_000],
  ['2 seconds', 2000],
  ['1.1s', 1100],
  ['2h', 7_200_000],
  ['1 Day', 86_400_000],
  ['5', Number.NaN],
  ['5m', Number.NaN],
])('%s is %d ms', (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});
