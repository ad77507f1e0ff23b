import { expect, test } from 'vitest';
import { sequentialTest } from '../../src/stats/sequential.ts';
import { ALARM_LIMIT, covers, drawFlip, drawTally, expectClose, repeat, simulate } from './support.ts';

function toResult(differences, alpha?) {
  const comparison = sequentialTest(alpha);
  for (const difference of differences) comparison.add(difference);
  return comparison.result();
}

function simulateStopping(truth, drawDifference, trials?) {
  return simulate((random) => {
    const comparison = sequentialTest();
    for (let scenario = 0; scenario < 400; scenario++) if (comparison.add(drawDifference(random))) break;
    const { pairs, settled, interval } = comparison.result();
    expect(covers(interval, 0)).toBe(!settled);
    return { pairs, settled, covered: covers(interval, truth) };
  }, trials);
}

test('on whole flips the e-value is the uniform beta mixture', () => {
  // 2^7 B(2, 7), for one gain and six losses.
  expectClose(toResult([1, 0, 0, ...repeat(6, -1)]).eValue, 128 / 56, 0.002);
});

test('eight straight losses settle it, and what comes later changes nothing', () => {
  expect(toResult(repeat(7, -1)).settled).toBe(false);
  const result = toResult([...repeat(8, -1), ...repeat(20, 1)]);
  expect(result).toMatchObject({ settled: true, pairs: 8, lost: 8, gained: 0, difference: -1 });
  expect(result.p).toBeLessThan(0.05);
  expect(result.interval[1]).toBeLessThan(0);
});

test('a smaller alpha waits for more', () => {
  expect(toResult(repeat(20, -1), 0.01).pairs).toBe(11);
});

test('no pairs are no evidence', () => {
  expect(toResult([])).toMatchObject({ settled: false, p: 1, interval: [-1, 1] });
});

test.each([
  ['20% of pairs flip', (random) => drawFlip(0.1, 0.1, random)],
  ['one trial against four', (random) => Number(random() < 0.9) - drawTally(4, 0.9, random).passed / 4],
])('an unchanged agent: %s', (_, drawDifference) => {
  expect(simulateStopping(0, drawDifference).settled).toBeLessThanOrEqual(ALARM_LIMIT);
});

test.each([
  { drop: 0.1, within: 150 },
  { drop: 0.15, within: 100 },
  { drop: 0.2, within: 60 },
])('a drop of $drop is settled within $within pairs on average', ({ drop, within }) => {
  const { pairs, covered } = simulateStopping(-drop, (random) => drawFlip(0.02, drop + 0.02, random), 200);
  expect(pairs).toBeLessThanOrEqual(within);
  expect(covered).toBeGreaterThanOrEqual(0.93);
});
