import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { BENCH, medianBesideFloor, timeCli, timeNode, tripsProject, withServer } from '../harness.mjs';

const COUNT = 2000;
const CONCURRENCY = 32;
const AGENT = join(BENCH, 'protocols/agent.mjs');

/** Each gives the settings of `system`, for an agent at this address. */
const SYSTEMS = {
  http: (url) => ({ http: { url: `${url}/chat/completions`, tool_calls: true } }),
  command: () => ({ command: `"${process.execPath}" "${AGENT}" command` }),
  a2a: (url) => ({ a2a: url }),
  ag_ui: (url) => ({ ag_ui: `${url}/ag_ui` }),
  websocket: (url) => ({ websocket: { url: url.replace('http', 'ws'), tool_calls: true }, late_wait_seconds: 1 }),
};

async function withAgent(work) {
  const server = spawn(process.execPath, [AGENT, 'server'], { stdio: ['ignore', 'pipe', 2] });
  try {
    return await work(`http://127.0.0.1:${Number(await once(server.stdout, 'data'))}`);
  } finally {
    server.kill();
  }
}

/** Each turn is one call for the user and one for the agent. */
function timed(run) {
  return () =>
    withServer([], (user) =>
      withAgent(async (agentUrl) => {
        const timing = await run(user.url, agentUrl);
        const { requests } = await user.stats();
        if (requests !== COUNT * 8) throw new Error(`Expected ${COUNT * 8} turns, but there were ${requests}.`);
        return timing;
      }),
    );
}

/** A2A shows no tool calls, so a goal cannot name one. */
function projectFor(protocol, userUrl, agentUrl) {
  const system = { agent: undefined, ...SYSTEMS[protocol](agentUrl) };
  return tripsProject(COUNT, userUrl, {
    system,
    goal: protocol === 'a2a' ? { checker: { name: 'must_state', details: '/booked/' } } : undefined,
  });
}

export default async function* protocols() {
  for (const protocol of Object.keys(SYSTEMS)) {
    const floor = timed((OPENAI_BASE_URL, AGENT_URL) =>
      timeNode([join(BENCH, 'protocols/floor.mjs'), protocol], {
        env: { N: COUNT, CONCURRENCY, OPENAI_BASE_URL, AGENT_URL },
      }),
    );
    const ours = timed((...urls) =>
      timeCli(projectFor(protocol, ...urls), ['run', '--concurrency', String(CONCURRENCY)]),
    );
    const { ratio, measured } = await medianBesideFloor(5, floor, ours);
    yield {
      workload: `2,000 scenarios over \`${protocol}\`, 32 at once`,
      measured,
      target: '3× the floor',
      met: ratio <= 3,
    };
  }
}
