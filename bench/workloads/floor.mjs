import { median, seconds, timeCli, timeFloor, times, tripsProject, withServer } from '../harness.mjs';

/** Recording and storing everything, in a new project each time, beside the bare HTTP loop. */
async function besideFloor({ count, concurrency, flags = [], args = [] }) {
  const floor = await median(3, () => withServer(flags, ({ url }) => timeFloor(count, concurrency, url)));
  const ours = await median(3, () =>
    withServer(flags, async ({ url, stats }) => {
      const timing = await timeCli(tripsProject(count, url), ['run', ...args]);
      const { requests } = await stats();
      if (requests !== count * 8) throw new Error(`Expected ${count * 8} model calls, but ${requests} were made.`);
      return timing;
    }),
  );
  const ratio = ours.seconds / floor.seconds;
  return { ratio, measured: `${seconds(ours.seconds)}, ${times(ratio)} the floor's ${seconds(floor.seconds)}` };
}

export default async function floor() {
  const busy = await besideFloor({ count: 2000, concurrency: 32, args: ['--concurrency', '32'] });
  const slow = await besideFloor({ count: 40, concurrency: 40, flags: ['--latency', '200'] });
  return [
    {
      workload: '2,000 scenarios, 32 at once',
      measured: busy.measured,
      target: '2.5× the floor',
      met: busy.ratio <= 2.5,
    },
    {
      workload: '40 scenarios at 200 ms, defaults',
      measured: slow.measured,
      target: '1.5× the floor',
      met: slow.ratio <= 1.5,
    },
  ];
}
