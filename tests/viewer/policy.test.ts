import { expect } from 'vitest';
import { sparring } from '../support/cli.ts';
import { writeFiles } from '../support/folders.ts';
import { button, main } from './rating.ts';
import { POLICY, shop } from './shop.ts';
import { region, serve, shows, test, twoRuns } from './support.ts';

test("the policy's rules have the scenarios that lint lists, with this run's results", async ({ page }) => {
  const { root, rules } = await shop();
  await page.goto((await serve(root, { run: 'latest' })).url);
  await page.getByRole('link', { name: 'Policy' }).click();
  const items = region(page, 'Policy').getByRole('listitem');
  await shows(region(page, 'Policy'), "2 of the policy's 3 rules have scenarios");
  await button(page, 'Show 2 more').click();
  const { json } = await sparring(root, 'scenarios', 'lint', '--json');
  for (const [index, { text, line, scenarios }] of json.policy.entries()) {
    await shows(items.nth(index), `${text}\n\npolicy.md:${line}`);
    expect(await items.nth(index).getByRole('link').allInnerTexts()).toEqual(scenarios);
  }
  await button(page, 'No scenario').click();
  await shows(items, 'voucher');
  await button(page, 'With failures').click();
  await shows(items, /that is broken.*order-1\s+0 of 1 passed\s+order-2\s+1 of 1 passed/s);

  writeFiles(root, {
    'policy.md': POLICY.replace('twice', 'after a year'),
    'scenarios/later.yaml': { id: 'later', persona: 'New.', goal: { refund: {} }, tags: [rules[2].id] },
  });
  await button(page, 'All').click();
  await page.reload();
  await shows(region(page, 'Written for a rule that has changed'), /order-8\s+The policy no longer says "Never refund/);
  await shows(main(page), /after a year.*New, with no scenario.*voucher.*later\s+Not run for this rule/s);

  writeFiles(root, { 'scenarios/later.yaml': 'id: later\npersonna: New.' });
  await page.reload();
  await shows(page.getByRole('alert'), /may be missing here.*later\.yaml:2/s);
});

test("the policy is drawn with the run's own scenarios while the project loads, and says so", async ({ page }) => {
  const { url } = await serve((await shop()).root, { run: 'latest' });
  await page.route('**/api/policy', () => {});
  await page.goto(`${url}/policy`);
  await shows(region(page, 'Policy'), /this run's scenarios\. Reading the project.*order-0\s+0 of 1 passed/s);
});

test('with no project there is no policy, and nothing to pin to', async ({ page }) => {
  const { url } = await serve((await twoRuns()).folder, { run: 'latest' });
  await page.goto(`${url}/conversations/trip-0/0`);
  await shows(main(page), 'Persona');
  await page.waitForLoadState('networkidle');
  expect(await page.locator('body').innerText()).not.toMatch(/Policy|Regression test/);
  await page.goto(`${url}/policy`);
  await shows(page.getByRole('alert'), /sparring init/);
});
