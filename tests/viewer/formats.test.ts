import { listRuns } from '../../src/index.ts';
import { RunWriter } from '../../src/store/run-writer.ts';
import { frozenProject } from '../store/frozen.ts';
import { serve, shows, test } from './support.ts';

test("a run of version 1 shows its scripted lines, and a user's call is shown as the user's", async ({ page }) => {
  const folder = frozenProject('rich-v1');
  const [whole] = listRuns(folder);
  const { id: _id, created: _created, ...manifest } = whole.manifest;
  const writer = RunWriter.create(folder, manifest, whole.scenarios().values());
  const events = [
    { type: 'user', turn: 1, visit: 2, text: 'hello again', source: 'rule' },
    { type: 'agent', turn: 1, visit: 2, text: '', parts: [{ type: 'silence' }] },
    { type: 'tool', turn: 1, visit: 2, by: 'user', name: 'restart_router', args: {}, source: 'fixture' },
  ];
  writer.add({ scenario: 'kept', replicate: 0, id: 'c', events, ending: 'user_left' }, {});
  const rich = writer.finish();

  await page.goto(`${(await serve(folder, { run: whole.id })).url}/conversations/kept/0`);
  await shows(page.locator('.turn').nth(2), 'Scripted · constraint no:upgrades');
  await page.goto(`${(await serve(folder, { run: rich.id })).url}/conversations/kept/0`);
  await shows(page.locator('.turn').last(), /visit 2.*silent on purpose.*The user calls restart_router/s);
});
