import { join } from 'node:path';
import { BENCH, timeCli, tripsProject, withServer } from '../harness.mjs';

export default async function* proxy() {
  for (const [messages, size] of [
    [4, '2 kB'],
    [100, '50 kB'],
  ]) {
    const added = await withServer([], async ({ url }) => {
      const command = `"${process.execPath}" "${join(BENCH, 'protocols/timing-agent.mjs')}"`;
      const system = {
        agent: undefined,
        command,
        late_wait_seconds: 0,
        model_proxy: { sees_all: true, base_url: url },
        options: { direct: url, messages },
      };
      const project = tripsProject(1, url, { turns: 1, system });
      await timeCli(project, ['run']);
      return Number(/Added (\S+) ms/.exec((await timeCli(project, ['show', 'latest', 'trip-0'])).stdout)[1]);
    });
    yield {
      workload: `What the model proxy adds to a call of ${size}`,
      measured: `${added} ms`,
      target: '2 ms',
      met: added <= 2,
    };
  }
}
