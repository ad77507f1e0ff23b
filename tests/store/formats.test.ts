import { cpSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exportRun, loadProject, openRun, reportOn, runSuite } from '../../src/index.ts';
import { folderWith } from '../support/folders.ts';

/** A run and a cassette as version 0.1.0 stored them. Never regenerate them: later releases must keep opening these. */
function frozenProject() {
  const folder = folderWith({ '.sparring/.gitignore': '*' });
  cpSync('tests/fixtures/formats/project-v1', folder, { recursive: true });
  renameSync(join(folder, 'runs'), join(folder, '.sparring/runs'));
  return folder;
}

function raiseVersion(file) {
  writeFileSync(file, readFileSync(file, 'utf8').replace(/"version": ?1/, '"version":3'));
}

test('a run of format version 1 opens whole', () => {
  const run = openRun('latest', frozenProject());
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
  const folder = frozenProject();
  const frozen = [...exportRun(openRun('latest', folder))];
  expect([...exportRun(await runSuite(await loadProject(folder), { cassettes: 'replay' }))]).toEqual(frozen);
});

test('a newer run or cassette is refused', async () => {
  const folder = frozenProject();
  const runs = join(folder, '.sparring/runs');
  raiseVersion(join(runs, readdirSync(runs)[0], 'run.json'));
  expect(() => openRun('latest', folder)).toThrow(/format version 3.*Upgrade Sparring/);
  raiseVersion(join(folder, 'cassettes/oslo.cassette.jsonl'));
  await expect(runSuite(await loadProject(folder))).rejects.toThrow(/format version 3.*Upgrade Sparring/);
});
