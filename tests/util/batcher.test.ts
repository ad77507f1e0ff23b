import { expect, test } from 'vitest';
import { Batcher } from '../../src/util/batcher.ts';
import { virtualClock } from '../support/clock.ts';

/** Gives the time that each of 20 tasks measures for its own work. */
function measure(ms: number) {
  const clock = virtualClock();
  const batcher = new Batcher();
  const steps = [];
  const tasks = Array.from({ length: 20 }, async (_, index) => {
    await new Promise((resolve) => batcher.add(resolve));
    const start = performance.now();
    steps.push(`start ${index}`);
    clock.compute(ms);
    await Promise.resolve();
    steps.push(`end ${index}`);
    return performance.now() - start;
  });
  return Promise.all(tasks).then((times) => ({ times, steps }));
}

test('quick tasks take their steps together, in the order of arrival', async () => {
  const { steps } = await measure(0);
  expect(steps.slice(0, 6)).toEqual(['start 0', 'end 0', 'start 1', 'start 2', 'end 1', 'end 2']);
  expect(steps).toHaveLength(40);
});

test("a slow task's time includes no other's", async () => {
  expect((await measure(5)).times).toEqual(Array(20).fill(5));
});
