import { expect, test, vi } from 'vitest';
import { runRegex } from '../../src/watchdog/regex.ts';
import { runWithin } from '../../src/watchdog/time-limit.ts';

vi.mock('../../src/watchdog/time-limit.ts', () => ({ runWithin: vi.fn(() => ({ value: false })) }));

test.each([
  [/\d{3}-\d{2}-\d{4}/, false],
  [/\b(?:\d{13,16}|\d{4} \d{4})\b/, false],
  [/\(\+\d{2}\) \*\*\*\*/, false],
  [/(\w+\s?)+$/, true],
  [/(?:a|aa){40}$/, true],
  [/a{1,}a{1,}a{1,}$/, true],
  [/a{1,900}a{1,900}a{1,900}$/, true],
  [/\\*\\*\\*$/, true],
])('whether %s needs a timer on a long answer: %s', (regex, isTimed) => {
  runWithin.mockClear();
  runRegex(regex, 'x'.repeat(2000), () => false);
  expect(runWithin).toHaveBeenCalledTimes(Number(isTimed));
});
