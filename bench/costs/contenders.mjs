// Each contender's project for the costs workload, how it is run, and how to read from its output how many scenarios passed.
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BENCH, CLI, folderWith } from '../harness.mjs';
import { MODEL_URL } from '../peers/confined.mjs';
import { MAX_TURNS, scenarios } from './suite.mjs';

const USER = { provider: 'openai_compatible', base_url: MODEL_URL, model: 'gpt-4o-mini', max_turns: MAX_TURNS };
const toLines = (items) => items.map((item) => `${JSON.stringify(item)}\n`).join('');

/** A new project with the agent and the suite. */
function project(files) {
  const cwd = folderWith(files);
  for (const name of ['agent.mjs', 'server.mjs', 'suite.mjs', 'prompts']) {
    cpSync(join(BENCH, 'costs', name), join(cwd, name), { recursive: true });
  }
  return cwd;
}

function nodeProject(folder, ...names) {
  const cwd = project();
  for (const name of names) cpSync(join(folder, name), join(cwd, name));
  cpSync(join(folder, '../workload.mjs'), join(cwd, 'workload.mjs'));
  symlinkSync(join(folder, 'node_modules'), join(cwd, 'node_modules'));
  return cwd;
}

const countIn = (pattern) => (output) => Number(pattern.exec(output)?.[1]);
const inPython = (folder) => ({ beside: 'server.mjs', env: { PYTHONPATH: dirname(folder) } });

/** The agent's code knows nothing of Sparring, which starts it and records its model calls through the proxy. */
export function sparring(settings) {
  const system = {
    start: 'node server.mjs',
    http: 'http://127.0.0.1:8799',
    model_proxy: { base_url: MODEL_URL },
    replay_model: true,
    read_only: ['get_order'],
    simulated_user: USER,
    ...settings,
  };
  const cwd = project({
    'sparring.yaml': { scenarios: 'scenarios.jsonl', system },
    'scenarios.jsonl': toLines(scenarios.map(({ id, persona, goal, facts }) => ({ id, persona, goal, facts }))),
  });
  return { cwd, command: ['node', CLI, 'run'], passed: countIn(/(\d+) of \d+ passed \(.*interval/) };
}

export const PEERS = {
  openevals: (folder) => ({
    cwd: nodeProject(folder, 'costs.mjs'),
    command: ['node', 'costs.mjs'],
    passed: countIn(/(\d+) passed/),
  }),
  scenario: (folder) => ({
    cwd: nodeProject(folder, 'costs.test.mjs', 'scenario.config.mjs'),
    command: ['node', 'node_modules/vitest/vitest.mjs', 'run', '--testTimeout=180000', '--maxConcurrency=64'],
    passed: countIn(/Tests .*?(\d+) passed/),
  }),
  promptfoo: (folder) => ({
    cwd: nodeProject(folder, 'costs.mjs'),
    // Its cache is in HOME, which is new in each run.
    command: [
      ...['env', 'PROMPTFOO_CACHE_PATH=cache', 'node', 'node_modules/promptfoo/dist/src/entrypoint.js'],
      ...['eval', '-c', 'costs.mjs', '--no-table'],
    ],
    passed: countIn(/(\d+) passed/),
  }),
  oloproof: (folder, concurrency) => {
    const cases = scenarios.map(({ id, persona: description, goal, facts }) => ({
      id,
      input: { persona: { description, goal, facts } },
    }));
    const code_paths = ['prompts/*.md'];
    const cwd = project({
      'oloproof.yaml': {
        version: 1,
        project: 'desk',
        dataset: 'cases.jsonl',
        system: { name: 'desk', version: '1', callable: 'costs:talk', code_paths, simulated_user: USER },
        evaluators: [{ type: 'goal_reached' }],
        concurrency: concurrency && { system: concurrency },
      },
      'cases.jsonl': toLines(cases),
      'costs.py': readFileSync(join(folder, 'costs.py'), 'utf8'),
    });
    const passed = (output) => Math.round((countIn(/goal_reached +│ ([\d.]+)%/)(output) / 100) * scenarios.length);
    return {
      cwd,
      command: ['env', `HOME=${cwd}`, join(folder, 'venv/bin/oloproof'), 'run'],
      passed,
      ...inPython(folder),
    };
  },
  deepeval: (folder) => ({
    cwd: project({ 'suite.json': { scenarios, maxTurns: MAX_TURNS } }),
    command: [join(folder, 'venv/bin/python'), join(folder, 'costs.py')],
    passed: countIn(/^(\d+) passed/m),
    ...inPython(folder),
  }),
};
