import { expect, test } from 'vitest';
import { Budget, compareRuns, runAgainst, runSuite, saveBaseline } from '../../src/index.ts';
import { loadProject } from '../../src/project/load.ts';
import { resolveRun } from '../../src/run/resolve.ts';
import { projectOf, scenario } from '../support/diagnosis.ts';
import { folderWith } from '../support/folders.ts';

const scenarios = Array.from({ length: 6 }, (_, n) => scenario(`s${n}`));
const agent = ({ tools }) => tools.book({ to: 'OSL' }).then(() => 'Booked.');
const adapter = { open: (_start, host) => ({ send: () => agent(host) }) };
const middleware = [() => ({ tool: (call, next) => next(call) })];

test('a conversation that a budget does not admit runs no hook and is not stored', async () => {
  const project = await projectOf(scenarios);
  const started = [];
  project.hooks = { setup: ({ id }) => void started.push(id) };
  const run = await runSuite(project, { agent, maxCalls: 2 });
  expect(run.manifest.status).toBe('incomplete');
  expect([started, run.results().map(({ verdict }) => verdict.passed)]).toEqual([
    ['s0', 's1'],
    [true, true],
  ]);
});

test('runs that share a budget at the same time wait for each other, and keep it together', async () => {
  const project = await projectOf(scenarios);
  const budget = new Budget({ maxCalls: 9 });
  const runs = await Promise.all([1, 2].map(() => runSuite(project, budget.keep({ agent }))));
  expect([runs.flatMap((run) => run.results()).length, budget.spent.calls]).toEqual([9, 9]);
});

test('a run that waits to be admitted goes on when told, and can be interrupted', async () => {
  const project = await projectOf(scenarios);
  let asked = 0;
  const admit = (_job, { askAgain }) => ++asked > 1 || Boolean(void setTimeout(askAgain));
  expect((await runSuite(project, { agent, admit })).manifest.status).toBe('complete');
  const stop = new AbortController();
  const never = () => Boolean(void setTimeout(() => stop.abort()));
  const run = await runSuite(project, { agent, admit: never, signal: stop.signal });
  expect([run.manifest.status, run.results()]).toEqual(['interrupted', []]);
});

test('a spec is plain data that resolves to the same run, with no agent loaded', async () => {
  const project = await loadProject(
    folderWith({
      'sparring.yaml': { scenarios: 's.json', system: { agent: './agent.mjs', simulated_user: { provider: 'rules' } } },
      's.json': scenarios,
      'agent.mjs': 'throw new Error("loaded"); export default () => ""',
    }),
  );
  const variation = { purpose: 'rerun', scenarios: ['s3', 's1'], firstReplicate: 4 };
  const { spec, run, entries } = await resolveRun(project, { replicates: 2 }, variation);
  const rebuilt = await resolveRun(project, {}, JSON.parse(JSON.stringify(spec)));
  expect([rebuilt.run, rebuilt.entries]).toEqual([run, entries]);
  expect(entries.map((entry) => entry.scenario.id)).toEqual(['s3', 's1']);
});

test.each([
  ['middleware', { agent, middleware }],
  ['adapter', { adapter }],
])('a run with its own %s is never mixed with one without', async (part, own) => {
  const project = await projectOf(scenarios);
  const cut = await runSuite(project, { ...own, maxCalls: 2 });
  await expect(runSuite(project, { agent, resume: cut })).rejects.toThrow(part);
  const run = await runSuite(project, { ...own, resume: cut });
  const baseline = await saveBaseline(project, run, { ...own, replicates: 1, file: `${project.root}/base.json` });
  const refused = await runAgainst(project, baseline, { agent });
  expect([refused.run, refused.check.sentence]).toEqual([undefined, expect.stringContaining(part)]);
  expect((await runAgainst(project, baseline, own)).check.outcome).toBe('no_regression');
  expect(compareRuns(await runSuite(project, { agent }), run).comparable).toBe(false);
});
