import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { audit, Budget, loadProject, measureNoise, runSuite } from '../../../src/index.ts';
import { sparring } from '../../support/cli.ts';
import { folderWith, writeFiles } from '../../support/folders.ts';
import { agentCalling, desk, failing, PRIVACY, projectFiles, scenarios, sound, wrapScoring } from './support.ts';

const crashing = (crashes) =>
  agentCalling((n, attempt) => {
    if (crashes(n, attempt)) throw new Error('The key is missing.');
    return ['book'];
  });

test('a crashed or filtered run replaces no baseline', async () => {
  const { root, save, read } = desk(scenarios(10));
  await save(sound());
  const saved = read('base.json');
  const unfit = [
    crashing(() => true),
    crashing((n) => n < 2),
    crashing((_, attempt) => attempt > 1),
    failing(() => true),
  ];
  for (const agent of unfit) expect(await save(agent)).toBeUndefined();
  await expect(save(sound(), { selection: { ids: ['s1'] } })).rejects.toThrow('9 scenarios that the filter leaves out');
  await expect(save(sound(), { shard: { index: 1, count: 2 } })).rejects.toThrow('shard');
  expect((await sparring(root, 'run', '--scenario', 's1', '--save-baseline', 'base.json')).code).toBe(2);
  expect(read('base.json')).toBe(saved);
  const part = { selection: { ids: ['s1'] }, file: join(root, 'part.json') };
  for (const _ of ['new', 'again']) expect((await save(sound(), part)).scenarios).toHaveLength(1);
});

test('a baseline in which nothing passed is no way to pass', async () => {
  const { root, file, save, read, run, against, gate } = desk(scenarios(40));
  await save(
    failing((n) => n === 0),
    { replicates: 1 },
  );
  const only = { selection: { ids: ['s0'] } };
  expect(
    (
      await against(
        failing(() => true),
        only,
      )
    ).check.outcome,
  ).toBe('insufficient_evidence');
  writeFiles(root, { 'base.json': read('base.json').replaceAll('"passed":true', '"passed":false') });
  expect(await against(failing(() => true))).toMatchObject({ check: { outcome: 'insufficient_evidence' } });
  const rules = [{ metric: 'completion', no_worse_than_baseline_by: 0.1 }];
  expect((await gate(await run(failing(() => true)), rules, file)).reasons).toEqual(['baseline_not_comparable']);
});

test.each([
  ['user', 'model', 'insufficient_evidence'],
  ['judge', 'model', 'insufficient_evidence'],
  ['user', 'fingerprint', 'no_regression'],
  ['agent', 'model', 'no_regression'],
])("a move of the %s's reported %s is said", async (role, what, outcome) => {
  const { save, against } = desk(scenarios(4));
  // One recorded call in each conversation, which a provider answers under that name.
  const report = (name) => {
    const model = async () => ({ usage: { inputTokens: 0, outputTokens: 0 }, reported: { [what]: name } });
    wrapScoring((score) => async (given) => {
      await given.recorder.call({ kind: role, setup: name, request: '' }, (meter) => meter(model)({}).then(() => ''));
      return score(given);
    });
  };
  report('march');
  expect((await save(sound())).reported_models).toEqual({ [role]: [{ [what]: 'march' }] });
  report('april');
  const { check } = await against(sound());
  expect(check.outcome).toBe(outcome);
  expect(check.comparison?.movedModels[0].after[0] ?? check.sentence).toMatch(/april|another model answered/);
});

const RELEASE = {
  require_validated_evaluators: false,
  rules: [
    { metric: 'completion', at_least: 0.7 },
    { metric: 'check', check: 'privacy', max_failures: 0 },
  ],
};

test('the gate refuses a run that is older than the agent, the suite or the checks', async () => {
  const files = { ...projectFiles(scenarios(20), { every_conversation: [PRIVACY] }), 'release.yaml': RELEASE };
  const root = folderWith(files);
  expect((await sparring(root, 'run', '--gate')).code).toBe(0);
  const edits = [
    [{ 'agent.mjs': 'export default () => "No.";' }, 'agent.mjs'],
    [{ 'suite.json': scenarios(21) }, 'the suite has changed'],
    [
      { 'sparring.yaml': { ...files['sparring.yaml'], every_conversation: [PRIVACY, { ...PRIVACY, id: 'b' }] } },
      'checks',
    ],
    [{ 'suite.json': scenarios(20, () => ({ tags: 'new' })), 'agent.mjs': `// Books.\n${files['agent.mjs']}` }],
  ];
  for (const [edit, cause] of edits) {
    writeFiles(root, { ...files, ...edit });
    const { code, json } = await sparring(root, 'gate', '--json');
    expect([code, json.reasons]).toEqual(cause ? [3, ['outdated_run']] : [0, []]);
    if (cause) expect(json.rules[0].sentence).toContain(cause);
  }
}, 60_000);

test('the gate shows the rules that were relaxed or removed since the baseline', async () => {
  const root = folderWith({
    ...projectFiles(scenarios(20), { every_conversation: [PRIVACY] }),
    'release.yaml': RELEASE,
  });
  await sparring(root, 'run', '--save-baseline', 'base.json');
  writeFiles(root, {
    'release.yaml': { ...RELEASE, minimum_kappa: 0.1, rules: [{ metric: 'completion', at_least: 0.5 }] },
  });
  expect((await sparring(root, 'gate', '--baseline', 'base.json', '--json')).json.relaxed).toEqual([
    '"completion at least 70%" is now "at least 50%"',
    '"check privacy with at most 0 failures" was removed',
    'minimum_kappa went from 0.6 to 0.1',
  ]);
}, 60_000);

test('no output replaces a file that is not ours, and each replaces its own', async () => {
  const mine = { 'notes.md': '## Run: how to\n', 'page.html': '<!doctype html>', 'save.mjs': 'f("sparring-baseline")' };
  const others = { 'todo.csv': 'id,passed\n7,\n', 'noise/desk.json': '{"format":"mine"}' };
  const { root, read } = desk(scenarios(2));
  writeFiles(root, { ...mine, ...others });
  const refuses = async (...args) => {
    const before = read(args.at(-1));
    const { code, stderr } = await sparring(root, ...(args[0] === 'noise' ? ['noise'] : args));
    expect([code, read(args.at(-1))]).toEqual([2, before]);
    expect(stderr).toContain(args.at(-1));
  };
  await refuses('run', '--junit', 'agent.mjs');
  await refuses('run', '--markdown', 'notes.md');
  await refuses('run', '--save-baseline', 'save.mjs');
  await refuses('noise', 'noise/desk.json');
  expect(existsSync(join(root, '.sparring'))).toBe(false);
  for (const _ of ['new', 'again']) {
    expect((await sparring(root, 'run', '--junit', 'j.xml', '--markdown', 's.md')).code).toBe(0);
    expect((await sparring(root, 'runs', 'export', '--out', 'e.jsonl')).code).toBe(0);
    expect((await sparring(root, 'view', '--out', 'v.html')).code).toBe(0);
  }
  await refuses('runs', 'export', '--out', 'suite.json');
  await refuses('view', '--out', 'page.html');
  await refuses('labels', 'export', '--out', 'todo.csv');
  await sparring(root, 'show', '--markdown', 'notes.md', { GITHUB_STEP_SUMMARY: 'notes.md' });
  expect(read('notes.md')).toMatch(/^## Run: how to\n## Run: 2 of 2 passed/);
}, 60_000);

test('a budget is kept, as limits or as an object', async () => {
  const project = await loadProject(desk(scenarios(10)).root);
  for (const limited of [{ maxCalls: 3 }, new Budget({ maxCalls: 3 }).keep()]) {
    let calls = 0;
    const report = await audit(project, { ...limited, agent: agentCalling(() => ++calls && ['book']) });
    expect([report.complete, calls]).toEqual([false, 3]);
  }
  expect(await measureNoise(project, { maxCalls: 15 })).toHaveProperty('failedRun');
  expect((await runSuite(project, { maxCalls: 3 })).manifest.stopped_because).toContain('budget of 3 calls');
  await expect(runSuite(project, new Budget({ maxCalls: 9 }).keep({ maxCalls: 3 }))).rejects.toThrow('one budget');
});

test('a headline counts the conversations that have no verdict', async () => {
  const { root } = desk(scenarios(5));
  expect((await sparring(root, 'run', '--max-calls', '1')).stdout).toMatch(
    /^1 of 5 passed, 4 unscored \(of the 1 scored/,
  );
});
