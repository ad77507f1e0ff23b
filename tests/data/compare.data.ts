import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sparring } from '../support/cli.ts';
import { folderWith } from '../support/folders.ts';
import { publicData } from './support.ts';

test("two agents on tau2-bench's airline tasks pair as its results say", async () => {
  const data = publicData('tau2-results-paired');
  const folder = folderWith();
  const files = readdirSync(data).filter((name) => name.endsWith('.json'));
  const imported = [];
  for (const file of files) imported.push((await sparring(folder, 'runs', 'import', join(data, file), '--json')).json);
  const [base, candidate] = [10, 13].map((passed) => imported.find((run) => run.completion.passed === passed).run_id);
  const { code, json } = await sparring(folder, 'compare', base, candidate, '--json');
  expect([code, json.pairs, json.gained, json.lost, json.verdict]).toEqual([0, 20, 6, 3, 'undecided']);
  expect(json.difference).toBeCloseTo(0.15, 6);
  expect(json.p).toBeCloseTo(0.5078, 4);
});
