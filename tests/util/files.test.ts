import { chmodSync, existsSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { RunWriter } from '../../src/store/run-writer.ts';
import { addRemedy, replaceFile } from '../../src/util/files.ts';
import { updateFile, waitUntilUnlocked } from '../../src/util/update-file.ts';
import { sleep, virtualClock } from '../support/clock.ts';
import { folderWith } from '../support/folders.ts';

const NOBODY = 65534;

test.each([
  ['a run', '.sparring/runs', (root) => RunWriter.create(root, { suite_digest: 'x' })],
  ['a file', 'baselines/a.json', (root) => replaceFile(join(root, 'baselines/a.json'), '{}')],
])('%s in a read-only folder names the path and the remedy', (_, path, write) => {
  const root = folderWith({});
  const user = process.geteuid();
  chmodSync(root, 0o555);
  // Root may write anywhere.
  if (user === 0) process.seteuid(NOBODY);
  try {
    expect(() => write(root)).toThrow(
      `${join(root, path)} cannot be used: permission is denied. Give this user access`,
    );
  } finally {
    process.seteuid(user);
    chmodSync(root, 0o755);
  }
});

test('a read-only file system is told apart from a missing permission', () => {
  const error = Object.assign(new Error('EROFS'), { code: 'EROFS', syscall: 'open', path: '/project/labels' });
  expect(addRemedy(error).message).toMatch(/^\/project\/labels cannot be written: its file system is read-only. Mount/);
});

test("waiting for another process's lock lets other work go on", async () => {
  const file = join(folderWith({ 'a.txt.lock': '' }), 'a.txt');
  const order = [];
  setTimeout(() => {
    order.push('unlocked');
    rmSync(`${file}.lock`);
  }, 10);
  await waitUntilUnlocked(file);
  updateFile(file, () => String(order.push('updated')));
  expect(order).toEqual(['unlocked', 'updated']);
});

test('a long wait behind several holders removes no lock that is fresh', async () => {
  const file = join(folderWith({ 'a.txt.lock': '' }), 'a.txt');
  const lock = `${file}.lock`;
  virtualClock();
  const hold = (seconds) => utimesSync(lock, 0, performance.timeOrigin / 1000 + seconds);
  hold(0);
  const waiting = waitUntilUnlocked(file);
  for (const second of [1, 2, 3, 4]) {
    await sleep(1000);
    expect(existsSync(lock)).toBe(true);
    hold(second);
  }
  await waiting;
  expect([existsSync(lock), performance.now() > 6900]).toEqual([false, true]);
});
