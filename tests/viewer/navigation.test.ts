import { expect } from 'vitest';
import { startViewer } from '../../src/viewer/server.ts';
import { bench } from '../support/engine.ts';
import { desk, region, serve, shows, test, trips, twoRuns } from './support.ts';

const poll = (read) => expect.poll(read, { timeout: 30_000 });
const placeOf = (page) => page.evaluate('[location.hash, Math.round(scrollY), document.activeElement.textContent]');

test('Back and Esc return to the page of the list, the scroll position and the focus', async ({ page }) => {
  const { folder, run } = bench({ scenarios: trips(90).map((trip) => ({ ...trip, max_turns: 1 })) });
  await run({ agent: desk(0) });
  await page.goto(`${(await serve(folder, { run: 'latest' })).url}/conversations?page=2`);
  const open = async (name) => {
    await page.getByRole('link', { name, exact: true }).focus();
    const place = await placeOf(page);
    await page.keyboard.press('Enter');
    await shows(page.locator('.heading'), new RegExp(`${name}.* of 90`, 's'));
    return place;
  };
  const place = await open('trip-80');
  expect(place[1]).toBeGreaterThan(500);
  await page.goBack();
  await poll(() => placeOf(page)).toEqual(place);
  await open('trip-80');
  await page.keyboard.press('Escape');
  await poll(() => placeOf(page)).toEqual(place);

  await open('trip-50');
  await page.keyboard.press('k');
  await shows(page.locator('.heading'), /trip-49.*50 of 90/s);
  await page.keyboard.press('Escape');
  await poll(() => placeOf(page)).toEqual([expect.stringMatching(/conversations$/), expect.any(Number), 'trip-49']);
  expect((await page.locator(':focus').boundingBox()).y).toBeLessThan(page.viewportSize().height);
});

test('Esc returns to the comparison that a conversation was opened from, also after a reload', async ({ page }) => {
  const { folder, before, after } = await twoRuns();
  await page.goto(`${(await serve(folder, { run: after.id, baseline: before.id })).url}&scenario=trip-3`);
  await page.locator('.flips [aria-current]').click();
  await page.getByRole('link', { name: 'Open' }).first().focus();
  const place = await placeOf(page);
  await page.keyboard.press('Enter');
  await shows(page.locator('.heading'), /trip-3.*4 of 12/s);
  await page.keyboard.press('j');
  await shows(page.locator('.heading'), 'trip-4');
  await page.keyboard.press('Escape');
  await poll(() => placeOf(page)).toEqual(place);

  await page.locator('.flips [aria-current]').click();
  await page.getByRole('link', { name: 'Open' }).first().press('Enter');
  await shows(page.locator('.heading'), 'trip-3');
  await page.goBack();
  await poll(async () => (await placeOf(page))[2]).toBe('Open');

  await page.keyboard.press('Enter');
  await page.reload();
  await page.getByRole('button', { name: 'Back' }).click();
  await shows(page.locator('.flips [aria-current]'), 'trip-3');
});

test('the first screen says what failed and why, on a phone too', async ({ page }) => {
  const { folder } = await twoRuns();
  const { url } = await serve(folder, { run: 'latest' });
  await page.setViewportSize({ width: 400, height: 740 });
  const reasons = {
    '': 'trip-0, turn 2',
    '/conversations': 'no-upsell failed',
    '/conversations/trip-0/0': 'no-upsell failed',
  };
  for (const [path, reason] of Object.entries(reasons)) {
    await page.goto('about:blank');
    await page.goto(url + path);
    const { y, height } = await page.getByText(reason).filter({ visible: true }).first().boundingBox();
    expect(y + height, path).toBeLessThan(740);
  }
});

test('the page says when the viewer is silent or has stopped, and recovers when it is back', async ({ page }) => {
  const { folder } = await twoRuns();
  const first = await startViewer({ root: folder, run: 'latest', port: 0 });
  await page.goto(first.url);
  await shows(region(page, 'Result'), '4 of 12');
  const held = [];
  await page.route('**/api/*', (route) => held.push(route));
  await shows(page.getByRole('alert'), 'The viewer is not answering');
  await Promise.all(held.map((route) => route.continue()));
  await page.unrouteAll();
  await first.close();
  await shows(page.getByRole('alert'), 'The viewer has stopped');
  await page.getByRole('link', { name: 'Conversations' }).click();
  await shows(page.locator('main'), 'The viewer has stopped');
  await serve(folder, { port: Number(new URL(first.url).port) });
  await shows(page.getByRole('status'), '1 to 12 of 12');
  expect(await page.getByRole('alert').count()).toBe(0);
});

test('an address that has lost its "#" opens the same view', async ({ page }) => {
  const { folder } = await twoRuns();
  const { origin } = await serve(folder);
  for (const start of ['/', '/%23/']) {
    await page.goto(`${origin}${start}runs/latest/conversations?tag=odd`);
    await shows(page.getByRole('status'), '1 to 6 of 6');
  }
});
