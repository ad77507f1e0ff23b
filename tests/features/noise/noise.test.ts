import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compareRuns } from '../../../src/features/compare/index.ts';
import { writeNoiseFloor } from '../../../src/features/noise/file.ts';
import { measureNoise } from '../../../src/features/noise/index.ts';
import { renderNoise } from '../../../src/features/noise/render.ts';
import { planSuite } from '../../../src/features/plan/index.ts';
import { runSuite } from '../../../src/run/execute.ts';
import { openRun } from '../../../src/store/runs.ts';
import { sparring } from '../../support/cli.ts';
import { folderWith } from '../../support/folders.ts';
import { startModel } from '../../support/stand-in.ts';
import { agentOf, deskFiles, deskProject, INSTRUMENT, storeRun, times } from '../compare/support.ts';

const STILL = { agent: 0, user: 0, tools: 0, verdict: 0 };

test('names the spread, the flaky scenarios and their source, and runs once where no model plays', async () => {
  const project = await deskProject(40);
  const { agent, total } = agentOf((n, attempt) => n > 2 || attempt !== (n === 2 ? 4 : 2));
  const report = await measureNoise(project, { agent });
  expect(report.replayed).toMatchObject({
    passed: [40, 38, 40, 39, 40],
    floor: { scenarios: 2, share: 0.05 },
    moved: { ...STILL, agent: 3 },
  });
  expect(report.replayed.flaky.map(({ id }) => id)).toEqual(['s0', 's1', 's2']);
  expect([report.fresh, total()]).toEqual([undefined, 200]);
  expect(renderNoise(report)).toContain('differ by up to 2 scenarios (5 points)');
  expect(() => openRun('latest', project.root)).toThrow(/no runs/);

  const [base, candidate] = [await runSuite(project, { agent }), await runSuite(project, { agent })];
  expect(compareRuns(base, candidate).noiseFloor).toMatchObject({ scenarios: 2, users: 'replayed', runs: 5 });
});

test('a user that wanders shows only afresh, and the committed cassettes stay as they were', async () => {
  const model = await startModel((_, count) => (count % 2 ? 'I need help.' : 'Help me, please.'));
  const project = await deskProject(3, { provider: 'openai_compatible', base_url: model.url, model: 'stand-in' });
  await runSuite(project, { selection: { ids: ['s0'] } });
  const cassettes = () =>
    readdirSync(project.cassetteFolder).map((name) => readFileSync(join(project.cassetteFolder, name), 'utf8'));
  const before = cassettes();
  const { replayed, fresh } = await measureNoise(project, { runs: 2, concurrency: 1 });
  expect([replayed.moved, fresh.moved]).toEqual([STILL, { ...STILL, user: 3 }]);
  expect(model.requests).toHaveLength(1 + 2 + 2 * 3);
  expect(cassettes()).toEqual(before);
});

test('a live tool that moves is named, unless its values are declared volatile', async () => {
  const tools = `let next = 100;
    export default { finish: { record: false, readOnly: true, call: () => ({ reference: 'R' + next++ }) } };`;
  const movedWith = async (cassettes) => {
    const settings = { ...deskFiles(2)['sparring.yaml'], cassettes };
    const project = await deskProject(2, undefined, { 'tools.mjs': tools, 'sparring.yaml': settings });
    return (await measureNoise(project, { runs: 2 })).replayed.moved;
  };
  expect(await movedWith({})).toEqual({ ...STILL, tools: 2 });
  expect(await movedWith({ volatile_fields: ['reference'] })).toEqual(STILL);
});

test('stores no floor for a part of the suite, or from a run that broke down', async () => {
  const project = await deskProject(3);
  expect((await measureNoise(project, { selection: { ids: ['s0'] } })).file).toBeUndefined();
  expect((await measureNoise(project, { signal: AbortSignal.abort() })).failedRun.manifest.status).toBe('interrupted');
  expect(readdirSync(project.root)).not.toContain('noise');
});

test('a verdict must clear the floor of its own setup, and the fresh one if the candidate missed', () => {
  const root = folderWith();
  const flaky = (count) => Array.from({ length: count }, (_, n) => ({ id: `s${n}`, passed: [1, 0] }));
  const measured = (count) => ({ passed: [40, 40 - count], moved: STILL, flaky: flaky(count) });
  writeNoiseFloor({
    file: join(root, 'noise/desk.json'),
    ...{ suite_digest: 'suite', replicates: 1, system: { name: 'desk', digest: 'v1' }, instrument: INSTRUMENT },
    ...{ scenarios: 40, replayed: measured(2), fresh: measured(7) },
  });
  const compare = (lost, options) =>
    compareRuns(storeRun(root, times('P', 40), options), storeRun(root, times('F', lost, 'P', 40 - lost), options));
  const missed = { result: (n) => ({ cassette: { user: { hits: n % 2, misses: 1 - (n % 2), stale: 0 } } }) };
  expect(compare(7)).toMatchObject({ verdict: 'worse', noiseFloor: { scenarios: 2 } });
  expect(compare(7, missed)).toMatchObject({ verdict: 'undecided', undecidedBecause: 'noise_floor', missRate: 0.5 });
  expect(compare(8, missed).verdict).toBe('worse');
  expect(compare(7, { ...missed, suite_digest: 'other' }).noiseFloor).toBeNull();
  expect(compare(7, { ...missed, instrument: { ...INSTRUMENT, checks: 'other' } }).noiseFloor).toBeNull();
});

test('plan reads the rate and the discordance from runs, and says what it assumed', async () => {
  const root = folderWith();
  const { json } = await sparring(root, 'plan', '--rate', '87%', '--effect', '0.09', '--json');
  expect(json).toMatchObject({ independent: 279, rate_from: 'given', discordance_from: 'assumed' });

  const [base, run] = [storeRun(root, times('P', 36, 'F', 4)), storeRun(root, times('F', 2, 'P', 38))];
  const plan = planSuite({ base, run });
  expect(plan).toMatchObject({ rate: 0.95, discordance: 0.15, discordanceFrom: 'observed', scenarios: 40 });
  expect(plan.paired).toBeGreaterThan(plan.pairedAtBest);
  expect(planSuite({ base, run, effect: plan.smallestEffect }).paired).toBeCloseTo(40, -0.5);
  expect(planSuite({ run: storeRun(root, 'PF PP') }).discordance).toBe(0.5);
  expect(planSuite({ scenarios: 5 }).smallestEffect).toBeNull();
});
