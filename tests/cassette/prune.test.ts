import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cassettePath, readCassette, updateCassette } from '../../src/cassette/file.ts';
import { pruneCassettes, runSuite } from '../../src/index.ts';
import { StoredRun } from '../../src/store/stored-run.ts';
import { bench, modelUser, scenario } from '../support/engine.ts';
import { startModel } from '../support/stand-in.ts';

async function recorded() {
  const { url } = await startModel(({ messages }) => `line ${messages.length}`);
  const { load, folder } = bench({
    user: modelUser(url),
    scenarios: [scenario({ max_turns: 2 })],
    system: { agent: './agent.mjs' },
    files: { 'agent.mjs': "export default ({ messages }) => 'answer number' + messages.length;" },
  });
  const project = await load();
  await runSuite(project);
  const fileOf = (id) => cassettePath(join(folder, 'cassettes'), id);
  const add = (id, key) =>
    updateCassette(fileOf(id), id, (stored) => [...stored, { kind: 'user', setup: 's', key, reply: 'hi' }]);
  return { project, fileOf, add, keysOf: (id) => readCassette(fileOf(id)).map(({ key }) => key) };
}

test('what another run adds during a prune is kept', async () => {
  const { project, fileOf, add, keysOf } = await recorded();
  const used = keysOf('trip');
  for (const id of ['trip', 'other', 'gone']) add(id, 'old');
  const { conversation } = StoredRun.prototype;
  const spy = vi.spyOn(StoredRun.prototype, 'conversation').mockImplementationOnce(function (result) {
    for (const id of ['trip', 'other']) add(id, 'new');
    return conversation.call(this, result);
  });
  onTestFinished(() => spy.mockRestore());
  expect(pruneCassettes(project).removed).toBe(3);
  expect(keysOf('trip').sort()).toEqual([...used, 'new'].sort());
  expect([keysOf('other'), existsSync(fileOf('gone'))]).toEqual([['new'], false]);
});

test('nothing is pruned while a run is going', async () => {
  const { project } = await recorded();
  const refusals = [];
  function agent() {
    try {
      pruneCassettes(project);
    } catch ({ message }) {
      refusals.push(message);
    }
    return { text: 'Bye.', end: true };
  }
  await runSuite(project, { agent });
  expect(refusals).toEqual([expect.stringContaining('is still going')]);
});
