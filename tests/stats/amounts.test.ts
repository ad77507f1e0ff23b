import { expect, test } from 'vitest';
import { normalQuantile } from '../../src/stats/distributions.ts';
import { jackknife } from '../../src/stats/jackknife.ts';
import { compareCostPerSuccess, compareMeans, meanInterval } from '../../src/stats/means.ts';
import { comparePairs } from '../../src/stats/paired.ts';
import { compareQuantiles, observedQuantile, quantileInterval, tasksToBound } from '../../src/stats/quantile.ts';
import { ALARM_LIMIT, covers, expectClose, repeat, simulate, times } from './support.ts';

const normal = (random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
/** Log-normal, with a mean of 1. */
const factor = (spread, random) => Math.exp(spread * normal(random) - spread ** 2 / 2);
const once = (total) => ({ total, count: 1 });

test('on a sample with no skew, the jackknife of a mean is the t test', () => {
  const rows = [1, 2, 4, 5, 7, 8, 10, 11].map((value) => [value - 3, 1]);
  const { interval, p } = jackknife(rows, ([total, count]) => total / count);
  // scipy.stats.ttest_1samp
  expectClose([...interval, p], [-0.030833225581903267, 6.030833225581903, 0.05180159848454993]);
});

test('a quantile is that of the inverted distribution function', () => {
  // numpy.quantile(range(1, 21), [0.5, 0.9, 0.95, 0.99], method='inverted_cdf')
  const values = times(20, (index) => 20 - index);
  expect([0.5, 0.9, 0.95, 0.99].map((share) => observedQuantile(values, share))).toEqual([10, 18, 19, 20]);
});

test('five tasks give figures but no interval, and variants do not add to them', () => {
  const pairs = times(30, (n) => ({ base: once(n + 1), candidate: once(2 * n + 2), cluster: `task ${n % 5}` }));
  expect(compareMeans(pairs)).toEqual({ base: 15.5, candidate: 31, ratio: 2 });
});

test('a side that costs nothing has no ratio, and is still compared', () => {
  const paid = compareMeans(times(8, (n) => ({ base: once(0), candidate: once(1 + n / 10) })));
  expect([paid.ratio, paid.interval, paid.p < 0.001]).toEqual([undefined, undefined, true]);
  expect(compareMeans(repeat(8, { base: once(0), candidate: once(0) })).p).toBe(1);
  expect(compareMeans(times(8, (n) => ({ base: once(0.1 * n + 0.1), candidate: once(0.1 * (n + 1)) }))).p).toBe(1);
});

test('a quantile has an upper bound from the size that is asked for, whatever the answers per task', () => {
  const upper = (tasks) =>
    quantileInterval(
      times(tasks, (n) => times(9, (turn) => n + 7 * turn)),
      0.95,
    )[1];
  expect([tasksToBound(0.95), upper(72), upper(73) < Infinity]).toEqual([73, Infinity, true]);
});

test.each([
  [10, 0.5],
  [30, 0.5],
  [30, 1],
  [100, 1],
])('the mean of %i log-normal costs with a spread of %f is covered', (size, spread) => {
  const { covered } = simulate(
    (random) => ({
      covered: covers(meanInterval(times(size, () => once(factor(spread, random)))), 1),
    }),
    2000,
  );
  expect(covered).toBeGreaterThan(0.93);
});

/** A task has its own level, shared by its answers and by both sides, and a number of answers on each. */
function drawTimes(size, ratio, random) {
  return times(size, () => {
    const level = factor(0.5, random);
    const side = (scale) => {
      const own = scale * level * factor(0.3, random);
      return times(2 + Math.floor(random() * 5), () => own * factor(0.5, random));
    };
    return { base: side(1), candidate: side(ratio) };
  });
}

test.each([6, 20, 100])('a ratio of means on %i tasks is covered, and its p agrees', (size) => {
  const amount = (values) => ({ total: values.reduce((a, b) => a + b), count: values.length });
  const { covered, agrees } = simulate((random) => {
    const pairs = drawTimes(size, 1, random).map((both) => ({
      base: amount(both.base),
      candidate: amount(both.candidate),
    }));
    const { interval, p } = compareMeans(pairs);
    return { covered: covers(interval, 1), agrees: covers(interval, 1) === p >= 0.05 };
  });
  expect(1 - covered).toBeLessThan(ALARM_LIMIT);
  expect(agrees).toBe(1);
});

test.each([
  [20, 0.97, 0.9],
  [40, 0.8, 0.5],
])('the ratio of costs per success on %i tasks, at pass rates of %f and %f, is covered', (size, before, after) => {
  const { covered } = simulate((random) => {
    const pairs = times(size, () => {
      const level = factor(0.3, random);
      const side = (rate) => {
        const count = Number(random() < rate);
        return { total: level * factor(0.1, random) * (count ? 1 : 1.5), count };
      };
      return { base: side(before), candidate: side(after) };
    });
    const tally = ({ count }) => ({ passed: count, of: 1 });
    const passes = comparePairs(pairs.map((both) => ({ base: tally(both.base), candidate: tally(both.candidate) })));
    const perSuccess = (rate) => (1.5 - rate / 2) / rate;
    return {
      covered: covers(compareCostPerSuccess(pairs, passes.interval).interval, perSuccess(after) / perSuccess(before)),
    };
  });
  expect(covered).toBeGreaterThan(0.93);
});

test.each([
  [20, 0.5],
  [80, 0.95],
])('on %i tasks, the quantile %f and its ratio are covered', (size, share) => {
  const variance = 0.5 ** 2 + 0.3 ** 2 + 0.5 ** 2;
  const truth = Math.exp(Math.sqrt(variance) * normalQuantile(share) - variance / 2);
  const { level, ratio } = simulate((random) => {
    const pairs = drawTimes(size, 1.5, random);
    return {
      level: covers(
        quantileInterval(
          pairs.map(({ base }) => base),
          share,
        ),
        truth,
      ),
      ratio: covers(compareQuantiles(pairs, share).interval, 1.5),
    };
  }, 150);
  // 93%, less two standard errors of so short a simulation.
  expect(Math.min(level, ratio)).toBeGreaterThan(0.89);
});

test('where whole tasks are slow, a sample that misses most of them does not bound the quantile too low', () => {
  const { tooLow } = simulate((random) => {
    const tasks = times(80, () => (random() < 0.051 ? repeat(5, 9) : times(5, () => random())));
    return { tooLow: quantileInterval(tasks, 0.95)[1] < 9 };
  });
  expect(tooLow).toBeLessThan(0.035);
});
