import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findSample, ratingItems } from '../../src/features/labels/index.ts';
import { readLabels } from '../../src/features/labels/store.ts';
import { exportRun, listRuns, loadProject, openRun, rescore, runSuite, startViewer } from '../../src/index.ts';
import { digestUser } from '../../src/user/simulator.ts';
import { sparring } from '../support/cli.ts';
import { frozenProject } from './frozen.ts';

/**
 * Five runs that 0.1.0 stored, with labels for the last and what its `runs export` printed. The rule-played user has
 * another version now, though it says the same here. `asToday` gives the runs that version, so that they may be joined.
 */
async function version1({ asToday = false } = {}) {
  const folder = frozenProject('rich-v1');
  const version = digestUser((await loadProject(folder)).users[0]);
  for (const { folder: own, manifest } of asToday ? listRuns(folder) : []) {
    const file = join(own, 'run.json');
    writeFileSync(file, readFileSync(file, 'utf8').replaceAll(manifest.simulated_user?.version ?? version, version));
  }
  const [whole, imported, secondShard, firstShard, unfinished] = listRuns(folder);
  const exported = readFileSync(join(folder, 'exported.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return { folder, whole, imported, shards: [firstShard, secondShard], unfinished, exported };
}

const recordsOf = (run) =>
  Object.fromEntries(run.results().map((result) => [result.scenario, run.conversation(result)]));
const verdictsOf = (run) =>
  run.results().map(({ verdict }) => verdict.checks.map(({ id, outcome, turn }) => [id, outcome, turn]));

test('records and results are read in the form of version 2', async () => {
  const { whole, imported, exported } = await version1();
  const { kept, crash, member } = recordsOf(whole);
  expect(kept.events.flatMap(({ line }) => line ?? [])).toEqual([
    { kind: 'opening' },
    { kind: 'interruption' },
    { kind: 'constraint', id: 'no:upgrades' },
  ]);
  expect(kept.events.filter(({ type }) => type === 'tool')).toMatchObject([{ name: 'book', by: 'agent' }]);
  const undelivered = [
    { turn: 2, line: { kind: 'interruption' } },
    { turn: 3, line: { kind: 'constraint', id: 'no-upgrades' } },
  ];
  for (const line of [crash, whole.results()[2]]) {
    expect(line).toMatchObject({ error: 'No such airport.', error_code: 'unknown', undelivered });
  }
  expect(member).toMatchObject({ facts: { loyalty_number: 'K7' }, context: { tier: 'gold' } });
  expect(recordsOf(imported).chat.events[1]).toMatchObject({ name: 'book', by: 'agent', result: { reference: 1 } });
  expect([...exportRun(whole)]).toEqual(exported);
});

test('show and the viewer name its scripted lines', async () => {
  const { folder, whole } = await version1();
  expect((await sparring(folder, 'show', 'latest', 'kept')).stdout).toContain('(scripted, constraint no:upgrades)');
  expect((await sparring(folder, 'show', 'latest', 'crash')).stdout).toMatch(/turn 3 +constraint no-upgrades/);
  const viewer = await startViewer({ root: folder, port: 0 });
  onTestFinished(viewer.close);
  const response = await fetch(new URL(`/api/conversation?run=${whole.id}&scenario=kept&replicate=0`, viewer.url));
  expect(await response.text()).toContain('"line":{"kind":"constraint","id":"no:upgrades"}');
});

test('it pairs with a run of version 2, and nothing differs', async () => {
  const { folder, whole, exported } = await version1({ asToday: true });
  const today = await runSuite(await loadProject(folder));
  expect([whole.manifest.version, today.manifest.version]).toEqual([1, 2]);
  expect([...exportRun(today)]).toEqual(exported);
  const { code, json } = await sparring(folder, 'compare', whole.id, today.id, '--json');
  expect({ code, ...json }).toMatchObject({ code: 0, comparable: true, pairs: 4, flipped: [] });
});

test("it is not paired with a run of today's rule-played user, and the reason is named", async () => {
  const { folder, whole } = await version1();
  const today = await runSuite(await loadProject(folder));
  const { code, stdout } = await sparring(folder, 'compare', whole.id, today.id);
  expect([code, stdout]).toEqual([3, expect.stringContaining('simulated user')]);
});

test('a rescore finds the turns at which constraints were stated, and is stored as version 2', async () => {
  const { folder, whole } = await version1();
  const again = await rescore(await loadProject(folder), whole);
  expect(verdictsOf(again)).toEqual(verdictsOf(whole));
  expect(verdictsOf(again)[1]).toEqual([['no-upgrades', 'fail', 3]]);
  expect(again.manifest.version).toBe(2);
});

test('resuming adds lines of version 2 to those of version 1, and raises the version', async () => {
  const { folder, unfinished, exported } = await version1({ asToday: true });
  expect((await sparring(folder, 'run', '--resume', unfinished.id)).stderr).not.toMatch(/cannot/i);
  const resumed = openRun(unfinished.id, folder);
  expect(resumed.manifest).toMatchObject({ status: 'complete', version: 2 });
  expect([...exportRun(resumed)]).toEqual(exported);
  expect(Object.values(recordsOf(resumed)).map(({ events }) => events[0].line.kind)).toEqual(Array(4).fill('opening'));
});

test('a shard of version 1 merges with one of either version', async () => {
  const { folder, shards, exported } = await version1({ asToday: true });
  const { json } = await sparring(folder, 'run', '--shard', '2/2', '--json');
  for (const second of [shards[1].id, json.run_id]) {
    const { stderr } = await sparring(folder, 'runs', 'merge', shards[0].id, second);
    const merged = openRun('latest', folder);
    expect(merged.manifest, stderr).toMatchObject({ version: 2, merged_from: [shards[0].id, second] });
    expect([...exportRun(merged)]).toEqual(exported);
  }
});

test('a fork stays on the recorded path, and keeps the stated constraint', async () => {
  const { folder, whole } = await version1();
  const { stderr } = await sparring(folder, 'fork', whole.id, 'broken', '--turn', '3', '--branches', '1');
  const [branches] = listRuns(folder, { all: true });
  expect(branches.manifest.purpose, stderr).toBe('fork');
  expect(verdictsOf(branches)).toEqual([[['no-upgrades', 'fail', 3]]]);
});

test('its labels attach to it', async () => {
  const { folder, whole } = await version1();
  const labelled = [...readLabels(folder).values()].map(({ id }) => id).sort();
  expect(labelled).toHaveLength(4);
  const idsIn = (run) =>
    ratingItems(folder, findSample(run))
      .items.map(({ id }) => id)
      .sort();
  expect(idsIn(whole)).toEqual(labelled);
});

test('the frozen run of version 2 opens as it was stored', () => {
  const run = openRun('latest', frozenProject('rich-v2'));
  const stored = readFileSync(join(run.folder, 'conversations.jsonl'), 'utf8').trim().split('\n');
  expect(Object.values(recordsOf(run))).toEqual(stored.map((line) => JSON.parse(line)));
  expect(run.results().map(({ error_code }) => error_code)).toEqual([undefined, undefined, 'agent_failed', undefined]);
});
