import { readFileSync } from 'node:fs';
import { projectWith, sparring } from '../support/cli.ts';
import { blocksOf, follow } from '../support/pages.ts';
import { serve, shows, test } from './support.ts';

test("a conversation's page shows visits, the user's calls and buttons", async ({ page }) => {
  const root = projectWith({});
  await follow(
    blocksOf(readFileSync('docs/guide/conversations.md', 'utf8')).filter(({ file }) => file),
    root,
  );
  const { json } = await sparring(root, 'run', '--json');
  const { url } = await serve(root, { run: json.run_id });
  const shown = {
    claim: 'Visit 3, 5 minutes later, another customer',
    router: 'The user calls restart_router',
    menu: 'pressed a button',
  };
  for (const [scenario, text] of Object.entries(shown)) {
    await page.goto(`${url}/conversations/${scenario}/0`);
    await shows(page.locator('main'), text);
  }
});
