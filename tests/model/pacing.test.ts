import { randomUUID } from 'node:crypto';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { CallFailure } from '../../src/model/failure.ts';
import { withRetries } from '../../src/model/retry.ts';
import { AdaptiveLimiter } from '../../src/net/limiter.ts';
import { sleep, watch } from '../../src/util/async.ts';

// Simulated servers on a fake clock, with seeded draws, so that every figure here is exact.
beforeEach(() => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  let state = 1;
  vi.spyOn(Math, 'random').mockImplementation(() => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  });
});
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

const refuse = (waitMs) => Promise.reject(new CallFailure('throttled', 'busy', { waitMs }));

/** Runs chains of 8 calls against `serve`. */
async function simulate(chains, serve, settings = {}) {
  const counts = { requests: 0, active: 0, peak: 0 };
  const attempt = (_, deadline) =>
    new Promise((resolve, reject) => {
      counts.requests++;
      counts.peak = Math.max(counts.peak, ++counts.active);
      const stopWatching = watch(deadline, () => new CallFailure('timeout', 'no reply'), reject);
      serve()
        .finally(() => counts.active--)
        .then(resolve, reject)
        .finally(stopWatching);
    });
  const origin = randomUUID();
  const model = withRetries(attempt, settings, { label: 'm', secrets: [], origin });
  const start = performance.now();
  const chain = async () => {
    for (let turn = 0; turn < 8; turn++) await model({ messages: [] });
  };
  const all = Promise.all(Array.from({ length: chains }, chain)).then(() => (performance.now() - start) / 1000);
  const [seconds] = await Promise.all([all, vi.runAllTimersAsync()]);
  return { seconds, ...counts };
}

function oneAtATime(milliseconds) {
  let last = Promise.resolve();
  return () => (last = last.then(() => sleep(milliseconds)));
}

test.each([200, 5_000])('a server with room, at %i ms, loses one round to the cautious start', async (latency) => {
  const { seconds, peak } = await simulate(40, () => sleep(latency));
  expect(peak).toBe(40);
  expect(seconds).toBeLessThanOrEqual((9 * latency) / 1000);
});

test('latency that varies widely is not taken for a queue', async () => {
  expect((await simulate(64, () => sleep(Math.random() < 0.2 ? 20_000 : 300))).peak).toBeGreaterThan(55);
});

test('max_concurrency is never passed', async () => {
  expect((await simulate(10, () => sleep(200), { max_concurrency: 3 })).peak).toBe(3);
});

test('a server that allows 4 at once is kept full, with few refusals', async () => {
  let busy = 0;
  const { seconds, requests } = await simulate(40, async () => {
    if (busy >= 4) return sleep(1).then(() => refuse(1_000));
    busy++;
    await sleep(200);
    busy--;
  });
  expect(seconds).toBeLessThan(16 * 1.15);
  expect(requests).toBeLessThan(320 + 16);
});

test('a budget per minute pauses the whole endpoint, and is used in full', async () => {
  const spent = new Map();
  const { seconds, requests } = await simulate(64, () => {
    const minute = Math.floor(performance.now() / 60_000);
    spent.set(minute, (spent.get(minute) ?? 0) + 1);
    return spent.get(minute) > 100 ? refuse(60_000 - (performance.now() % 60_000)) : sleep(500);
  });
  expect(seconds).toBeLessThan(6 * 60);
  expect(requests).toBeLessThan(512 * 1.2);
});

test('a steady rate limit without Retry-After fails no call', async () => {
  let nextAt = 0;
  const { seconds } = await simulate(64, () => {
    if (performance.now() < nextAt - 5_000) return sleep(20).then(() => refuse());
    nextAt = Math.max(nextAt, performance.now()) + 500;
    return sleep(800);
  });
  expect(seconds).toBeLessThan(256 * 1.2);
});

test('stray refusals delay only the calls that got them', async () => {
  const { seconds } = await simulate(64, () => sleep(200).then(() => Math.random() < 0.06 && refuse(1_000)));
  expect(seconds).toBeLessThan(7);
});

test.each([3, 20, 120, 280])('a server that takes %i s for one request at a time meets no deadline', async (each) => {
  const { seconds, requests, peak } = await simulate(64, oneAtATime(each * 1000), { retries: 0 });
  expect({ seconds, requests }).toEqual({ seconds: 512 * each, requests: 512 });
  expect(peak).toBeLessThanOrEqual(Math.max(8, 100 / each));
});

test('a request that hangs still times out while others are answered', async () => {
  let count = 0;
  const serve = () => (count++ === 0 ? new Promise(() => {}) : sleep(4_000));
  expect((await simulate(2, serve, { timeout_seconds: 20 })).requests).toBe(17);
});

test('a limiter without patience starts wide open, narrows on refusals, and opens again', async () => {
  const limiter = new AdaptiveLimiter({ max: 20 });
  const permits = await Promise.all(Array.from({ length: 20 }, () => limiter.acquire()));
  for (const permit of permits.splice(5)) permit.throttled(10);
  expect(limiter.limit).toBe(5);
  for (const permit of permits) permit.release();
  const work = async () => {
    const permit = await limiter.acquire();
    await sleep(10);
    permit.served();
  };
  await Promise.all([...Array.from({ length: 100 }, work), vi.runAllTimersAsync()]);
  expect(limiter.limit).toBe(20);
});
