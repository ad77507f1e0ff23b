import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from './folders.ts';

function runWith(declarations) {
  const cwd = folderWith({ 'a.test.js': `test('passes', () => {});\n${declarations}` });
  const args = ['run', '--globals', `--reporter=${resolve('tests/support/no-skips.ts')}`];
  return spawnSync(process.execPath, [resolve('node_modules/vitest/vitest.mjs'), ...args], { cwd, encoding: 'utf8' });
}

test('a run in which every test ran passes', () => {
  expect(runWith('')).toMatchObject({ status: 0, stderr: '' });
});

test('each way of not running a test is named, and fails the run', () => {
  const { status, stderr } = runWith(`
    test.skipIf(true)('declared', () => {});
    test('at run time', (context) => context.skip());
    test.todo('planned');
    describe.skip('suite', () => test('inside', () => {}));
    describe.todo('planned suite');`);
  const names = ['declared', 'at run time', 'planned', 'suite > inside', 'planned suite'];
  expect(stderr).toBe(names.map((name) => `Not run: a.test.js > ${name}\n`).join(''));
  expect(status).toBe(1);
});
