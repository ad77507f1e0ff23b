import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sum } from '../../src/stats/descriptive.ts';
import { fisherExact, mcnemar } from '../../src/stats/exact.ts';
import { compareDifferences, comparePairs } from '../../src/stats/paired.ts';
import { permuteTrials, signFlip } from '../../src/stats/permutation.ts';
import { pick } from '../../src/stats/random.ts';
import { tango } from '../../src/stats/tango.ts';
import { ALARM_LIMIT, covers, drawTally, expectClose, repeat, simulate, times } from './support.ts';

const pair = (base, candidate, of = 1) => ({ base: { passed: base, of }, candidate: { passed: candidate, of } });
const anyTally = fc.integer({ min: 1, max: 13 }).chain((of) => fc.record({ passed: fc.nat(of), of: fc.constant(of) }));

test('single trials get McNemar and Tango, without the pairs that have an empty side', () => {
  const result = comparePairs([
    ...repeat(24, pair(1, 1)),
    ...repeat(2, pair(1, 0)),
    ...repeat(4, pair(0, 0)),
    pair(0, 0, 0),
  ]);
  expect(result).toMatchObject({ method: 'mcnemar', pairs: 30, gained: 0, lost: 2, p: 0.5, interval: tango(0, 2, 30) });
});

test('no pairs are no evidence', () => {
  for (const result of [comparePairs([]), compareDifferences([])]) {
    expect(result).toMatchObject({ pairs: 0, difference: 0, p: 1, interval: [-1, 1] });
  }
});

test('identical results on 40 scenarios leave 8.8 points either way, however many replicates', () => {
  const { method, interval } = comparePairs(repeat(40, pair(4, 4, 4)));
  expect(method).toBe('sign_flip');
  expectClose(interval, tango(0, 0, 40));
});

test('fractions that cancel are no difference', () => {
  expect(compareDifferences([0.1, 0.2, -0.3])).toMatchObject({ difference: 0, p: 1 });
});

test.each([2, Number.NaN])('a difference of %d is refused', (difference) => {
  expect(() => compareDifferences([difference])).toThrow('between -1 and 1');
});

test('the sign-flip p equals a count of every assignment of signs', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: -12, max: 12 }), { maxLength: 9 }), (twelfths) => {
      const totals = twelfths.reduce((sums, value) => sums.flatMap((total) => [total + value, total - value]), [0]);
      const asExtreme = totals.filter((total) => Math.abs(total) >= Math.abs(sum(twelfths, Number)));
      expectClose(signFlip(twelfths.map((value) => value / 12)), asExtreme.length / totals.length);
    }),
    { seed: 1 },
  );
});

test('on large suites the sign-flip p stays close to the exact one', () => {
  expectClose(signFlip([...repeat(5100, 0.2), ...repeat(4900, -0.2)]), mcnemar(5100, 4900), 1e-5);
});

test("redealing one pair doubles Fisher's one-sided p", () => {
  const [base, candidate] = [
    { passed: 8, of: 10 },
    { passed: 1, of: 6 },
  ];
  expectClose(permuteTrials([{ base, candidate }]), 2 * fisherExact(base, candidate, 'lower'));
});

test('with replicates, the interval holds the difference and excludes zero exactly when p is below 0.05', () => {
  fc.assert(
    fc.property(fc.array(fc.record({ base: anyTally, candidate: anyTally })), fc.nat(8), (pairs, lost) => {
      const { interval, difference, p } = comparePairs([pair(1, 1, 2), ...pairs, ...repeat(lost, pair(3, 0, 3))]);
      expect(covers(interval, difference)).toBe(true);
      expect(covers(interval, 0)).toBe(p >= 0.05);
    }),
    { seed: 1, numRuns: 300 },
  );
});

const same = (...rates) => rates.map((rate) => [rate, rate]);

function simulateComparison({ scenarios, replicates: [inBase, inCandidate], rates }) {
  const truth = sum(rates, ([before, after]) => after - before) / rates.length;
  return simulate((random) => {
    const pairs = times(scenarios, () => {
      const [before, after] = pick(rates, random);
      return { base: drawTally(inBase, before, random), candidate: drawTally(inCandidate, after, random) };
    });
    const { p, interval } = comparePairs(pairs);
    const differences = pairs.map(({ base, candidate }) => candidate.passed / inCandidate - base.passed / inBase);
    return { covered: covers(interval, truth), significant: p < 0.05, bySignsAlone: signFlip(differences) < 0.05 };
  });
}

test.each([
  { scenarios: 40, replicates: [1, 1], rates: same(1, 1, 1, 0.5) },
  { scenarios: 40, replicates: [4, 4], rates: same(1, 1, 1, 0.5) },
  { scenarios: 100, replicates: [3, 3], rates: same(0.3, 0.6, 0.9) },
  { scenarios: 40, replicates: [10, 1], rates: same(0.95) },
])('an unchanged agent on $scenarios scenarios, replicates $replicates', (suite) => {
  const { covered, significant } = simulateComparison(suite);
  expect(significant).toBeLessThanOrEqual(ALARM_LIMIT);
  expect(covered).toBeGreaterThanOrEqual(0.93);
});

test.each([
  { name: 'single trials', scenarios: 40, replicates: [1, 1], rates: [[0.9, 0.6], ...same(0.5, 1)] },
  {
    name: 'a broad drop',
    scenarios: 40,
    replicates: [4, 4],
    rates: [
      [0.9, 0.6],
      [0.5, 0.4],
      [1, 0.95],
    ],
  },
  {
    name: 'rare outright breaks',
    scenarios: 40,
    replicates: [5, 5],
    rates: [[1, 0], ...same(...repeat(17, 1), 0.8, 0.8)],
  },
  { name: 'a small suite', scenarios: 10, replicates: [3, 3], rates: [[0.2, 0.9], ...same(0.5)] },
  { name: 'uneven replicates', scenarios: 40, replicates: [5, 2], rates: [[0.9, 0.6], ...same(0.5, 1)] },
])('covers a real change: $name', (suite) => {
  expect(simulateComparison(suite).covered).toBeGreaterThanOrEqual(0.93);
});
