import { expect, test } from 'vitest';
import { median, quantiles } from '../../src/stats/descriptive.ts';
import { fisherExact } from '../../src/stats/exact.ts';
import { pick, seededRandom, shuffled } from '../../src/stats/random.ts';
import { expectClose, times } from './support.ts';

test('a seed always gives the same draws, since stored samples rest on them', () => {
  expect(times(3, seededRandom(0))).toEqual([0.21521648857742548, 0.5630041379481554, 0.8417227126192302]);
});

test('neighbouring seeds shuffle into every order equally often', () => {
  const counts = new Map();
  for (let seed = 0; seed < 12_000; seed++) {
    const order = shuffled(Object.freeze([1, 2, 3, 4]), seededRandom(`scenario:${seed}`)).join('');
    counts.set(order, (counts.get(order) ?? 0) + 1);
  }
  expect(counts.size).toBe(24);
  const chiSquared = [...counts.values()].reduce((total, count) => total + (count - 500) ** 2 / 500, 0);
  expect(chiSquared).toBeLessThan(49.7); // The 99.9th percentile on 23 degrees of freedom.
});

test('pick reaches every item, and refuses an empty list', () => {
  const random = seededRandom('pick');
  expect(new Set(times(50, () => pick(['a', 'b', 'c'], random)))).toEqual(new Set('abc'));
  expect(() => pick([], random)).toThrow('empty list');
});

test('quantiles sort by number and interpolate', () => {
  expect(quantiles([100, 9, 20, 1, 3], [0, 0.5, 1])).toEqual([1, 9, 100]);
  expect(quantiles([10, 20], [0.25])).toEqual([12.5]);
  expect(median([4, 1, 3, 2])).toBe(2.5);
  expect(median([])).toBeUndefined();
});

test("Fisher's test counts the deals that are as extreme", () => {
  expect(fisherExact({ passed: 3, of: 3 }, { passed: 0, of: 3 }, 'lower')).toBe(1 / 20);
  expect(fisherExact({ passed: 0, of: 3 }, { passed: 3, of: 3 }, 'lower')).toBe(1);
  expectClose(fisherExact({ passed: 3, of: 4 }, { passed: 1, of: 4 }, 'lower'), 17 / 70);
  expectClose(fisherExact({ passed: 3, of: 4 }, { passed: 1, of: 4 }, 'different'), 34 / 70);
  expectClose(fisherExact({ passed: 8, of: 10 }, { passed: 1, of: 6 }, 'different'), 400 / 11440);
  expect(fisherExact({ passed: 0, of: 0 }, { passed: 0, of: 5 }, 'lower')).toBe(1);
});
