import { cpSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mergeRuns, openShards } from '../../../src/features/shards/index.ts';
import { loadProject, openRun, reportOn, runSuite } from '../../../src/index.ts';
import { sparring } from '../../support/cli.ts';
import { folderWith } from '../../support/folders.ts';
import { cassettesOf, essenceOf, tripFiles } from '../../support/machines.ts';
import { startStandIn } from '../../support/stand-in.ts';

async function machines() {
  const model = await startStandIn();
  const machine = (files) => loadProject(folderWith({ ...tripFiles(model.url), ...files }));
  const shard = async (index, count, options, files) =>
    runSuite(await machine(files), { shard: { index, count }, ...options });
  return { model, machine, shard };
}

test('artifacts of a matrix merge into the run and the cassettes of a single machine', async () => {
  const { model, machine } = await machines();
  const single = await runSuite(await machine());
  const home = folderWith(tripFiles(model.url));
  for (const index of [2, 1]) {
    const folder = folderWith(tripFiles(model.url));
    const { json, code } = await sparring(folder, 'run', '--shard', `${index}/2`, '--json');
    expect([code, json.planned, json.selection]).toEqual([0, index === 1 ? 6 : 4, { shard: { index, count: 2 } }]);
    cpSync(join(folder, '.sparring'), join(home, `shards/job ${index}/.sparring`), { recursive: true });
  }
  const refused = await sparring(home, 'runs', 'merge', 'shards/job 2');
  expect([refused.code, refused.stderr]).toEqual([2, 'Shard 1/2 is missing.\n']);

  const { code, json } = await sparring(home, 'runs', 'merge', 'shards', '--json');
  expect([code, json.completion.passed, json.completion.of]).toEqual([0, 4, 10]);
  expect(essenceOf(openRun('latest', home))).toEqual(essenceOf(single));
  expect(Object.keys(cassettesOf(home))).toHaveLength(5);
  expect(cassettesOf(home)).toEqual(cassettesOf(single.root));
}, 60_000);

test('more shards than scenarios leave some empty, and a filter survives the merge', async () => {
  const { machine } = await machines();
  const project = await machine();
  const selection = { ids: ['trip-1', 'trip-4'] };
  const shards = [];
  for (const index of [1, 2, 3]) shards.push(await runSuite(project, { selection, shard: { index, count: 3 } }));
  expect(shards.map((run) => [reportOn(run).planned, run.manifest.status])).toEqual([
    [2, 'complete'],
    [2, 'complete'],
    [0, 'complete'],
  ]);
  const merged = mergeRuns(
    project,
    shards.flatMap(({ id }) => openShards(id, project.root)),
  );
  expect([merged.manifest.selection, [...merged.scenarios().keys()]]).toEqual([selection, ['trip-4', 'trip-1']]);
  await expect(runSuite(project, { shard: { index: 0, count: 3 } })).rejects.toThrow('numbered from 1');
});

test('refuses doubled and mismatched shards, and says which and what differs', async () => {
  const { model, machine, shard } = await machines();
  const home = await machine();
  const first = await shard(1, 2);
  const beside = async (...args) => {
    const other = await shard(...args);
    return () => mergeRuns(home, [other, first]);
  };
  expect(await beside(1, 2)).toThrow(/Shard 2\/2 is missing.\nShard 1\/2 is doubled. Keep one of: .*runs.*, .*runs/);
  expect(await beside(2, 3)).toThrow(/Shard 2\/3 \(.+\) differs from shard 1\/2 .* number of shards \(3, not 2\)\.$/);
  expect(await beside(2, 2, { replicates: 1, cassettes: 'no_record', selection: { ids: ['trip-*'] } })).toThrow(
    'in: selection of scenarios, replicates (1, not 2), cassette mode (no_record, not auto).',
  );
  const changed = tripFiles(model.url, { count: 4, settings: { now: '2027-01-01T00:00:00Z' } });
  expect(await beside(2, 2, {}, { ...changed, 'agent.mjs': 'export default () => "no"' })).toThrow(
    'in: agent, scenarios, clock.',
  );
  const [a, b, ...rest] = tripFiles(model.url)['trips.json'];
  expect(await beside(2, 2, {}, { 'trips.json': [b, a, ...rest] })).toThrow(/trip-5 is in .* different orders/);
  const whole = await runSuite(await machine());
  expect(() => mergeRuns(home, [whole])).toThrow('is not a shard');
  expect(() => openShards(whole.root)).toThrow('holds no run that was made with --shard');
  expect(readdirSync(home.root)).not.toContain('.sparring');
});

test('an incomplete shard gives a run that resumes without paying twice, and no_record writes no cassette', async () => {
  const { model, machine, shard } = await machines();
  const single = await runSuite(await machine());
  const { requests } = await model.stats();
  await model.reset();
  const stop = new AbortController();
  const onEvent = ({ type, turn }, id) => id === 'trip-2' && type === 'agent' && turn === 2 && stop.abort();
  const cut = await shard(2, 2, { cassettes: 'no_record', concurrency: 1, signal: stop.signal, onEvent });
  const home = await machine();
  const merged = mergeRuns(home, [await shard(1, 2, { cassettes: 'no_record' }), cut]);
  expect(merged.manifest.status).toBe('incomplete');
  expect(merged.manifest.stopped_because).toContain('Only 2 of 4 have a verdict in shard 2/2');

  const resumed = await runSuite(home, { resume: merged });
  expect([resumed.id, resumed.manifest.status]).toEqual([merged.id, 'complete']);
  expect(essenceOf(resumed).exported).toEqual(essenceOf(single).exported);
  expect((await model.stats()).requests).toBe(requests);
  expect(cassettesOf(home.root)).toEqual({});
});

test('a damaged cassette stops the merge and leaves no half run', async () => {
  const { machine, shard } = await machines();
  const only = await shard(1, 1);
  const home = await machine({ 'cassettes/trip-3.cassette.jsonl': '<<<<<<< HEAD\n' });
  expect(() => mergeRuns(home, [only])).toThrow('merge-conflict markers');
  expect(() => openRun('latest', home.root)).toThrow('no runs');
  writeFileSync(join(only.folder, 'scenarios.jsonl'), '');
  expect(() => mergeRuns(home, openShards(only.folder))).toThrow('Copy its whole folder again');
});
