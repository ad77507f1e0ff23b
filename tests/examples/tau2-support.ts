import { cpSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'vitest';
import { openRun } from '../../src/index.ts';
import { projectWith, sparring } from '../support/cli.ts';

export const retailProject = () => exampleProject('tau2-retail');

export function exampleProject(name) {
  const folder = projectWith({});
  cpSync(`examples/${name}`, folder, { recursive: true, filter: (path) => basename(path) !== '.sparring' });
  return folder;
}

export async function replay(data, results, example = 'tau2-retail') {
  const folder = join(exampleProject(example), 'replay');
  const { code, json, stderr } = await sparring(folder, 'run', '--json', { TAU2_DATA: data, TAU2_RESULTS: results });
  expect(code, stderr).toBe(0);
  return openRun(json.run_id, folder);
}
