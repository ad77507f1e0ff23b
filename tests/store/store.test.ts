import { readdirSync, readFileSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { listRuns, openRun } from '../../src/index.ts';
import { isLocked, lock } from '../../src/store/lock.ts';
import { RunWriter } from '../../src/store/run-writer.ts';
import { bench, booking } from '../support/engine.ts';
import { folderWith } from '../support/folders.ts';

afterEach(() => vi.unstubAllGlobals());

test.each([
  ['is damaged', '{"form', /not valid JSON/],
  ['is newer', '{"format":"sparring-run","version":3}', /Upgrade/],
])('a run that %s hides no other, and no older one passes for the latest', async (_, text, message) => {
  const { run, folder } = bench({ agent: () => booking() });
  const [oldest, middle, newest] = [(await run()).stored, (await run()).stored, (await run()).stored];
  writeFileSync(join(middle.folder, 'run.json'), text);
  expect([...listRuns(folder)].map(({ id }) => id)).toEqual([newest.id, oldest.id]);
  writeFileSync(join(newest.folder, 'run.json'), text);
  expect(() => openRun('latest', folder)).toThrow(message);
  const onUnreadable = vi.fn();
  expect([...listRuns(folder, { onUnreadable })].map(({ id }) => id)).toEqual([oldest.id]);
  expect(onUnreadable).toHaveBeenCalledTimes(2);
});

test.runIf(process.platform === 'linux')('a lock does not pass to a later process with the same id', () => {
  const folder = folderWith();
  lock(folder);
  expect(isLocked(folder)).toBe(true);
  expect(readFileSync(join(folder, 'lock'), 'utf8')).toContain(`${process.pid} ${hostname()}`);
  writeFileSync(join(folder, 'lock'), `${process.pid} ${hostname()} 1`);
  expect(isLocked(folder)).toBe(false);
});

test('of two processes that claim a run at once, the one that had to wait does not get it', () => {
  const rival = `${process.pid} ${hostname()}`;
  const folder = folderWith({ 'lock.lock': rival });
  // The rival is half way through its claim, and completes it while this one waits.
  const wait = vi
    .spyOn(Atomics, 'wait')
    .mockImplementation(() => renameSync(join(folder, 'lock.lock'), join(folder, 'lock')));
  onTestFinished(() => wait.mockRestore());
  // Dated ahead, so that a slow machine does not take the claim for abandoned.
  utimesSync(join(folder, 'lock.lock'), new Date(), new Date(Date.now() + 3_600_000));
  expect(() => lock(folder)).toThrow('still going in another process');
  expect([readdirSync(folder), readFileSync(join(folder, 'lock'), 'utf8')]).toEqual([['lock'], rival]);
});

test('a reply that comes after the run has finished is written nowhere', () => {
  const folder = folderWith();
  const [first, second] = [1, 2].map(() => RunWriter.create(folder, { suite_digest: 'd', planned: 1 }));
  first.journal({ scenario: 'first' });
  first.finish();
  second.journal({ scenario: 'second' });
  first.journal({ scenario: 'late' });
  expect([...second.finish().journal()]).toEqual([{ scenario: 'second' }]);
});

test('a system that fails to close still leaves a finished run', async () => {
  const close = () => Promise.reject(new Error('port in use'));
  const onWarning = vi.fn();
  const adapter = { open: () => ({ send: () => booking() }), close };
  expect((await bench({ adapter, onWarning }).run()).report.status).toBe('complete');
  expect(onWarning).toHaveBeenCalledWith(expect.stringContaining('port in use'));
});

test('records that were written in batches are read back in any order, whatever their size', () => {
  const writer = RunWriter.create(folderWith(), { suite_digest: 'd', planned: 300 });
  writer.writesInBatches = true;
  const texts = Array.from({ length: 300 }, (_, index) => `ü${index}`.repeat(index % 50 === 0 ? 20_000 : index));
  for (const [index, text] of texts.entries()) {
    const events = [{ type: 'user', turn: 1, text, source: 'logged' }];
    writer.add({ scenario: `s${index}`, replicate: 0, id: `c${index}`, events, ending: 'user_left' }, {});
  }
  const textsIn = (run, results) => results.map((result) => run.conversation(result).events[0].text);
  const unfinished = openRun('latest', join(writer.folder, '../../..'));
  expect(unfinished.results().length).toBeGreaterThan(0);
  expect(textsIn(unfinished, unfinished.results())).toEqual(texts.slice(0, unfinished.results().length));
  const run = writer.finish();
  expect(textsIn(run, run.results().toReversed())).toEqual(texts.toReversed());
});
