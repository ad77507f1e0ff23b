import { expect, test } from 'vitest';
import { agent, importFiles, importLog, user } from './support.ts';

const trial = (task_id, number, reward, fields = {}) => ({
  task_id,
  trial: number,
  reward,
  info: { task: { instruction: `Task ${task_id}` }, reward_info: {} },
  traj: [user('Hi'), agent('Hello'), user('###STOP###')],
  ...fields,
});

const simulation = (task_id, reward, termination_reason = 'user_stop', messages = [agent('Hi'), user('Help')]) => ({
  task_id,
  trial: 0,
  termination_reason,
  reward_info: reward === null ? null : { reward },
  messages,
});

const tau2 = ({
  agentModel = 'gpt-4.1',
  userModel = 'gpt-4o',
  reason = 'Refund',
  simulations = [simulation('1', 1)],
} = {}) => ({
  info: {
    agent_info: { llm: agentModel },
    user_info: { llm: userModel },
    environment_info: { domain_name: 'retail', policy: 'Be fair.' },
  },
  tasks: simulations.map(({ task_id }) => ({
    id: task_id,
    user_scenario: { instructions: { reason_for_call: reason } },
  })),
  simulations,
});

const outcomes = (run) =>
  run.results().map((each) => [each.scenario, each.replicate, each.ending, each.verdict.passed]);

test('tau-bench: the reward is the verdict, the task the scenario and the trial the replicate', async () => {
  const crashed = trial(2, 0, 0, { info: { error: 'boom' }, traj: [] });
  const cutOff = trial(10, 1, 0, { info: { task: { instruction: 'Task 10' }, reward_info: null } });
  const { run } = await importLog([trial(10, 0, 1), cutOff, crashed, trial(2, 1, 1)]);
  expect(outcomes(run)).toEqual([
    ['2', 0, 'agent_error', false],
    ['2', 1, 'user_left', true],
    ['10', 0, 'user_left', true],
    ['10', 1, 'turn_limit', false],
  ]);
  expect(run.results()[1].verdict.goal).toEqual({ outcome: 'pass', basis: 'imported' });
  expect(run.scenarios().get('2').scenario.goal).toBe('Task 2');
  expect(run.manifest).toMatchObject({ status: 'complete', replicates: 2, simulated_user: { provider: 'tau-bench' } });
});

test('a missing trial makes the run incomplete', async () => {
  const { run } = await importLog([trial(1, 0, 1), trial(1, 1, 1), trial(2, 0, 1)]);
  expect(run.manifest).toMatchObject({
    status: 'incomplete',
    planned: 4,
    stopped_because: 'The results lack 1 of 4 trials.',
  });
});

test('tau2-bench: an infrastructure error is unscored, and the models are named', async () => {
  const messages = [
    user('Help'),
    { role: 'assistant', tool_calls: [{ id: 'a', name: 'refund', arguments: { order: 1 } }] },
    { role: 'tool', id: 'a', content: 'no such order', error: true },
    { role: 'user', tool_calls: [{ id: 'b', name: 'reboot', arguments: {} }] },
    { role: 'tool', id: 'b', content: 'done', requestor: 'user' },
  ];
  const simulations = [
    simulation('1', 1),
    simulation('2', 0, 'infrastructure_error', []),
    simulation('3', 0, 'max_steps', messages),
  ];
  const { run, transcripts, skipped, records } = await importLog(tau2({ simulations }));
  expect(outcomes(run)).toEqual([
    ['1', 0, 'user_left', true],
    ['2', 0, 'infrastructure_error', null],
    ['3', 0, 'turn_limit', false],
  ]);
  expect(transcripts[2]).toEqual([
    '1 user: Help',
    '1 refund({"order":1}) failed: no such order',
    '1 reboot({}) = "done"',
  ]);
  expect(records[2].events.slice(1).map(({ by }) => by)).toEqual(['agent', 'user']);
  expect(records[0].system_prompt).toBe('Be fair.');
  expect(skipped).toEqual({});
  expect(run.manifest).toMatchObject({
    status: 'incomplete',
    totals: { scored: 2, passed: 1 },
    system: { name: 'gpt-4.1', model: 'gpt-4.1' },
    simulated_user: { model: 'gpt-4o' },
  });
});

test('only the same tasks with the same user have the same digests', async () => {
  const measured = async (changes) => {
    const { run } = await importLog(tau2(changes));
    return [run.manifest.instrument, run.scenarios().get('1').digest];
  };
  const base = await measured({});
  expect(await measured({ agentModel: 'other' })).toEqual(base);
  expect(await measured({ userModel: 'other' })).not.toEqual(base);
  expect(await measured({ reason: 'Exchange' })).not.toEqual(base);
});

test.for([
  [tau2({ agentModel: 'other' }), 'another agent or simulated user than those in a'],
  [tau2({ reason: 'Exchange' }), 'Task 1 is not the task of that id in a'],
  [tau2(), 'Trial 0 of task 1 is in a too'],
  [[user('Hi')], 'cannot share a run'],
])('files that are not of one run are refused: %#', async ([b, message]) => {
  await expect(importFiles({ a: tau2(), b })).rejects.toThrow(message);
});
