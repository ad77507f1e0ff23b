import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { runAgainst, saveBaseline } from '../../../src/features/baseline/index.ts';
import { compareRuns } from '../../../src/features/compare/index.ts';
import { loadProject } from '../../../src/project/load.ts';
import { runSuite } from '../../../src/run/execute.ts';
import { seededRandom } from '../../../src/stats/random.ts';
import { readBaseline } from '../../../src/store/baseline.ts';
import { openRun } from '../../../src/store/runs.ts';
import { sparring } from '../../support/cli.ts';
import { folderWith, writeFiles } from '../../support/folders.ts';
import { startModel, startStandIn } from '../../support/stand-in.ts';
import { agentOf, deskFiles, deskProject } from '../compare/support.ts';

const playedBy = (base_url) => ({ provider: 'openai_compatible', base_url, model: 'stand-in' });

async function baselineOf(project, { agent }, options = {}) {
  const { file } = await saveBaseline(project, await runSuite(project, { agent, ...options }), { agent, ...options });
  return readBaseline(file);
}

test('a baseline reruns only what has not failed, and saving the same outcomes changes nothing', async () => {
  const project = await deskProject(3);
  const passes = (n, attempt) => n === 0 || (n === 1 && attempt === 1);
  const first = agentOf(passes);
  const { file, scenarios } = await baselineOf(project, first);
  expect(first.held).toEqual([3, 2, 1]);
  expect(scenarios.map(({ reruns }) => reruns)).toEqual([{ passed: 2, of: 2 }, { passed: 0, of: 1 }, undefined]);
  const text = readFileSync(file, 'utf8');
  await baselineOf(project, agentOf(passes));
  expect(readFileSync(file, 'utf8')).toBe(text);
  // The reruns were picked by outcome, so they stay out of the rate.
  expect(compareRuns(readBaseline(file), openRun('latest', project.root)).base).toMatchObject({ passed: 2, of: 3 });
});

test('reruns confirm a broken scenario, clear a flaky one, and skip one that was flaky before', async () => {
  const project = await deskProject(40);
  const baseline = await baselineOf(
    project,
    agentOf((n, attempt) => n !== 2 || attempt === 1),
  );
  const candidate = agentOf((n, attempt) => n > 3 || (n === 1 && attempt === 2));
  const { run, check } = await runAgainst(project, baseline, candidate);
  expect(check).toMatchObject({ outcome: 'regression', comparison: { verdict: 'undecided', lost: 4 } });
  expect(check.suspects.map(({ scenario, status }) => `${scenario} ${status}`)).toEqual([
    's0 confirmed',
    's1 cleared',
    's3 suspected',
  ]);
  expect(candidate.held.slice(0, 5)).toEqual([20, 2, 1, 4, 1]);
  expect(openRun('latest', project.root).id).toBe(run.id);
});

test('nothing is rerun when nothing was lost, or when the suite is worse anyway', async () => {
  const project = await deskProject(20);
  const baseline = await baselineOf(
    project,
    agentOf(() => true),
  );
  for (const [broken, outcome] of [
    [0, 'no_regression'],
    [8, 'regression'],
  ]) {
    const candidate = agentOf((n) => n >= broken);
    expect((await runAgainst(project, baseline, candidate)).check.outcome).toBe(outcome);
    expect(candidate.total()).toBe(20);
  }
});

test('added and edited scenarios are listed, a filter removes none, and another instrument runs nothing', async () => {
  const project = await deskProject(10);
  const { agent, total } = agentOf(() => true);
  const baseline = await baselineOf(project, { agent });
  const filtered = await runAgainst(project, baseline, { agent, selection: { ids: ['s1'] } });
  expect(filtered.check).toMatchObject({ outcome: 'no_regression', unpaired: [] });

  const files = deskFiles(11);
  files['suite.json'][0].persona = 'Someone else';
  writeFiles(project.root, files);
  const edited = await loadProject(project.root);
  expect((await runAgainst(edited, baseline, { agent })).check).toMatchObject({
    outcome: 'no_regression',
    unpaired: [
      { scenario: 's0', differs: ['edited'] },
      { scenario: 's10', differs: ['added'] },
    ],
  });

  writeFiles(project.root, deskFiles(10, { provider: 'rules', max_turns: 2 }));
  const before = total();
  const { run, check } = await runAgainst(await loadProject(project.root), baseline, { agent });
  expect([run, check.outcome, total()]).toEqual([undefined, 'insufficient_evidence', before]);
  expect(check.sentence).toContain('the simulated user differs');
});

test('reruns meet new users and leave the cassettes alone; under replay they call nothing', async () => {
  const model = await startModel(() => 'I need help.');
  const project = await deskProject(4, playedBy(model.url));
  const baseline = await baselineOf(
    project,
    agentOf(() => true),
  );
  expect(new Set(model.requests.map(({ body }) => body.seed)).size).toBe(3);
  const [cassette] = readdirSync(project.cassetteFolder);
  expect(readFileSync(join(project.cassetteFolder, cassette), 'utf8').trim().split('\n')).toHaveLength(2);

  const { check } = await runAgainst(project, baseline, { ...agentOf((n) => n > 0), cassettes: 'replay' });
  expect(check.outcome).toBe('regression');
  expect(model.requests).toHaveLength(12);
});

test('a check whose reruns have no verdict neither passes nor fails, and an incomplete run is no baseline', async () => {
  let isDown = false;
  const model = await startModel(({ seed }) => (isDown && seed > 0 ? '' : 'I need help.'));
  const project = await deskProject(4, playedBy(model.url));
  const { agent } = agentOf(() => true);
  const baseline = await baselineOf(project, { agent });
  isDown = true;
  const { check } = await runAgainst(project, baseline, { ...agentOf((n) => n > 0) });
  expect(check).toMatchObject({ outcome: 'insufficient_evidence', suspects: [{ status: 'unscored' }] });

  const file = join(project.root, 'other.json');
  expect(await saveBaseline(project, await runSuite(project, { agent, replicates: 2 }), { file })).toBeUndefined();
  expect(existsSync(file)).toBe(false);
});

test('stopping early on a 15-point regression takes at most a quarter of the model calls', async () => {
  const server = await startStandIn();
  const project = await deskProject(400, playedBy(server.url));
  const options = { cassettes: 'no_record', replicates: 1 };
  const baseline = await baselineOf(
    project,
    agentOf((n) => n >= 8),
    options,
  );
  expect((await server.stats()).requests).toBe(400);
  await server.reset();
  const trials = 12;
  for (let trial = 0; trial < trials; trial++) {
    const { agent } = agentOf((n) => n < 332);
    // Another version of the agent draws another order.
    agent.toString = () => `v${trial}`;
    const { run, check } = await runAgainst(project, baseline, { ...options, agent, stopEarly: true });
    expect(run.manifest.status).toBe('stopped_early');
    expect(check).toMatchObject({ outcome: 'regression', comparison: { method: 'e_value', stoppedEarly: true } });
  }
  expect((await server.stats()).requests / trials).toBeLessThanOrEqual(100);
}, 60_000);

test('the early verdict does not depend on which conversations finish first', async () => {
  const project = await deskProject(200);
  const baseline = await baselineOf(
    project,
    agentOf(() => true),
    { replicates: 1 },
  );
  const figures = [];
  for (const slowPasses of [true, false]) {
    const { agent } = agentOf((n) => setTimeout(n % 4 > 0 === slowPasses ? 8 : 0, n % 4 > 0));
    const { pairs, lost, interval } = (await runAgainst(project, baseline, { agent, stopEarly: true })).check
      .comparison;
    figures.push({ pairs, lost, interval });
  }
  expect(figures[0]).toEqual(figures[1]);
  expect(figures[0].lost).toBe(8);
});

test('an unchanged agent is not held back: the run widens, and ends as a full one', async () => {
  const project = await deskProject(300);
  const baseline = await baselineOf(
    project,
    agentOf(() => true),
    { replicates: 1 },
  );
  const random = seededRandom(1);
  let [active, peak] = [0, 0];
  let onFull = () => {};
  const full = new Promise((resolve) => (onFull = resolve));
  const candidate = agentOf(async () => {
    peak = Math.max(peak, ++active);
    if (active === 64) onFull();
    // The last conversations wait for one another, so that the peak does not depend on the machine's speed.
    await (candidate.total() > 220 ? full : setTimeout(random() * 4));
    return active-- > 0;
  });
  const { run, check } = await runAgainst(project, baseline, { ...candidate, stopEarly: true });
  expect([peak, candidate.total(), run.manifest.status]).toEqual([64, 300, 'complete']);
  expect(run.manifest.stopped_because).toBeUndefined();
  expect(check).toMatchObject({ outcome: 'no_regression', comparison: { method: 'mcnemar', pairs: 300 } });
});

test('the commands save, check and report, and never replace another file', async () => {
  const folder = folderWith(deskFiles(10));
  const refused = await sparring(folder, 'run', '--save-baseline', 'suite.json');
  expect([refused.code, existsSync(join(folder, '.sparring'))]).toEqual([2, false]);
  expect((await sparring(folder, 'run', '--save-baseline', '--json')).json.baseline).toBe('baselines/desk.json');
  expect((await sparring(folder, 'run', '--against', 'baselines/desk.json')).code).toBe(0);

  const reports = ['--junit', 'out/j.xml', '--markdown', 'out/s.md'];
  const { code, json } = await sparring(folder, 'run', '--against', 'baselines/desk.json', ...reports, '--json', {
    BROKEN: '1',
  });
  expect([code, json.planned, json.against.outcome]).toEqual([1, 10, 'regression']);
  expect(readFileSync(join(folder, 'out/j.xml'), 'utf8')).toMatch(/name="s0".*\n.*<failure message="regressed/);
  expect(readFileSync(join(folder, 'out/s.md'), 'utf8')).toMatch(/^## ❌ Regression/);

  const capped = await sparring(folder, 'run', '--against', 'baselines/desk.json', '--max-calls', '14', '--json', {
    BROKEN: '1',
  });
  expect([capped.code, capped.json.scored, capped.json.against.suspects[0].status]).toEqual([3, 10, 'unscored']);

  const systems = await sparring(folder, 'compare', '--systems', '--json');
  expect(systems.json).toMatchObject({ verdict: 'worse', base: { system: 'desk' }, candidate: { system: 'broken' } });
  expect((await sparring(folder, 'compare', 'baselines/desk.json', '--json')).json.lost).toBe(8);
}, 60_000);
