import { appendFileSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { drawSample, importLabels, readLabels, realismOf, setLabel } from '../../src/features/labels/index.ts';
import { region, serve, shows, test, twoRuns } from './support.ts';

async function signIn(page, name) {
  await page.getByLabel('Your name').fill(name);
  await page.keyboard.press('Enter');
}

async function press(page, key, expected) {
  await page.keyboard.press(key);
  await shows(page.locator('main'), expected);
}

const stored = (folder) => [...readLabels(folder).values()];

test('keys label a sample, with a note and undo, into the store that sheets use', async ({ page }) => {
  const { folder, after } = await twoRuns();
  await page.goto(`${(await serve(folder, { run: 'latest' })).url}/label`);
  await signIn(page, 'rater-1');
  const realism = page.getByRole('listitem', { name: 'Realism' });
  await realism.getByLabel('Sample size').fill('3');
  await realism.getByLabel('Sample size').press('Enter');
  await shows(page.locator('main'), /0 of 3 labelled.*Ended: goal reached/s);
  const [first, second, third] = drawSample(after, 'simulated_user_realistic').items.map(({ id }) => id);

  await press(page, 'y', /1 of 3 labelled.*Conversation 2 of 3/s);
  await page.keyboard.press('m');
  await page.keyboard.type('say nothing new');
  await page.keyboard.press('Enter');
  await press(page, 'n', /2 of 3 labelled.*Conversation 3 of 3/s);
  expect(stored(folder)).toEqual([
    { rater: 'rater-1', id: first, passed: true },
    { rater: 'rater-1', id: second, passed: false, note: 'say nothing new' },
  ]);

  await press(page, 'u', /1 of 3 labelled.*Conversation 2 of 3/s);
  await press(page, 'k', 'Conversation 1 of 3');
  await press(page, 'n', 'Conversation 2 of 3');
  expect(stored(folder)).toEqual([{ rater: 'rater-1', id: first, passed: false }]);
  await press(page, 'u', 'Conversation 1 of 3');
  expect(stored(folder)).toEqual([{ rater: 'rater-1', id: first, passed: true }]);

  writeFileSync(`${folder}/sheet.csv`, `id,passed,rater\n${third},no,Rater-1\n`);
  await importLabels(folder, [`${folder}/sheet.csv`]);
  await page.reload();
  await shows(page.locator('main'), '2 of 3 labelled');
  await press(page, 'j', 'Conversation 2 of 3');
  await press(page, 'y', 'That is all of them');
  expect(realismOf(after)).toMatchObject({ realistic: 2, sampled: 3, unlabelled: 0 });
  await page.getByRole('link', { name: 'See what they say' }).click();
  await shows(region(page, 'How far to trust it'), '2 of 3 rated realistic');
});

test("a rater who calibrates is sent no verdict, no ending and no one else's label", async ({ page }) => {
  const { folder, after } = await twoRuns();
  const { items } = drawSample(after, 'passed', 4);
  for (const { id } of items) setLabel(folder, { rater: 'rater-2', id, passed: false, note: 'seen by another' });
  const sent = [];
  page.on('response', (response) => response.url().includes('/api/') && sent.push(response.text().catch(() => '')));
  await page.goto(`${(await serve(folder, { run: 'latest' })).url}/label/passed`);
  await signIn(page, 'rater-1');
  await shows(page.locator('main'), '0 of 4 labelled');
  for (const count of [1, 2, 3, 4]) await press(page, 'y', `${count} of 4 labelled`);
  const everything = (await Promise.all(sent)).join('\n');
  expect(everything).toContain('Have a lounge pass.');
  expect(everything).not.toMatch(/verdict|outcome|"passed"|ending|goal_reached|rater-2|seen by another/);
});

test('a label that cannot be saved says why, and does not move the queue on', async ({ page }) => {
  const { folder, after } = await twoRuns();
  drawSample(after, 'passed', 4);
  await page.goto(`${(await serve(folder, { run: 'latest' })).url}/label/passed`);
  await signIn(page, 'rater-1');
  await shows(page.locator('main'), '0 of 4 labelled');
  await press(page, 'y', 'Conversation 2 of 4');
  appendFileSync(`${folder}/labels/labels.jsonl`, '<<<<<<< HEAD\n');
  await press(page, 'y', /1 of 4 labelled.*Conversation 2 of 4.*Not saved.*merge-conflict/s);
});
