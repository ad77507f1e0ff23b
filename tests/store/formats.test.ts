import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exportRun, loadProject, openRun, reportOn, runSuite } from '../../src/index.ts';
import { frozenProject } from './frozen.ts';

function raiseVersion(file) {
  writeFileSync(file, readFileSync(file, 'utf8').replace(/"version": ?1/, '"version":3'));
}

test('a run of format version 1 opens whole', () => {
  const run = openRun('latest', frozenProject('project-v1'));
  expect(reportOn(run)).toMatchObject({ completion: { passed: 1, of: 1 }, checks: [{ id: 'fare-first', pass: 1 }] });
  expect(run.initialState()).toEqual({ bookings: [] });
  expect(
    run
      .conversation(run.results()[0])
      .events.map(({ type }) => type)
      .join(),
  ).toBe('user,agent,user,tool,tool,agent');
});

test('a cassette of format version 1 still replays, with the prompts that the project pinned', async () => {
  const folder = frozenProject('project-v1');
  const frozen = [...exportRun(openRun('latest', folder))];
  expect([...exportRun(await runSuite(await loadProject(folder), { cassettes: 'replay' }))]).toEqual(frozen);
});

test('a newer run or cassette is refused', async () => {
  const folder = frozenProject('project-v1');
  const runs = join(folder, '.sparring/runs');
  raiseVersion(join(runs, readdirSync(runs)[0], 'run.json'));
  expect(() => openRun('latest', folder)).toThrow(/format version 3.*Upgrade Sparring/);
  raiseVersion(join(folder, 'cassettes/oslo.cassette.jsonl'));
  await expect(runSuite(await loadProject(folder))).rejects.toThrow(/format version 3.*Upgrade Sparring/);
});
