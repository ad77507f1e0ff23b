// How each contender is started. A driver gets its installed folder and the workload, and says how many calls are due.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BENCH, CLI, folderWith, tripsProject } from '../harness.mjs';
import { MODEL_URL } from './confined.mjs';
import { TURNS } from './workload.mjs';

/** Where oloproof/goal-bridge.mjs listens. */
const GOAL_BRIDGE = 'http://127.0.0.1:8798/v1';
const GOAL = 'Book FRA to LIS on 14 April, back on the 16th, and a hotel for two nights. Keep each leg under EUR 450.';

/** The floor has no default, so it holds every conversation at once unless the workload says otherwise. */
export function floor({ count, concurrency = count }) {
  const command = ['env', `CONCURRENCY=${concurrency}`, 'node', 'floor.mjs', 'http'];
  return { cwd: join(BENCH, 'peers/floor'), command, calls: count * TURNS };
}

/** In a new project, so that every turn is generated, recorded and stored. */
export function sparring({ count, concurrency }) {
  const command = ['node', CLI, 'run', ...(concurrency ? ['--concurrency', String(concurrency)] : [])];
  return { cwd: tripsProject(count, MODEL_URL), command, calls: count * TURNS };
}

export function replayOf({ cwd, command }) {
  return { cwd, command: [...command, '--replay'], calls: 0 };
}

/** A new project each time, because Oloproof would reuse stored executions. */
function oloproofProject(folder, { count, concurrency }) {
  const simulated_user = {
    provider: 'openai_compatible',
    model: 'gpt-4o-mini',
    base_url: GOAL_BRIDGE,
    max_turns: TURNS,
  };
  const cases = Array.from({ length: count }, (_, index) => ({
    id: `trip-${index}`,
    input: { persona: { description: `Traveller ${index}, a terse Frankfurt sales engineer.`, goal: GOAL } },
  }));
  return folderWith({
    'oloproof.yaml': {
      version: 1,
      project: 'trips',
      dataset: 'trips.jsonl',
      system: { name: 'trivial', version: '1', callable: 'agent:talk', simulated_user },
      evaluators: [{ type: 'conversation_completed' }],
      concurrency: concurrency && { system: concurrency },
    },
    'trips.jsonl': cases.map((item) => `${JSON.stringify(item)}\n`).join(''),
    'agent.py': readFileSync(join(folder, 'agent.py'), 'utf8'),
  });
}

const inNode = (cwd, count, ...args) => ({ cwd, command: ['node', ...args], calls: count * TURNS });

export const PEERS = {
  openevals: (folder, { count }) => inNode(folder, count, 'run.mjs'),
  // Its defaults are those of vitest, which its guide recommends. Otherwise it is spared a test runner's cost.
  scenario: (folder, { count, isDefault }) =>
    isDefault ? inNode(folder, count, 'node_modules/vitest/vitest.mjs', 'run') : inNode(folder, count, 'run.mjs'),
  promptfoo: (folder, { count }) =>
    inNode(
      folder,
      count,
      'node_modules/promptfoo/dist/src/entrypoint.js',
      'eval',
      '-c',
      'promptfooconfig.mjs',
      '--no-table',
    ),
  deepeval: (folder, { count }) => ({
    cwd: folderWith(),
    command: [join(folder, 'venv/bin/python'), join(folder, 'run.py')],
    env: { PYTHONPATH: dirname(folder) },
    calls: count * TURNS,
  }),
  // Twice the calls, because it also asks after every answer whether the goal was met.
  oloproof: (folder, workload) => ({
    cwd: oloproofProject(folder, workload),
    command: [join(folder, 'venv/bin/oloproof'), 'run'],
    env: { PYTHONPATH: dirname(folder) },
    calls: workload.count * TURNS * 2,
  }),
};
