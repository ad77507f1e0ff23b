import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { deriveScenarios } from '../../src/features/derive/index.ts';
import { loadProject } from '../../src/project/load.ts';
import { importPaths } from '../features/import/support.ts';
import { RULES } from '../support/engine.ts';
import { folderWith } from '../support/folders.ts';
import { publicData } from './support.ts';

test.for(['star/dialogues', 'duo-wow/ja', 'tau-bench-airline-gpt4o/gpt-4o-airline.json'])(
  'every conversation of %s gives a draft that loads',
  async (path) => {
    const folder = folderWith({
      'sparring.yaml': { scenarios: 'scenarios/', system: { agent: './agent.mjs', simulated_user: RULES } },
      'agent.mjs': 'export default () => "ok";',
    });
    const { run } = await importPaths(publicData(path), folder);
    await deriveScenarios(run, { sample: 1000, out: join(folder, 'scenarios') });
    const { entries } = (await loadProject(folder)).suite;
    expect(entries).toHaveLength(run.results().length);
    expect(entries.every((entry) => entry.scenario.tags.includes('simulated-origin'))).toBe(path.startsWith('tau'));
  },
);

test('public dialogues leak no annotated value as they were logged, and keep most of their lines', () => {
  const data = publicData('.');
  const rows = JSON.parse(
    execFileSync(process.execPath, ['bench/derive-privacy.mjs', data, '--json'], { stdio: 'pipe' }),
  );
  for (const name of ['STAR', 'SGD', 'tau-bench']) {
    const row = rows[`${name}, as logged`];
    expect([row.leaked, row['with --verbatim'] > 100]).toEqual([0, true]);
    expect(Number.parseInt(row['lines that may be copied'], 10)).toBeGreaterThan(55);
  }
});
