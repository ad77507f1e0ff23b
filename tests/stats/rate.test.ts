import { expect, test } from 'vitest';
import { sum } from '../../src/stats/descriptive.ts';
import { wilson } from '../../src/stats/interval.ts';
import { pick } from '../../src/stats/random.ts';
import { clusteredInterval, passK } from '../../src/stats/rate.ts';
import { covers, drawTally, expectClose, repeat, simulate, times } from './support.ts';

const tallies = (countsByPasses) =>
  countsByPasses.flatMap((count, passed) => repeat(count, { passed, of: countsByPasses.length - 1 }));

test("pass^k gives tau-bench's published airline figures", () => {
  expectClose(passK(tallies([14, 12, 10, 4, 10])), [0.42, 0.273, 0.22, 0.2], 0.0005);
});

test('pass^k stops at the smallest tally that has trials', () => {
  expectClose(passK([2, 3, 0].map((of) => ({ passed: Math.min(2, of), of }))), [5 / 6, 2 / 3]);
  expect(passK([])).toEqual([]);
});

test('replicates are worth between one trial per scenario and one each', () => {
  expect(clusteredInterval(tallies([6, 24]))).toEqual(wilson(24, 30));
  expectClose(clusteredInterval(tallies([6, 0, 0, 0, 24])), wilson(24, 30));
  expectClose(clusteredInterval(tallies([0, 0, 30, 0, 0])), wilson(60, 120));
  expect(clusteredInterval(tallies([0, 0, 0, 0, 30]))).toEqual(wilson(30, 30));
  expect(clusteredInterval([{ passed: 0, of: 0 }])).toEqual([0, 1]);
});

test.each([
  { scenarios: 40, replicates: [4], rates: [0, 0.5, 1, 1] },
  { scenarios: 20, replicates: [8], rates: [0.1, 0.4, 0.7, 0.9] },
  { scenarios: 40, replicates: [5], rates: [0.2, 0.9, 1, 1, 1, 1, 1, 1] },
  { scenarios: 40, replicates: [1, 3, 8], rates: [0, 0.5, 1, 1] },
])(
  'covers the rate of $scenarios scenarios, $replicates replicates, rates $rates',
  ({ scenarios, replicates, rates }) => {
    const truth = sum(rates, Number) / rates.length;
    const { covered, ifIndependent } = simulate((random) => {
      const drawn = times(scenarios, () => drawTally(pick(replicates, random), pick(rates, random), random));
      const pooled = wilson(
        sum(drawn, ({ passed }) => passed),
        sum(drawn, ({ of }) => of),
      );
      return { covered: covers(clusteredInterval(drawn), truth), ifIndependent: covers(pooled, truth) };
    });
    expect(covered).toBeGreaterThanOrEqual(0.93);
    expect(ifIndependent).toBeLessThan(0.9);
  },
);
