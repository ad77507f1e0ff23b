import { expect, test } from 'vitest';
import { confirmPasses, confirmRegressions } from '../../../src/features/baseline/confirm.ts';
import { regressionRule } from '../../../src/features/compare/index.ts';
import { comparePairs } from '../../../src/stats/paired.ts';
import { seededRandom } from '../../../src/stats/random.ts';
import { addTallies } from '../../../src/stats/rate.ts';
import { sequentialTest } from '../../../src/stats/sequential.ts';

const TRIALS = Number(process.env.STATS_TRIALS ?? 300);
const rates = (...groups) => groups.flatMap(([count, rate]) => Array(count).fill(rate));
const COIN_FLIPS = rates([30, 1], [10, 0.5]);

/** Saves a baseline of scenarios with these pass rates, then checks a candidate with those. */
async function simulate(before, after, { thin = false, stopEarly = false } = {}) {
  const random = seededRandom(`${before} ${after}`);
  const rule = regressionRule(before.length);
  const totals = { alarms: 0, reruns: 0 };
  const play = (rate, of) => ({ passed: Array.from({ length: of }).filter(() => random() < rate).length, of });
  const rerunAt = (given) => async (ids, count) => {
    if (given === after) totals.reruns += ids.length * count;
    return new Map(ids.map((id) => [id, play(given[id], count)]));
  };
  for (let trial = 0; trial < TRIALS; trial++) {
    const pairs = before.map((rate, id) => ({ base: play(rate, 1), candidate: play(after[id], 1) }));
    const sequential = sequentialTest();
    for (const { base, candidate } of stopEarly ? pairs : []) sequential.add(candidate.passed - base.passed);
    const results = [comparePairs(pairs), ...(stopEarly ? [sequential.result()] : [])];
    if (results.some(({ p, difference }) => p < 0.05 && difference < 0)) {
      totals.alarms++;
      continue;
    }
    const tallies = new Map(pairs.map(({ base }, id) => [id, base]));
    const earlier = thin ? new Map() : await confirmPasses(tallies, rerunAt(before));
    const suspects = pairs
      .map(({ base, candidate }, scenario) => ({
        scenario,
        base: addTallies(base, earlier.get(scenario)),
        candidate,
        reruns: { passed: 0, of: 0 },
      }))
      .filter(rule);
    const findings = await confirmRegressions(suspects, rule, rerunAt(after));
    if (findings.some(({ status }) => status === 'confirmed')) totals.alarms++;
  }
  const result = { alarms: totals.alarms / TRIALS, reruns: totals.reruns / TRIALS };
  if (process.env.STATS_TRIALS) console.log(expect.getState().currentTestName, result);
  return result;
}

test.each([
  ['ten coin flips among 40', COIN_FLIPS, {}],
  ['ten coin flips among 40, one pass in the baseline', COIN_FLIPS, { thin: true }],
  ['40 that pass 15% of the time', rates([40, 0.15]), {}],
  ['40 of every pass rate', Array.from({ length: 40 }, (_, index) => index / 39), {}],
  ['100 coin flips among 400, stopping early', rates([300, 1], [100, 0.5]), { stopEarly: true }],
])('an unchanged agent raises at most one false alarm in twenty: %s', async (_, suite, options) => {
  expect((await simulate(suite, [...suite], options)).alarms).toBeLessThanOrEqual(0.05);
});

test('one pass in the baseline is not enough where scenarios rarely pass, which is why it holds three', async () => {
  expect((await simulate(rates([40, 0.15]), rates([40, 0.15]), { thin: true })).alarms).toBeGreaterThan(0.1);
});

test.each([false, true])(
  'a scenario that goes from always passing to always failing is caught (thin: %s)',
  async (thin) => {
    const { alarms, reruns } = await simulate(COIN_FLIPS, COIN_FLIPS.with(7, 0), { thin });
    expect(alarms).toBeGreaterThanOrEqual(0.95);
    expect(reruns).toBeLessThan(30);
  },
);

test('with many replicates, a collapse counts even though some still pass, and a dip does not', () => {
  const left = (passed, reruns) =>
    regressionRule(40)({ base: { passed: 19, of: 20 }, candidate: { passed, of: 20 }, reruns });
  expect(left(2, { passed: 0, of: 0 })).toBe(3);
  expect(left(2, { passed: 1, of: 3 })).toBe(0);
  expect(left(2, { passed: 3, of: 3 })).toBeUndefined();
  expect(left(15, { passed: 0, of: 0 })).toBeUndefined();
});
