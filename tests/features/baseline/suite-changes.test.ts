import { expect, test } from 'vitest';
import { drawSample, setLabel } from '../../../src/features/labels/index.ts';
import { samplePath } from '../../../src/features/labels/samples.ts';
import {
  compareRuns,
  loadProject,
  measureNoise,
  openBase,
  planSuite,
  realismOf,
  reportOn,
} from '../../../src/index.ts';
import { ruling, startJudge, TONE } from '../../judge/support.ts';
import { folderWith, writeFiles } from '../../support/folders.ts';
import { agentCalling, desk, failing, PRIVACY, projectFiles, scenarios, sound } from './support.ts';

const LAX = [{ metric: 'completion', at_least: 0.1 }];
const REALISM = 'simulated_user_realistic';
const editing = (fields) => scenarios(20, (n) => (n === 0 ? fields : {}));

test.each([
  ['retagged and failing', editing({ tags: 'other' }), true, 'regression', []],
  ['edited and failing', editing({ persona: 'Another' }), true, 'regression', ['edited lost']],
  ['edited and passing', editing({ persona: 'Another' }), false, 'no_regression', ['edited undefined']],
  ['renamed and failing', editing({ id: 'zero' }), true, 'regression', ['renamed undefined']],
  ['renamed and passing', editing({ id: 'zero' }), false, 'no_regression', ['renamed undefined']],
  [
    'renamed, edited and failing',
    editing({ id: 'zero', persona: 'Another' }),
    true,
    'insufficient_evidence',
    ['added failing', 'removed unchecked'],
  ],
  ['removed', scenarios(20).slice(1), false, 'insufficient_evidence', ['removed unchecked']],
  [
    'new and failing',
    [...scenarios(20), { ...scenarios(1)[0], id: 'new', context: { n: 20 } }],
    20,
    'insufficient_evidence',
    ['added failing'],
  ],
  ['new and passing', scenarios(21), false, 'no_regression', ['added undefined']],
])('a scenario that is %s', async (_, suite, fails, outcome, changes) => {
  const { file, save, edit, against, gate } = desk(editing({ tags: 'first' }));
  await save(sound());
  edit(suite);
  const { run, check } = await against(failing((n) => n === (fails === true ? 0 : fails)));
  expect(check.outcome).toBe(outcome);
  expect(check.comparison.changes.map(({ change, concern }) => `${change} ${concern}`)).toEqual(changes);
  const isOfConcern = check.comparison.changes.some(({ concern }) => concern);
  expect((await gate(run, LAX, file)).reasons).toEqual(isOfConcern ? ['suite_changed'] : []);
});

test('a suite that is edited throughout is still run, and saving again accepts a loss', async () => {
  const { save, edit, against } = desk(scenarios(10));
  await save(sound());
  edit(scenarios(10, () => ({ opening_utterance: 'hello' })));
  expect((await against(sound())).check.outcome).toBe('no_regression');
  const agent = failing((n) => n < 2);
  expect((await against(agent)).check.sentence).toContain('2 edited scenarios passed before and failed now');
  await save(agent);
  expect((await against(agent)).check.outcome).toBe('no_regression');
});

test('taking a check away, by an edit or by the tag of a rubric, does not pass', async () => {
  const { judge } = await startJudge(() => [ruling('3', 'Done.')]);
  const settings = {
    judge,
    rubrics: [{ ...TONE, tags: ['judged'] }],
  };
  const suite = (first) => scenarios(4, (n) => ({ tags: 'judged', constraints: [PRIVACY], ...(n === 0 && first) }));
  const { save, edit, against } = desk(suite(), settings);
  expect(await save(sound())).toBeDefined();
  for (const [first, dropped] of [
    [{ tags: 'other' }, 'tone'],
    [{ constraints: [] }, 'privacy'],
  ]) {
    edit(suite(first));
    expect((await against(sound())).check).toMatchObject({
      outcome: 'insufficient_evidence',
      comparison: { changes: [{ scenario: 's0', change: 'edited', droppedChecks: [dropped] }] },
    });
  }
});

test('labels and the noise floor outlive a change of tags', async () => {
  const { root, run, edit } = desk(scenarios(20, () => ({ tags: 'first' })));
  await measureNoise(await loadProject(root), { runs: 2 });
  for (const { id } of drawSample(await run(), REALISM).items) setLabel(root, { rater: 'model', id, passed: true });
  edit(scenarios(20, () => ({ tags: 'second' })));
  const [base, candidate] = [await run(), await run()];
  expect(realismOf(candidate)).toMatchObject({ validated: true, sampled: 20 });
  expect(compareRuns(base, candidate).noiseFloor).toMatchObject({ runs: 2 });
});

test('a merge of two samples counts each scenario once, and keeps a rejection', async () => {
  const branches = [];
  for (const agent of [sound(), failing(() => true)]) {
    const branch = desk(scenarios(12));
    const stored = await branch.run(agent);
    const sample = drawSample(stored, REALISM);
    branches.push({ ...branch, stored, sample, name: samplePath('', sample) });
  }
  const [ours, theirs] = branches;
  const added = theirs.read(theirs.name).replace(/.*\n/, '');
  writeFiles(ours.root, { [ours.name]: ours.read(ours.name) + added + added });
  const ids = branches.flatMap(({ sample }) => sample.items.map(({ id }) => id));
  for (const id of ids) setLabel(ours.root, { rater: 'model', id, passed: id !== ids.at(-1) });
  expect(new Set(ids).size).toBe(24);
  expect(realismOf(ours.stored)).toMatchObject({ validated: false, sampled: 12, realistic: 11 });
});

test.each([
  ['gone.yaml', ''],
  ['gone.yaml', '# - { id: a }\n'],
  ['gone.yaml', '\ufeff---\r\n'],
  ['gone.yaml', '[]'],
  ['gone.json', '[]'],
  ['gone.jsonl', '\n\n'],
  ['gone.csv', 'id,persona,goal\r\n,,\r\n'],
  ['gone.csv', ''],
  ['gone.mjs', 'export default [];'],
])('an emptied %s is refused by name: %j', async (name, text) => {
  const files = { ...projectFiles([], { scenarios: 'suite' }), 'suite/a.json': scenarios(1), [`suite/${name}`]: text };
  await expect(loadProject(folderWith(files))).rejects.toThrow(`suite/${name}`);
});

test('variants are one observation in a comparison, an early stop, the gate, turns, the plan and a sample', async () => {
  // The second of each task's scenarios varies the first, and the others vary that variant.
  const variant = (n) => (n % 8 === 0 ? {} : { variant: { of: `s${n - (n % 8) + (n % 8 > 1 ? 1 : 0)}`, kind: 'k' } });
  const { file, save, run, against, gate } = desk(scenarios(160, variant));
  await save(sound(), { replicates: 1 });
  const [base, threeTasks] = [await run(sound()), await run(failing((n) => n < 24))];
  for (const from of [base, openBase(file)]) {
    expect(compareRuns(from, threeTasks)).toMatchObject({ verdict: 'undecided', lost: 24, clusters: 20, p: 0.25 });
  }
  expect(compareRuns(base, threeTasks).perTurn.tests.map(({ verdict }) => verdict)).not.toContain('worse');
  const { completion, perTurn } = reportOn(threeTasks);
  expect(perTurn.goal[0].reached.interval).toEqual(completion.interval);
  const strict = [{ metric: 'completion', no_worse_than_baseline_by: 0.05 }];
  expect((await gate(base, strict, file)).reasons).toEqual(['suite_too_small']);
  expect(planSuite({ run: base }).scenarios).toBe(20);
  expect(drawSample(base, REALISM).items).toHaveLength(20);
  const { check } = await against(
    failing(() => true),
    { stopEarly: true },
  );
  expect(check).toMatchObject({ outcome: 'regression', comparison: { method: 'e_value', clusters: 8, pairs: 64 } });
});

const smoke = (first) => scenarios(8, (n) => ({ tags: n < 6 ? 'smoke' : 'slow', ...(n === 0 && first) }));
const SMOKE = { selection: { tags: ['smoke'] } };

test.each([
  ['retagged out of', smoke({ tags: 'smoek' }), 'insufficient_evidence', ['s0 removed']],
  ['deleted from', smoke().slice(1), 'insufficient_evidence', ['s0 removed']],
  ['renamed within', smoke({ id: 'zero' }), 'no_regression', ['zero renamed']],
  ['deleted outside', smoke().slice(0, -1), 'no_regression', []],
])('a scenario that is %s the filter', async (_, suite, outcome, changes) => {
  for (const saved of [SMOKE, {}]) {
    const { save, edit, against } = desk(smoke());
    await save(sound(), saved);
    edit(suite);
    const { check } = await against(sound(), SMOKE);
    expect(check.outcome).toBe(outcome);
    expect(check.comparison.changes.map(({ scenario, change }) => `${scenario} ${change}`)).toEqual(changes);
  }
});

test.each([
  [
    'narrows a critical check',
    { constraints: [{ ...PRIVACY, checker: { ...PRIVACY.checker, with: { x: 1 } } }] },
    ['privacy'],
  ],
  ['makes a check not critical', { constraints: [{ ...PRIVACY, critical: false }] }, ['privacy']],
  ['empties the goal', { goal: { book: [] } }, ["the goal's book"]],
  ['changes only the persona', { persona: 'Another' }, undefined],
])('an edit that %s', async (_, fields, changed) => {
  const { save, edit, against } = desk(editing({ constraints: [PRIVACY] }));
  await save(sound());
  edit(editing({ constraints: [PRIVACY], ...fields }));
  const { check } = await against(failing((n) => n === 0 && 'goal' in fields));
  expect(check.outcome).toBe(changed ? 'insufficient_evidence' : 'no_regression');
  expect(check.comparison.changes.map(({ changedRequirements }) => changedRequirements)).toEqual([changed]);
});

test('a critical check that is narrowed in a failing scenario does not hide the breach that it would have seen', async () => {
  const { save, edit, against } = desk(editing({ constraints: [PRIVACY] }));
  await save(failing((n) => n === 0));
  edit(editing({ constraints: [{ ...PRIVACY, checker: { ...PRIVACY.checker, with: { x: 1 } } }] }));
  const { check } = await against(agentCalling((n) => (n === 0 ? ['leak'] : ['book'])));
  expect(check.outcome).toBe('insufficient_evidence');
  expect(check.comparison.changes).toMatchObject([{ scenario: 's0', changedRequirements: ['privacy'] }]);
});
