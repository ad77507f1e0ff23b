import { join } from 'node:path';
import { BENCH, median, seconds, timeCli, timeNode, times, tripsProject, withServer } from '../harness.mjs';

const COUNT = 2000;
const CONCURRENCY = 32;
const CALLS = COUNT * 8 * 2;

/** Each turn is one call for the user and one for the agent. A second stand-in server plays the agent. */
function timed(run) {
  return median(3, () =>
    withServer([], (user) =>
      withServer([], async (agent) => {
        const timing = await run(user.url, `${agent.url}/chat/completions`);
        const calls = (await user.stats()).requests + (await agent.stats()).requests;
        if (calls !== CALLS) throw new Error(`Expected ${CALLS} requests, but ${calls} were made.`);
        return timing;
      }),
    ),
  );
}

export default async function httpAgent() {
  const floor = await timed((OPENAI_BASE_URL, AGENT_URL) =>
    timeNode([join(BENCH, 'http-agent-floor.mjs')], { env: { N: COUNT, CONCURRENCY, OPENAI_BASE_URL, AGENT_URL } }),
  );
  const ours = await timed((userUrl, url) => {
    const project = tripsProject(COUNT, userUrl, { system: { agent: undefined, http: { url, tool_calls: true } } });
    return timeCli(project, ['run', '--concurrency', String(CONCURRENCY)]);
  });
  const ratio = ours.seconds / floor.seconds;
  return [
    {
      workload: '2,000 scenarios against an HTTP agent, 32 at once',
      measured: `${seconds(ours.seconds)}, ${times(ratio)} the floor's ${seconds(floor.seconds)}`,
      target: '3× the floor',
      met: ratio <= 3,
    },
  ];
}
