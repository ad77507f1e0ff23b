import { appendFileSync, existsSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadSuite } from '../../../src/scenario/load.ts';
import { sparring } from '../../support/cli.ts';
import { folderWith, writeFiles } from '../../support/folders.ts';
import { action, imported, SHOP, tau2Task } from './support.ts';

const cancelling = (id, order) =>
  tau2Task(id, {
    actions: [action('get_order', { id: order }), action('cancel', { id: order })],
    communicate_info: ['12.50'],
  });
const statuses = ({ scenarios }) => scenarios.map(({ status, file }) => `${status} ${file}`);

test('an imported task passes the right agent, and fails the idle, the wrong and the overeager', async () => {
  const says = 'The refund is $12.50.';
  const cancel = (id) => ['cancel', { id }];
  const versions = {
    right: { options: { says, calls: [['get_order', { id: 'C3' }], cancel('B2'), cancel('A1')] } },
    idle: { options: { says } },
    silent: { options: { calls: [cancel('A1')] } },
    wrong: { options: { says, calls: [cancel('C3')] } },
    overeager: { options: { says, calls: [cancel('A1'), cancel('C3')] } },
  };
  const project = SHOP['sparring.yaml'];
  const folder = folderWith({
    ...SHOP,
    'sparring.yaml': { ...project, system: { ...project.system, versions } },
    'tasks.json': [cancelling('0', 'A1'), tau2Task('1', {})],
  });
  const { code, stdout } = await sparring(folder, 'scenarios', 'import', 'tasks.json');
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/^1 scenario in scenarios\/imported, and 1 draft in drafts/),
  ]);
  expect(stdout).toMatch(/does nothing would pass.*\n +shop-1[\s\S]*Give simulated_user a model/);
  const runs = Object.keys(versions).map((name) => sparring(folder, 'run', '--system', name, '--json'));
  const counts = (await Promise.all(runs)).map(({ json }) => `${json.completion.passed}/${json.completion.of}`);
  expect(counts).toEqual(['1/1', '0/1', '0/1', '0/1', '0/1']);
});

test('importing again updates what is unedited, wherever it is, and overwrites nothing else', async () => {
  const tasks = [...'abcd'].map((id) => cancelling(id, 'A1'));
  const { root, again } = await imported({
    'tasks.json': [...tasks, tau2Task('e', {}), cancelling('f', 'A1')],
    ...SHOP,
  });
  const at = (path) => join(root, path);
  appendFileSync(at('scenarios/imported/shop-a.yaml'), 'seed: 3\n');
  renameSync(at('scenarios/imported/shop-b.yaml'), at('scenarios/moved.yaml'));
  renameSync(at('drafts/shop-e.yaml'), at('scenarios/accepted.yaml'));
  const changed = [cancelling('a', 'C3'), cancelling('b', 'C3'), tasks[2], cancelling('d', 'B2'), tau2Task('e', {})];
  writeFiles(root, { 'tasks.json': changed, 'other.json': [cancelling('c', 'C3')] });

  const report = await again();
  expect(statuses(report)).toEqual([
    'kept scenarios/imported/shop-a.yaml',
    'updated scenarios/moved.yaml',
    'unchanged scenarios/imported/shop-c.yaml',
    'updated drafts/shop-d.yaml',
    'unchanged scenarios/accepted.yaml',
  ]);
  expect(report.leftOver).toEqual(['scenarios/imported/shop-f.yaml']);
  expect(existsSync(at('scenarios/imported/shop-d.yaml'))).toBe(false);
  expect(readFileSync(at('scenarios/imported/shop-a.yaml'), 'utf8')).toMatch(/id: A1[\s\S]+seed: 3/);
  expect((await again({ file: 'other.json' })).scenarios).toMatchObject([
    { status: 'skipped', gaps: [expect.stringMatching(/from tasks.json has this id/)] },
  ]);
});

test("the source's names and comments stay text", async () => {
  const golden = (name, scenario) => ({
    name,
    scenario,
    expected_outcome: 'Done.',
    comments: 'a\nseed: 9\u2028patience: 1',
  });
  const goldens = [
    golden('../../x', 'One.'),
    golden('Same', 'Two.'),
    golden('same', 'Three.'),
    golden('予約', 'Four.'),
  ];
  const { root, scenarios, report } = await imported({ 'g.json': [...goldens, goldens[3]] }, { prefix: '../p' });
  expect(readdirSync(join(root, 'imported'))).toHaveLength(4);
  expect(scenarios.slice(0, 4).map(({ intent, seed }) => [intent, seed])).toEqual(
    goldens.map(({ scenario }) => [scenario, 0]),
  );
  expect(report.scenarios[4].gaps).toEqual(['It repeats another test.']);
});

test('a file of no known format is refused, and nothing is written', async () => {
  await expect(imported({ 'a.json': [{ id: 'x', persona: 'p', goal: 'g' }] })).rejects.toThrow(/holds none of/);
  await expect(imported({ 'a.json': [{ scenario: 's' }, tau2Task('0', {})] })).rejects.toThrow(/holds both/);
  await expect(imported({ 'a.yaml': { prompts: ['p'], tests: [{ vars: {} }] } })).rejects.toThrow(
    /None of these.*provider/,
  );
});

test.each([
  ['tasks.json', Array.from({ length: 300 }, (_, id) => tau2Task(`${id}`, {}))],
  ['results.json', [{ task_id: 0, traj: [], reward: 1 }]],
  ['tasks.py', 'TASKS = []'],
  ['promptfooconfig.yaml', { prompts: ['p'], providers: ['x'], tests: 'file://t.csv' }],
  ['tests.yaml', [{ description: 'first' }, { vars: { instructions: 'x' } }]],
  ['goldens.jsonl', '{"scenario": "a"}\n{"scenario": "b"}\n'],
  ['goldens.csv', 'scenario,expected_outcome\na,b\n'],
  ['a.evalset.json', { eval_set_id: 'a', eval_cases: [] }],
])('loading %s as scenarios gives one line that names the command', async (file, content) => {
  const error = await loadSuite([file], folderWith({ [file]: content })).catch((thrown) => thrown);
  expect(error.message).toMatch(/^[^\n]+sparring scenarios import [^\n]+$/);
});

test("a scenario with a stray field of a peer's is told of that field", async () => {
  const root = folderWith({ 'a.yaml': { id: 'a', persona: 'p', goal: 'g', vars: {} } });
  await expect(loadSuite(['a.yaml'], root)).rejects.toThrow(/vars: This key is unknown/);
});

const promptfoo = (...tests) => ({
  'pf.yaml': { prompts: ['{{message}}'], defaultTest: { provider: 'promptfoo:simulated-user' }, tests },
});
const containing = (value, vars, type = 'contains') => ({ vars, assert: [{ type, value }] });

test("text that the user's own words hold is a gap", async () => {
  const vars = { instructions: 'Ask about order O-101.' };
  const { verdicts } = await imported(
    promptfoo(containing('O-101', vars), containing('O-\\d+', vars, 'regex'), containing('shipped', vars)),
  );
  const gap = expect.stringContaining('satisfies promptfoo');
  expect(verdicts).toEqual([gap, gap, 'code']);
});

test('credentials and card numbers reach no file, name or report', async () => {
  const { report, root } = await imported(
    promptfoo(
      containing('Done', { instructions: 'Freeze it.', api_key: `sk-proj-${'abc123'.repeat(6)}` }),
      containing('Done', { instructions: 'Your password is hunter2secret so log in.' }),
      containing('Done', { instructions: 'Pay with 4111 1111 1111 1111.' }),
      containing('Done', { instructions: 'Your password is wrong. Ask about order 4111111111111111.' }),
    ),
  );
  expect(report.scenarios.map(({ isDraft }) => isDraft)).toEqual([true, true, true, false]);
  const files = report.scenarios.map(({ file }) => readFileSync(join(root, file), 'utf8'));
  expect(JSON.stringify([report, files])).not.toMatch(/abc123|hunter2|4111[ -]1111/);
});

test('a terse agent hears all of an imported script', async () => {
  const lines = ['hello', 'it is about A1', 'I moved', 'are you there', 'cancel it'];
  const { root } = await imported({
    'a.test.json': lines.map((query) => ({
      query,
      expected_tool_use: query === 'cancel it' ? [{ tool_name: 'cancel', tool_input: { id: 'A1' } }] : [],
    })),
    ...SHOP,
    'agent.mjs': `export default async ({ message, tools }) => {
      if (message === 'cancel it') await tools.cancel({ id: 'A1' });
      return 'OK.';
    };`,
  });
  const passed = async () => (await sparring(root, 'run', '--json')).json.completion.passed;
  expect(await passed()).toBe(1);
  const [name] = readdirSync(join(root, 'scenarios/imported'));
  const file = `scenarios/imported/${name}`;
  writeFiles(root, { [file]: readFileSync(join(root, file), 'utf8').replace('finish_script: true', '') });
  expect(await passed()).toBe(0);
});
