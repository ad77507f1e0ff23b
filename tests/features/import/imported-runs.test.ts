import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadProject } from '../../../src/project/load.ts';
import { sparring } from '../../support/cli.ts';
import { RULES } from '../../support/engine.ts';
import { folderWith } from '../../support/folders.ts';
import { fillIn } from '../labels/support.ts';
import { agent, user } from './support.ts';

const PROJECT = { scenarios: 'scenarios/', system: { agent: './agent.mjs', simulated_user: RULES } };
const AGENT = { 'agent.mjs': 'export default () => "ok";' };

/** tau-bench results, from each task's rewards in the order of its trials. */
const tauResults = (tasks) =>
  tasks.flatMap((rewards, task_id) =>
    rewards.map((reward, trial) => ({
      task_id,
      trial,
      reward,
      info: { task: { instruction: `Move booking ${task_id}.` }, reward_info: {} },
      traj: [user(`Please move booking ${task_id} to Friday`), agent(`Done, try ${trial}.`), user('###STOP###')],
    })),
  );

const tau2Results = (llm, rewards) => ({
  info: { agent_info: { llm }, user_info: { llm: 'user' }, environment_info: { domain_name: 'airline' } },
  tasks: rewards.map((_, id) => ({ id: `${id}`, user_scenario: { instructions: { reason_for_call: `Task ${id}` } } })),
  simulations: rewards.map((reward, id) => ({
    task_id: `${id}`,
    trial: 0,
    termination_reason: 'user_stop',
    reward_info: { reward },
    messages: [user('Help'), agent('Done.')],
  })),
});

const duoDialogue = (dialogue_id, message) => ({
  dialogue_id,
  dialogue: [
    { speaker: 'Human', message },
    { speaker: 'Bot', message: 'はい' },
  ],
});

const importInto = async (root, file) => (await sparring(root, 'runs', 'import', file, '--json')).json;

test('the trials of a benchmark give pass^k', async () => {
  const log = tauResults([
    [1, 1],
    [1, 0],
    [0, 1],
    [0, 0],
  ]);
  expect(await importInto(folderWith({ log }), 'log')).toMatchObject({
    scenarios: 4,
    completion: { passed: 4, of: 8 },
    pass_k: [0.5, 0.25],
  });
});

test('the results of two agents pair by task', async () => {
  const root = folderWith({ a: tau2Results('one', [1, 1, 0, 0, 0]), b: tau2Results('two', [1, 0, 1, 1, 0]) });
  const [base, candidate] = [await importInto(root, 'a'), await importInto(root, 'b')];
  const { code, json } = await sparring(root, 'compare', base.run_id, candidate.run_id, '--json');
  expect([code, json.pairs, json.gained, json.lost, json.verdict]).toEqual([0, 5, 2, 1, 'undecided']);
  expect(json.difference).toBeCloseTo(0.2, 6);
});

test.for([
  ['tau-bench', tauResults([[1]]), true],
  ['DUO', duoDialogue('9', '明日の天気を教えてください。'), false],
  ['STAR', { DialogueID: 4, Events: [{ Agent: 'User', Action: 'utter', Text: 'I need a room' }] }, false],
])('a conversation of %s gives a draft that loads, and says if its user was simulated', async ([, log, simulated]) => {
  const root = folderWith({ log, 'sparring.yaml': PROJECT, ...AGENT });
  await importInto(root, 'log');
  await sparring(root, 'scenarios', 'derive', 'latest', '--out', join(root, 'scenarios'));
  const { entries } = (await loadProject(root)).suite;
  expect(entries.map(({ scenario }) => scenario.tags.includes('simulated-origin'))).toEqual([simulated]);
});

test('logs that were scored again can be labelled, and raters who disagree calibrate nothing', async () => {
  const root = folderWith({
    log: Array.from({ length: 12 }, (_, id) => duoDialogue(String(id), `Question ${id}`)),
    'sparring.yaml': { ...PROJECT, checks: './checks.mjs', every_conversation: [{ checker: 'even' }] },
    'scenarios/unused.yaml': { id: 'unused', persona: 'Anyone.', goal: { chat: {} } },
    'checks.mjs': 'export default { even: ({ scenario }) => scenario.id % 2 === 0 };',
    ...AGENT,
  });
  await importInto(root, 'log');
  await sparring(root, 'runs', 'rescore');
  await sparring(root, 'labels', 'export');
  // Each conversation gets one yes and two noes, so Fleiss' kappa is (1/3 - 5/9) / (1 - 5/9).
  const sheets = [0, 1, 2].map((rater) =>
    fillIn(root, 'sheet.csv', `${rater}.csv`, ({ scenario }) => ({
      passed: scenario % 3 === rater,
      rater: `made-up ${rater}`,
    })),
  );
  await sparring(root, 'labels', 'import', ...sheets);
  expect((await sparring(root, 'labels', 'status', '--json')).json.calibrations).toMatchObject([
    { labelled: 12, rater_agreement: { kappa: expect.closeTo(-0.5, 6) }, standing: 'raters_disagree', corrections: [] },
  ]);
});
