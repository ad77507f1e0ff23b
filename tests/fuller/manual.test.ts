import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { projectWith, sparring } from '../support/cli.ts';
import { blocksOf, follow } from '../support/pages.ts';

test("the manual's examples do what it says, and survive a rescore and an audit", async () => {
  const root = projectWith({});
  expect(await follow(blocksOf(readFileSync('docs/guide/conversations.md', 'utf8')), root)).toBe(6);
  expect((await sparring(root, 'run', '--json')).json.completion).toMatchObject({ passed: 3, of: 3 });
  expect((await sparring(root, 'runs', 'rescore', 'latest', '--json')).json.completion).toMatchObject({
    passed: 3,
    of: 3,
  });
  const { stdout } = await sparring(root, 'audit');
  expect(stdout).toMatch(/does_nothing +3 +0 /);
  expect(stdout).toMatch(/claims_success +3 +0 /);
});
