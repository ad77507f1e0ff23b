import { cpSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'vitest';
import { openRun } from '../../src/index.ts';
import { projectWith, sparring } from '../support/cli.ts';

export function retailProject() {
  const folder = projectWith({});
  cpSync('examples/tau2-retail', folder, { recursive: true, filter: (path) => basename(path) !== '.sparring' });
  return folder;
}

export async function replay(data, results) {
  const folder = join(retailProject(), 'replay');
  const { code, json, stderr } = await sparring(folder, 'run', '--json', { TAU2_DATA: data, TAU2_RESULTS: results });
  expect(code, stderr).toBe(0);
  return openRun(json.run_id, folder);
}
