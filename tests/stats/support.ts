import { expect } from 'vitest';
import { seededRandom } from '../../src/stats/random.ts';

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

/** 5%, plus two standard errors of a simulation of 1,000 trials. */
export const ALARM_LIMIT = 0.05 + 2 * Math.sqrt((0.05 * 0.95) / 1000);

/** The mean of each figure that a seeded trial returns. STATS_TRIALS sets the trials, and prints the means. */
export function simulate(trial, defaultTrials = 1000) {
  const trials = Number(process.env.STATS_TRIALS ?? defaultTrials);
  const name = expect.getState().currentTestName;
  const random = seededRandom(name);
  const totals = {};
  for (let count = 0; count < trials; count++) {
    for (const [key, value] of Object.entries(trial(random))) totals[key] = (totals[key] ?? 0) + Number(value);
  }
  const means = Object.fromEntries(Object.entries(totals).map(([key, total]) => [key, total / trials]));
  if (process.env.STATS_TRIALS) process.stdout.write(`${name}: ${JSON.stringify(means)}\n`);
  return means;
}

export const covers = ([low, high], truth) => low <= truth && truth <= high;

export const drawTally = (of, rate, random) => ({
  passed: times(of, () => random() < rate).filter(Boolean).length,
  of,
});

export function drawFlip(gained, lost, random) {
  const draw = random();
  if (draw < gained) return 1;
  return draw < gained + lost ? -1 : 0;
}
