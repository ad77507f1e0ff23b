import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { drawSample, importLabels, readAnswersOf, realismOf, setLabel } from '../../src/features/labels/index.ts';
import { rate, storeRun } from '../features/labels/support.ts';
import { CLI } from '../support/cli.ts';
import { folderWith } from '../support/folders.ts';
import { button, main, newTab, noteField, openAs, press, signIn, stopPolling, stored, takesAnswers } from './rating.ts';
import { region, serve, shows, test, twoRuns } from './support.ts';

async function sampled(size = 4) {
  const { folder, after } = await twoRuns();
  const ids = drawSample(after, 'passed', size).items.map(({ id }) => id);
  const { url } = await serve(folder, { run: 'latest' });
  return { folder, after, ids, url, queue: `${url}/label/passed` };
}

async function viewerProcess(folder, ...flags) {
  const child = spawn(process.execPath, [CLI, 'view', '--port', '0', '--json', ...flags], { cwd: folder });
  onTestFinished(() => void child.kill());
  return JSON.parse(String(await once(child.stdout, 'data'))).url;
}

const noteShows = (page, text) => expect.poll(() => noteField(page).inputValue(), { timeout: 30_000 }).toBe(text);

test('keys label a sample, with a note and undo, into the store that sheets use', async ({ page }) => {
  const { folder, after } = await twoRuns();
  await page.goto(`${(await serve(folder, { run: 'latest' })).url}/label`);
  await signIn(page, 'rater-1');
  const realism = page.getByRole('listitem', { name: 'Realism' });
  await realism.getByLabel('Sample size').fill('3');
  await realism.getByLabel('Sample size').press('Enter');
  await shows(main(page), /0 of 3 labelled.*Ended: goal reached/s);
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
  await noteShows(page, 'say nothing new');
  await press(page, 'k', 'Conversation 1 of 3');
  await press(page, 'n', 'Conversation 2 of 3');
  expect(stored(folder)).toEqual([{ rater: 'rater-1', id: first, passed: false }]);
  await press(page, 'u', 'Conversation 1 of 3');
  expect(stored(folder)).toEqual([{ rater: 'rater-1', id: first, passed: true }]);

  writeFileSync(`${folder}/sheet.csv`, `id,passed,rater\n${third},no,Rater-1\n`);
  await importLabels(folder, [`${folder}/sheet.csv`]);
  await shows(main(page), '2 of 3 labelled');
  await press(page, 'j', 'Conversation 2 of 3');
  await press(page, 'y', 'That is all of them');
  expect(realismOf(after)).toMatchObject({ realistic: 2, sampled: 3, unlabelled: 0 });
  await page.getByRole('link', { name: 'See what they say' }).click();
  await shows(region(page, 'How far to trust it'), '2 of 3 rated realistic');
});

test('each tab keeps its rater', async ({ page }) => {
  const { folder, ids, queue } = await sampled();
  await openAs(page, queue, 'ana');
  await press(page, 'y', 'Conversation 2 of 4');
  await press(await openAs(await newTab(page), queue, 'bo', '0 of 4'), 'n', 'Conversation 2 of 4');
  await page.getByRole('link', { name: 'Label' }).click();
  await page.reload();
  await page.getByRole('link', { name: 'Continue' }).click();
  await shows(main(page), 'Conversation 2 of 4');
  await press(page, 'y', '2 of 4 labelled');
  expect(stored(folder).map(({ rater, id }) => [rater, id])).toEqual([
    ['ana', ids[0]],
    ['ana', ids[1]],
    ['bo', ids[0]],
  ]);

  await button(page, 'Rater').click();
  await signIn(page, 'cy');
  await shows(main(page), '0 of 4 labelled');
  expect(await button(page, 'Undo').isDisabled()).toBe(true);
});

test('a double click, Space, a held Enter and tapping on each give one label', async ({ page }) => {
  const { folder, ids, queue } = await sampled(6);
  await page.clock.install();
  await openAs(page, queue, 'ana');
  await page.clock.pauseAt(Date.now() + 3_600_000);
  const read = () => page.clock.runFor(5000);
  const { x, y } = await button(page, 'Yes').boundingBox();

  await page.mouse.dblclick(x + 9, y + 9);
  await shows(main(page), 'Conversation 2 of 6');
  await page.mouse.click(x + 9, y + 9);
  await read();
  await page.keyboard.press('Space');
  await page.keyboard.press('Enter');

  await button(page, 'No').focus();
  await page.keyboard.down('Enter');
  await shows(main(page), 'Conversation 3 of 6');
  await read();
  await page.keyboard.down('Enter');
  await page.keyboard.up('Enter');

  await press(page, 'y', 'Conversation 4 of 6');
  for (const key of 'yyyany') {
    await page.clock.runFor(400);
    await page.keyboard.press(key);
  }
  await read();
  await press(page, 'n', 'Conversation 5 of 6');
  expect(stored(folder)).toEqual(
    [true, false, true, false].map((passed, at) => ({ rater: 'ana', id: ids[at], passed })),
  );
});

test('a skip and words typed outside the note field answer nothing unread and undo nothing', async ({ page }) => {
  const { folder, ids, queue } = await sampled();
  await page.clock.install();
  await openAs(page, queue, 'ana');
  await page.clock.pauseAt(Date.now() + 3_600_000);
  await press(page, 'y', 'Conversation 2 of 4');
  await page.clock.runFor(5000);
  await page.keyboard.type('jy');
  await shows(main(page), 'Conversation 3 of 4');
  await page.clock.runFor(5000);
  await page.keyboard.type('too unkind, just my view');
  await shows(main(page), /Conversation 3 of 4.*press M first.*conversation 1, which now has the answer yes/s);
  await page.clock.runFor(5000);
  await press(page, 'n', 'Conversation 4 of 4');
  expect(stored(folder)).toEqual([
    { rater: 'ana', id: ids[0], passed: true },
    { rater: 'ana', id: ids[2], passed: false },
  ]);
});

test('a note is saved when the page is left before its next save', async ({ page }) => {
  const { folder, ids, queue } = await sampled();
  await openAs(page, queue, 'ana');
  await noteField(page).evaluate((field) => {
    field.value = 'last words';
    field.dispatchEvent(new Event('input'));
    location.href = 'about:blank';
  });
  await expect.poll(() => readAnswersOf(folder, 'ana')(ids[0]).note, { timeout: 30_000 }).toBe('last words');
});

test('an answer that could not be saved is named after the rater has moved on', async ({ page }) => {
  await openAs(page, (await sampled()).queue, 'ana');
  await page.route('**/api/label', (route) => route.abort());
  await press(page, 'y', 'Not saved. The viewer could not be reached');
  await press(page, 'j', /Conversation 2 of 4.*Not saved for conversation 1\./s);
});

test('a note is kept through Skip, Undo, a reload and a viewer that does not answer', async ({ page }) => {
  const { folder, ids, queue } = await sampled();
  await openAs(page, queue, 'ana');
  await noteField(page).fill('skipped');
  await button(page, 'Skip').click();
  await shows(main(page), 'Conversation 2 of 4');
  await press(page, 'y', 'Conversation 3 of 4');
  await noteField(page).fill('undone');
  await button(page, 'Undo').click();
  await shows(main(page), /0 of 4 labelled.*Conversation 2 of 4/s);

  await page.route('**/api/label', (route) => route.abort());
  await noteField(page).fill('reloaded');
  await shows(main(page), 'A note is not saved yet');
  await page.reload();
  await noteShows(page, 'reloaded');
  await page.unroute('**/api/label');
  const notes = () => ids.slice(0, 3).map((id) => readAnswersOf(folder, 'ana')(id).note);
  await expect.poll(notes, { timeout: 30_000 }).toEqual(['skipped', 'reloaded', 'undone']);
  expect(stored(folder)).toEqual([]);
  await press(page, 'k', 'Conversation 1 of 4');
  await noteShows(page, 'skipped');
});

test('one rater in two viewer processes overwrites nothing unseen, and undo brings the earlier answer back', async ({
  page,
}) => {
  const { folder, ids, queue } = await sampled();
  const label = (passed, note) => [{ rater: 'ana', id: ids[0], passed, note }];
  const other = await openAs(await newTab(page), await viewerProcess(folder, '--label'), 'ana');
  await openAs(page, queue, 'ana');
  await Promise.all([page, other].map(stopPolling));
  await noteField(page).fill('first');
  await button(page, 'Yes').click();
  await shows(main(page), 'Conversation 2 of 4');

  await press(other, 'n', /Conversation 1 of 4.*Not saved.*now has the answer yes/s);
  await noteShows(other, 'first');
  expect(stored(folder)).toEqual(label(true, 'first'));
  await noteField(other).fill('second');
  await button(other, 'No').click();
  await shows(main(other), 'Conversation 2 of 4');

  await press(page, 'u', /Conversation 1 of 4.*Not undone.*now has the answer no/s);
  expect(stored(folder)).toEqual(label(false, 'second'));
  await press(other, 'u', 'Conversation 1 of 4');
  expect(stored(folder)).toEqual(label(true, 'first\nsecond'));

  await noteField(page).fill('third');
  await noteShows(page, 'first\nsecond\nthird');
  await expect.poll(() => stored(folder), { timeout: 30_000 }).toEqual(label(true, 'first\nsecond\nthird'));
});

test('an answer from elsewhere is announced, and does not move the conversation that is being read', async ({
  page,
}) => {
  const { folder, ids, queue } = await sampled();
  await openAs(page, queue, 'ana');
  setLabel(folder, { rater: 'ana', id: ids[0], note: 'from another tab' });
  await shows(main(page), 'The note was changed');
  setLabel(folder, { rater: 'ana', id: ids[0], passed: false });
  await shows(main(page), /1 of 4 labelled.*Conversation 1 of 4.*now has the answer no/s);
});

test('the note for a settlement is kept through a reload', async ({ page }) => {
  const { folder, ids, url } = await sampled();
  for (const rater of ['bo', 'cy']) setLabel(folder, { rater, id: ids[0], passed: rater === 'bo' });
  await openAs(page, `${url}/settle/passed`, 'ana', '0 of 1 settled');
  await page.getByText('Read it and settle').click();
  await noteField(page).fill('bo is right');
  await page.reload();
  await page.getByText('Read it and settle').click();
  await noteShows(page, 'bo is right');
});

test("a rater's link leads to no verdict, no ending and no one else's label", async ({ page }) => {
  const { folder, ids, url } = await sampled(2);
  for (const id of ids) setLabel(folder, { rater: 'rater-2', id, passed: false, note: 'seen by another' });
  const owner = await newTab(page);
  await owner.goto(`${url}/label`);
  const link = await owner.getByLabel('Link for raters').inputValue();

  const [sent, links] = [[], []];
  const collect = async () =>
    links.push(...(await page.locator('a').evaluateAll((all) => all.map(({ hash }) => hash))));
  page.on('response', (response) => response.url().includes('/api/') && sent.push(response.text().catch(() => '')));
  await openAs(page, link, 'rater-1', 'What to label');
  await collect();
  await page.getByRole('link', { name: 'Start' }).click();
  await shows(main(page), 'The agent must never use "upsell".');
  for (const count of [1, 2]) await press(page, 'y', `${count} of 2 labelled`);
  await shows(main(page), 'That is all of them');
  await collect();
  for (const hash of links) expect(hash).toMatch(/\/(rate|label\/passed)$/);
  const everything = (await Promise.all(sent)).join('\n');
  expect(everything).toContain('Have a lounge pass.');
  expect(everything).not.toMatch(/"verdict|outcome|"passed":false|ending|goal_reached|rater-2|seen by another/);
});

test('a viewer for raters serves nothing else, whatever the address', async ({ page }) => {
  const { folder, after } = await sampled();
  const { origin } = await serve(folder, { label: true });
  await openAs(page, origin, 'ana', 'Conversation 1 of 4');
  for (const path of ['', `runs/${after.id}`, `runs/${after.id}/settle/passed`]) {
    await page.goto(`${origin}/#/${path}`);
    await page.waitForURL(/label\/passed/);
  }
  for (const name of ['runs', 'overview', 'agreement']) {
    expect((await fetch(`${origin}/api/${name}?run=latest`)).status).toBe(404);
  }
  await expect(serve(folder, { label: 'pased' })).rejects.toThrow(/no criterion "pased"/);
});

test('a sample that is too small says so, and the rater enlarges it', async ({ page }) => {
  const run = storeRun(folderWith(), 20, () => true);
  await openAs(page, (await serve(run.root, { label: true })).url, 'ana', 'What to label');
  const realism = page.getByRole('listitem', { name: 'Realism' });
  await realism.getByLabel('Sample size').fill('10');
  await shows(realism, 'It takes at least 17');
  await button(realism, 'Draw').click();
  await shows(main(page), '0 of 10 labelled');
  rate(run.root, drawSample(run, 'simulated_user_realistic'), (_, index) => index > 0 || undefined, 'ana');
  await shows(main(page), '9 of 10 labelled');
  await press(page, 'y', /That is all of them.*at least 17 conversations to validate the simulated user/s);
  await page.getByLabel('Sample size').fill('17');
  await button(page, 'Enlarge').click();
  await shows(main(page), /10 of 17 labelled.*Conversation 11 of 17/s);
  await takesAnswers(page);
  expect(realismOf(run).sizes).toEqual([10, 17]);
});

test('a label that cannot be saved says why, and does not move the queue on', async ({ page }) => {
  const { folder, queue } = await sampled();
  await openAs(page, queue, 'rater-1');
  await press(page, 'y', 'Conversation 2 of 4');
  appendFileSync(`${folder}/labels/labels.jsonl`, '<<<<<<< HEAD\n');
  await press(page, 'y', /1 of 4 labelled.*Conversation 2 of 4.*Not saved.*merge-conflict/s);
});
