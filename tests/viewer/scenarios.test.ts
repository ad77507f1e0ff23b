import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { exportViewer } from '../../src/viewer/export.ts';
import { sparring } from '../support/cli.ts';
import { bench, booking, RULES } from '../support/engine.ts';
import { region, serve, shows, test, trips } from './support.ts';

/** Trip 0 always passes, trip 1 fails on its second try, and trip 2 never passes. */
function unsteady() {
  let tries = 0;
  return ({ context: { index } }) => (index === 2 || (index === 1 && ++tries === 2) ? 'No.' : booking());
}

const short = (count) => trips(count).map((trip) => ({ ...trip, max_turns: 1 }));

test('replicates are grouped under their scenario, and the flaky one is named as the command names it', async ({
  page,
}) => {
  const { folder, run } = bench({ scenarios: short(3), replicates: 3, concurrency: 1 });
  await run({ agent: unsteady() });
  expect((await sparring(folder, 'show')).stdout).toMatch(/Flaky +trip-1 \(2 of 3\)\n/);
  await page.goto((await serve(folder, { run: 'latest' })).url);
  await shows(region(page, 'Flaky scenarios').locator('ul'), /^trip-1\s+2 of 3 passed$/);

  await page.getByRole('link', { name: 'Conversations' }).click();
  await shows(page.getByRole('status'), '1 to 3 of 3 scenarios, with 9 conversations');
  await page.getByLabel('Consistency').selectOption('flaky');
  await shows(page.locator('tbody'), /^trip-1.*2 of 3 passed Flaky.*Replicate 1 · Goal: book was never called$/s);
  await page.getByRole('link', { name: 'trip-1' }).click();
  const replicates = page.getByRole('navigation', { name: 'Replicates' });
  await shows(replicates, 'Replicate 1');
  await replicates.getByRole('link', { name: 'Replicate 0, passed' }).click();
  await shows(replicates, 'Replicate 0');
  await shows(page.locator('.heading'), 'Passed');
});

test('an exported file has the replicates of a scenario, and the way back', async ({ page }) => {
  const { folder, run } = bench({ scenarios: short(3), replicates: 3, concurrency: 1 });
  await run({ agent: unsteady() });
  await exportViewer(`${folder}/report.html`, { root: folder });
  await page.goto(pathToFileURL(`${folder}/report.html`).href);
  await region(page, 'Flaky scenarios').getByRole('link', { name: 'trip-1' }).click();
  await page.getByRole('link', { name: 'Replicate 1' }).click();
  await shows(region(page, 'Why it failed'), 'book was never called');
  await page.keyboard.press('Escape');
  await shows(page.locator('main'), /2 of 3 passed Flaky.*In this run.*A nurse/s);
  await page.keyboard.press('Escape');
  await shows(region(page, 'Result'), '5 of 9 passed');
});

test("a scenario's history has each run, and marks those that measured something else", async ({ page }) => {
  const { folder, run } = bench({ scenarios: short(12) });
  await run({ agent: () => booking(), user: { ...RULES, rules: [{ when: '.', say: 'ok' }] } });
  await run({ agent: () => booking(), scenarios: short(12).map((trip) => ({ ...trip, persona: 'A pilot.' })) });
  await run({ agent: () => booking(), scenarios: short(1) });
  await run({ agent: () => booking() });
  await run({ agent: ({ context }) => (context.index === 1 ? 'No.' : booking()) });
  await page.goto(`${(await serve(folder, { run: 'latest' })).url}/conversations/trip-1/0`);
  await page.getByRole('link', { name: 'History of this scenario' }).click();
  const rows = region(page, 'History').locator('tbody tr');
  await expect
    .poll(() => rows.allInnerTexts(), { timeout: 30_000 })
    .toEqual([
      expect.stringMatching(/This run.*0 of 1 passed\s+Goal: book was never called$/s),
      expect.stringMatching(/1 of 1 passed$/),
      expect.stringMatching(/1 of 1 passed.*the scenario was edited/s),
      expect.stringMatching(/1 of 1 passed.*the simulated user differs/s),
    ]);
  await rows.nth(1).getByRole('link', { name: 'Replicate 0, passed' }).click();
  await shows(page.locator('.heading'), /trip-1\s+Passed/);
});
