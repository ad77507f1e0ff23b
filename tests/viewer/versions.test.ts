import { expect } from 'vitest';
import { sparring } from '../support/cli.ts';
import { main } from './rating.ts';
import { shop } from './shop.ts';
import { region, serve, shows, test, twoRuns } from './support.ts';

const rowsOf = (card) =>
  card.locator('tbody tr').evaluateAll((rows) => rows.map(({ cells }) => [...cells].map((cell) => cell.textContent)));

test('versions stand side by side with the figures of `compare RUN RUN RUN`, and can be chosen', async ({ page }) => {
  const { root, runs } = await shop(['small', 'medium', 'large']);
  const { stdout } = await sparring(root, 'compare', ...runs.map(({ id }) => id));
  const printed = stdout.split('\n').map((line) => line.trim().replace(/\s+/g, ' '));
  await page.goto((await serve(root, { run: 'latest' })).url);
  await page.getByRole('link', { name: 'Versions' }).click();
  await shows(
    region(page, 'Versions'),
    /small \(one\)\s+6 of 16.*medium \(one\)\s+15 of 16.*large \(one\)\s+13 of 16/s,
  );
  for (const cells of await rowsOf(region(page, 'Versions'))) expect(printed).toContain(cells.join(' ').trim());
  const pairs = await rowsOf(region(page, 'Differences'));
  expect(pairs.map(([name]) => name)).toEqual(['medium against small', 'large against small', 'large against medium']);
  for (const [name, success, cost, latency] of pairs)
    expect(printed).toContain(`${name} success ${success} cost ${cost} latency ${latency}`);
  expect(pairs[0].slice(1, 3)).toEqual([expect.stringMatching(/better$/), expect.stringMatching(/costlier$/)]);

  await page.getByRole('button', { name: /^Remove small/ }).click();
  await shows(region(page, 'Differences'), 'corrected for 1 comparison.');
  await page.getByRole('button', { name: /^Remove medium/ }).click();
  await page.reload();
  await shows(main(page), 'No other version is chosen');
  await page.getByLabel('Add a version').selectOption(runs[0].id);
  await page.getByRole('link', { name: 'large against small' }).click();
  await shows(region(page, 'Verdict'), /small.*large/s);

  const withOthers = (names) => page.goto(page.url().replace(/compare.*|versions.*/, `versions?with=${names}`));
  await withOthers(runs[2].id);
  await shows(page.getByRole('alert'), 'is named twice');
  await withOthers('gone.json');
  await shows(page.getByRole('alert'), 'There is no baseline "gone.json"');
  await withOthers('a/b/c/d/e/f/g/h/i/j');
  await shows(page.getByRole('alert'), 'up to 10 versions');
});

test('on a phone, the open tab is brought into view', async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await page.goto(`${(await serve((await twoRuns()).folder, { run: 'latest' })).url}/label`);
  await shows(page.locator('.tabs'), 'Beside real');
  const rightEdge = () => page.locator('.tabs [aria-current]').evaluate((tab) => tab.getBoundingClientRect().right);
  await expect.poll(rightEdge, { timeout: 30_000 }).toBeLessThanOrEqual(360);
});
