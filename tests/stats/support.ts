import { expect } from 'vitest';

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const repeat = (count, value) => Array(count).fill(value);

export function expectClose(actual, expected, tolerance = 1e-6) {
  const [got, wanted] = [[actual].flat(), [expected].flat()];
  expect(got).toHaveLength(wanted.length);
  for (const [index, value] of wanted.entries()) expect(Math.abs(got[index] - value)).toBeLessThan(tolerance);
}

/** Independent items with one verdict, of which some are labelled. */
export function stratum(passed, size, { accepted = 0, rejected = 0 } = {}) {
  return times(size, (index) => ({
    cluster: `${passed}-${index}`,
    passed,
    accepted: index < accepted + rejected ? index < accepted : undefined,
  }));
}
