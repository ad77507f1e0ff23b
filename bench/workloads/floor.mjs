import { medianBesideFloor, timeCli, timeFloor, tripsProject, withServer } from '../harness.mjs';

/** Recording and storing everything, in a new project each time, beside the bare HTTP loop. */
function besideFloor({ count, concurrency, flags = [], args = [] }) {
  return medianBesideFloor(
    5,
    () => withServer(flags, ({ url }) => timeFloor(count, concurrency, url)),
    () =>
      withServer(flags, async ({ url, stats }) => {
        const timing = await timeCli(tripsProject(count, url), ['run', ...args]);
        const { requests } = await stats();
        if (requests !== count * 8) throw new Error(`Expected ${count * 8} model calls, but ${requests} were made.`);
        return timing;
      }),
  );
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
