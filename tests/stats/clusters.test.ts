import { expect, test } from 'vitest';
import { groupByCluster } from '../../src/stats/clusters.ts';
import { meanDifference } from '../../src/stats/differences.ts';
import { comparePairs } from '../../src/stats/paired.ts';
import { sequentialTest } from '../../src/stats/sequential.ts';
import { ALARM_LIMIT, covers, drawTally, repeat, simulate } from './support.ts';

/** Each agent can do a task with its own chance. `shared` is the chance that a variant goes as its task does. */
function drawPairs(random, sizes, { before = 0.8, after = 0.8, shared = 1, replicates = [1, 1] }) {
  return sizes.flatMap((size, task) => {
    const able = [before, after].map((rate) => Number(random() < rate));
    return repeat(size, 0).map(() => {
      const [base, candidate] = [before, after].map((rate, side) =>
        drawTally(replicates[side], random() < shared ? able[side] : rate, random),
      );
      return { cluster: `t${task}`, base, candidate };
    });
  });
}

const UNEVEN = [...repeat(30, 1), ...repeat(10, 8)];

test.each([
  ['20 tasks of 8 that go alike', repeat(20, 8), {}],
  ['60 tasks of 8 that go alike', repeat(60, 8), {}],
  ['20 tasks of 8, half alike', repeat(20, 8), { shared: 0.5 }],
  ['20 tasks of 8 that are independent', repeat(20, 8), { shared: 0 }],
  ['30 alone and 10 tasks of 8', UNEVEN, {}],
  ['one task of 50 among 50 alone', [50, ...repeat(50, 1)], {}],
  ['20 tasks of 8, five replicates against one', repeat(20, 8), { shared: 0.5, replicates: [5, 1] }],
])('equally good agents: %s', (_, sizes, options) => {
  const { alarms, covered, early } = simulate((random) => {
    const pairs = drawPairs(random, sizes, options);
    const { p, interval } = comparePairs(pairs);
    expect(covers(interval, 0)).toBe(p >= 0.05);
    const sequential = sequentialTest();
    const early = groupByCluster(pairs).some((task) => sequential.add(meanDifference(task)));
    const unclustered = comparePairs(pairs.map(({ base, candidate }) => ({ base, candidate }))).p < 0.05;
    return { alarms: p < 0.05, covered: covers(interval, 0), early, unclustered };
  }, 400);
  expect(Math.max(alarms, early)).toBeLessThanOrEqual(ALARM_LIMIT);
  expect(covered).toBeGreaterThanOrEqual(0.93);
});

test.each([
  ['60 tasks of 8 that go alike', repeat(60, 8), {}, 0.85],
  ['20 tasks of 8 that go alike', repeat(20, 8), {}, 0.25],
  ['20 tasks of 8, half alike', repeat(20, 8), { shared: 0.5 }, 0.75],
  ['20 tasks of 8 that are independent', repeat(20, 8), { shared: 0 }, 0.97],
  ['20 alone', repeat(20, 1), {}, 0.25],
  ['30 alone and 10 tasks of 8', UNEVEN, {}, 0.2],
])('a drop from 80 to 50 points: %s', (_, sizes, options, leastPower) => {
  const { power, covered } = simulate((random) => {
    const { p, difference, interval } = comparePairs(drawPairs(random, sizes, { ...options, after: 0.5 }));
    return { power: p < 0.05 && difference < 0, covered: covers(interval, -0.3) };
  }, 400);
  expect(power).toBeGreaterThanOrEqual(leastPower);
  expect(covered).toBeGreaterThanOrEqual(0.93);
});
