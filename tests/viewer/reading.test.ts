import { expect } from 'vitest';
import { compareRuns } from '../../src/features/compare/index.ts';
import { gateRun } from '../../src/features/gate/index.ts';
import { importRun } from '../../src/features/import/index.ts';
import { writeNoiseFloor } from '../../src/features/noise/file.ts';
import { rateText, reportOn } from '../../src/features/summary/index.ts';
import { bench, modelUser, scenario } from '../support/engine.ts';
import { folderWith, writeFiles } from '../support/folders.ts';
import { startModel } from '../support/stand-in.ts';
import { desk, hostileRun, readHostile, region, serve, shows, test, trips, twoRuns } from './support.ts';

function storeFloor(run) {
  const { suite_digest, replicates, system, instrument } = run.manifest;
  const moved = { agent: 1, user: 0, tools: 0, verdict: 0 };
  const replayed = { passed: [12, 11, 12], moved, flaky: [{ id: 'trip-0', passed: [1, 0, 1] }] };
  const file = `${run.root}/noise/desk.json`;
  writeNoiseFloor({ file, suite_digest, replicates, system, instrument, scenarios: 12, replayed });
}

test("a run shows the library's figures, and leads to the turn that broke a check", async ({ page }) => {
  const { folder, after } = await twoRuns();
  storeFloor(after);
  writeFiles(folder, { 'release.yaml': { rules: [{ metric: 'completion', at_least: 0.7 }] } });
  await page.goto((await serve(folder)).url);
  await expect.poll(() => region(page, 'Trend').locator('.dot').count()).toBe(2);
  await page.keyboard.press('j');
  await page.keyboard.press('Enter');

  await shows(region(page, 'Result'), `4 of 12 passed\n\n${rateText(reportOn(after).completion)}`);
  await shows(region(page, 'Release gate'), 'Insufficient evidence');
  await shows(region(page, 'Release gate'), (await gateRun(after)).rules[0].explanations[0].detail);
  await shows(region(page, 'How far to trust it'), /1 scenario \(8.3 points\).*None.*Not validated/s);
  await shows(region(page, 'Endings'), /Goal reached\s+12/);
  await shows(region(page, 'Adherence'), /Turn 2: 4 of 12 kept .* 8 broke it here/);
  await region(page, 'Adherence').getByRole('slider').press('ArrowLeft');
  await shows(region(page, 'Adherence'), 'Turn 1: 12 of 12 kept');

  await region(page, 'Failures by cause').getByRole('link', { name: 'trip-0, turn 2' }).click();
  await shows(page.locator('.turn.linked'), /upsell.*Have a lounge pass.*Broke no-upsell/s);
  await shows(page.locator('.turn').last(), 'Goal met');
  await shows(region(page, 'Scenario'), 'A nurse.');
  expect(await page.locator('.fold pre').count()).toBe(0);
  await page.locator('.linked summary').press('Enter');
  await shows(page.locator('.fold pre').first(), '"item": "lounge"');
});

test('user lines say where they came from, and the run says what they cost', async ({ page }) => {
  const { url } = await startModel((_, count) => `Line ${'I'.repeat(count)} from the traveller`);
  const { folder, run } = bench({ scenarios: trips(1), user: modelUser(url) });
  await run({ agent: desk(0) });
  await run({ agent: desk(1) });
  await page.goto((await serve(folder, { run: 'latest' })).url);
  await shows(region(page, 'How far to trust it'), '50% of user turns');
  await shows(region(page, 'Cost'), /User \(m\)\s+1\s+10\s+5\s+unknown/);
  await page.goto(`${page.url()}/conversations/trip-0/0`);
  await expect
    .poll(() => page.locator('.user .origin').allInnerTexts())
    .toEqual([
      'Scripted · opening',
      'Replayed · read a request for a detail · answers',
      'Generated · read no question · states its goal',
    ]);
});

test('search, filters and pages are in the URL, and J and K keep to them', async ({ page }) => {
  const { folder, run } = bench({ scenarios: trips(60) });
  await run({ agent: desk(8) });
  await page.goto(`${(await serve(folder, { run: 'latest' })).url}/conversations`);
  await page.getByRole('link', { name: 'Next' }).click();
  await shows(page.getByRole('status'), '51 to 60 of 60');
  await page.keyboard.press('/');
  await page.keyboard.type('"LOUNGE pass" book');
  await shows(page.getByRole('status'), '1 to 8 of 8');
  await page.getByLabel('Tag').selectOption('odd');
  await page.reload();
  await shows(page.getByRole('status'), '1 to 4 of 4');
  expect(await page.getByRole('searchbox').inputValue()).toBe('"LOUNGE pass" book');

  await page.getByRole('link', { name: 'trip-1' }).click();
  await shows(page.locator('.heading'), '1 of 4');
  await page.keyboard.press('j');
  await shows(page.locator('.heading'), /trip-3.*2 of 4/s);
  await page.keyboard.press('Escape');
  await page.getByRole('button', { name: 'Passed 0' }).click();
  await shows(page.locator('main'), 'No conversation matches');
});

test('a transcript full of HTML stays text', async ({ page }) => {
  const { folder, id } = await hostileRun();
  await page.goto((await serve(folder, { run: 'latest' })).url);
  await readHostile(page, id);
});

test('a comparison is drawn against the noise floor, with flips aligned where they first differ', async ({ page }) => {
  const { folder, before, after } = await twoRuns();
  storeFloor(after);
  await page.goto(`${(await serve(folder, { run: after.id })).url}/compare`);
  const { reason } = compareRuns(before, after);
  await shows(region(page, 'Verdict'), new RegExp(`^Broken check: no-upsell fails in 8 .*\\s+Worse\\s+${reason}`, 'i'));
  await shows(region(page, 'Verdict'), /Cost\s*not recorded: the agent reports no tokens\s*Latency\s*[\d.]+ m?s → /i);
  const [floor, interval] = await Promise.all(['.floor', '.span'].map((part) => page.locator(part).boundingBox()));
  expect(interval.x + interval.width).toBeLessThan(floor.x);

  await shows(page.locator('.sides'), /The same in both until turn 2\s+The agent's answer first differs at turn 2/);
  const [left, right] = await page.locator('.diverging [data-side]').all();
  await shows(left, 'Question two?');
  await shows(right, 'Broke no-upsell');
  expect((await left.boundingBox()).y).toBe((await right.boundingBox()).y);
  await page.keyboard.press('j');
  await shows(page.locator('.flips [aria-current]'), 'trip-1');
  expect(page.url()).toContain('scenario=trip-1');
});

test('the page follows a run as it goes, from before it exists', async ({ page }) => {
  let release: () => void;
  const held = new Promise((resolve) => (release = resolve));
  const { folder, run } = bench({ scenarios: trips(3) });
  await page.goto((await serve(folder)).url);
  await shows(page.locator('main'), 'No runs yet');
  const running = run({ agent: async (turn) => (turn.context.index === 2 && (await held)) || desk(1)(turn) });
  await shows(page.locator('tbody'), 'Running');
  await page.getByRole('link', { name: 'desk', exact: true }).click();
  await shows(page.locator('main'), /2 of 3 conversations are scored.*1 of 3 passed/s);
  release();
  await running;
  await shows(region(page, 'Result'), '2 of 3 passed');
  await expect.poll(() => page.getByText('Running').count()).toBe(0);
});

test('every view fits a phone, in the dark', async ({ page }) => {
  const { folder, run, after } = await twoRuns();
  const messages = ['a b c d e f g h', 'Hello.'].map((content, index) => ({
    role: index ? 'assistant' : 'user',
    content,
  }));
  const logs = folderWith({ 'logs.jsonl': JSON.stringify({ messages }) });
  await importRun([`${logs}/logs.jsonl`], { root: folder });
  const long = await run({ agent: () => 'x'.repeat(500), scenarios: [scenario({ id: 'y'.repeat(150) })] });
  const { origin } = await serve(folder);
  await page.setViewportSize({ width: 360, height: 740 });
  await page.emulateMedia({ colorScheme: 'dark' });
  const views = {
    '': 'Trend',
    [`runs/${after.id}`]: 'Failures by cause',
    [`runs/${after.id}/conversations`]: 'trip-11',
    [`runs/${after.id}/compare`]: 'first differs',
    [`runs/${after.id}/users`]: 'Median 2 simulated, 8 real',
    [`runs/${after.id}/label`]: 'Who is labelling?',
    [`runs/${long.stored.id}`]: 'Failures by cause',
    [`runs/${long.stored.id}/conversations/${'y'.repeat(150)}/0`]: 'Persona',
    'runs/1999': 'No run',
  };
  for (const [path, text] of Object.entries(views)) {
    await page.goto(`${origin}/#/${path}`);
    await shows(page.locator('main'), text);
    expect(await page.evaluate('document.documentElement.scrollWidth'), path).toBeLessThanOrEqual(360);
  }
  expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe('rgb(13, 15, 19)');
});
