import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replay } from '../examples/tau2-support.ts';
import { sparring } from '../support/cli.ts';
import { folderWith } from '../support/folders.ts';
import { publicData } from './support.ts';

const results = publicData('tau2-results-telecom/gpt-4.1-telecom.json');
const { simulations } = JSON.parse(readFileSync(results, 'utf8'));

/** Each of the user's calls, with the text that came back. */
function usersCalls({ messages }) {
  const resultOf = (id) => messages.find((message) => message.role === 'tool' && message.id === id).content;
  return messages.flatMap(({ role, tool_calls }) =>
    role === 'user'
      ? (tool_calls ?? []).map(({ id, name, arguments: args }) => ({ name, args, result: resultOf(id) }))
      : [],
  );
}
const byUser = (events) =>
  events.filter(({ by }) => by === 'user').map(({ name, args, result }) => ({ name, args, result }));

/** What a result says of the network, in the benchmark's words or the example's. */
function reading({ name, result }) {
  if (name === 'can_send_mms') return !/cannot|not sent/.test(result);
  if (name === 'run_speed_test') return /no connection|very poor|poor|good|excellent/.exec(result.toLowerCase())[0];
  return /status bar/i.test(result)
    ? /no signal|shows airplane|✈️|[2-5]g\b/i
        .exec(result.split(/status bar/i)[1])[0]
        .replace('✈️', 'shows airplane')
        .toLowerCase()
    : name;
}

test("40 recorded conversations get upstream's verdict on the final state, and its reward", async () => {
  const run = await replay('', results, 'tau2-telecom');
  const ours = run.results().map((result) => ({
    state: !result.verdict.goal.missing?.some(({ part }) => part === 'checker'),
    passed: result.verdict.passed,
    readings: byUser(run.conversation(result).events).map(reading),
  }));
  const upstream = simulations.map((simulation) => ({
    state: simulation.reward_info.env_assertions.every(({ met }) => met),
    passed: simulation.reward_info.reward === 1,
    readings: usersCalls(simulation).map(reading),
  }));
  expect(ours).toEqual(upstream);
  const calls = run
    .results()
    .flatMap((result) => run.conversation(result).events.filter(({ type }) => type === 'tool'));
  expect([ours.filter(({ passed }) => passed).length, byUser(calls).length, calls.length]).toEqual([
    18,
    482,
    482 + 207,
  ]);
});

test("import and export keep the user's 482 calls, and show the agent none of them", async () => {
  const folder = folderWith();
  async function throughRun(file) {
    const { json } = await sparring(folder, 'runs', 'import', file, '--json');
    const { stdout } = await sparring(folder, 'runs', 'export', json.run_id);
    writeFileSync(join(folder, 'again.jsonl'), stdout);
    return stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  }
  const sorted = (lists) => lists.map((list) => JSON.stringify(list)).sort();
  for (const file of [results, 'again.jsonl']) {
    const exported = await throughRun(file);
    const kept = exported.map(({ events = [] }) => byUser(events));
    expect(sorted(kept)).toEqual(sorted(simulations.map(usersCalls)));
    expect(kept.flat()).toHaveLength(482);
    expect(exported.flatMap(({ messages }) => messages).filter(({ role }) => role === 'tool')).toHaveLength(207);
  }
});
