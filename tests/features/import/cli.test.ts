import { expect, test } from 'vitest';
import { sparring } from '../../support/cli.ts';
import { folderWith } from '../../support/folders.ts';
import { agent, jsonLines, user } from './support.ts';

test('an import says what show says, and what it skipped; its export imports as the same conversations', async () => {
  const folder = folderWith({ 'chats.log': `${jsonLines([[user('a'), agent('b')], [user('c')]])}{"torn` });
  const { code, json } = await sparring(folder, 'runs', 'import', 'chats.log', '--name', 'desk', '--json');
  const { skipped, ...summary } = json;
  expect(code).toBe(0);
  expect(summary).toMatchObject({ system: 'desk', planned: 2, scored: 0, endings: { user_left: 1, unanswered: 1 } });
  expect(skipped).toEqual([
    { reason: 'entry that is not valid JSON', count: 1, places: [{ file: 'chats.log', line: 3 }] },
  ]);
  expect((await sparring(folder, 'show', '--json')).json).toEqual(summary);

  const exported = (await sparring(folder, 'runs', 'export')).stdout;
  const other = folderWith({ exported });
  await sparring(other, 'runs', 'import', 'exported');
  expect((await sparring(other, 'runs', 'export')).stdout).toBe(exported);
});

test('a file without conversations is bad input', async () => {
  const { code, stderr } = await sparring(folderWith({ notes: 'Hello' }), 'runs', 'import', 'notes');
  expect([code, stderr]).toEqual([2, expect.stringContaining('neither JSON nor a table of messages (notes)')]);
});
