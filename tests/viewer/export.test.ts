import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { writeBaseline } from '../../src/store/baseline.ts';
import { exportViewer } from '../../src/viewer/export.ts';
import { sparring } from '../support/cli.ts';
import { bench, booking } from '../support/engine.ts';
import { hostileRun, readHostile, region, shows, test, trips, twoRuns } from './support.ts';

test('an exported file has the same views, and asks nothing of the network', async ({ page }) => {
  const { folder, before, after } = await twoRuns();
  const { json } = await sparring(folder, 'view', '--baseline', before.id, '--out', 'out/report.html', '--json');
  expect(json).toEqual({ out: 'out/report.html', run_id: after.id, conversations: 12 });
  expect(readFileSync(`${folder}/out/report.html`, 'utf8')).not.toContain(folder);
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  const file = pathToFileURL(`${folder}/out/report.html`).href;
  await page.goto(file);
  await shows(page.locator('main'), /Worse.*The agent's answer first differs at turn 2.*Question two\?/s);
  expect(await page.locator('.tabs a').allInnerTexts()).toEqual(['Overview', 'Conversations', 'Compare']);
  await page.getByRole('link', { name: 'Overview' }).click();
  await shows(region(page, 'Result'), '4 of 12 passed');
  await page.getByRole('link', { name: 'Broke no-upsell' }).click();
  await page.getByRole('searchbox').fill('"number 7"');
  await shows(page.getByRole('status'), '1 to 1 of 1');
  await page.getByRole('link', { name: 'trip-7' }).click();
  await shows(region(page, 'Transcript'), 'Broke no-upsell');
  await page.getByRole('link', { name: 'Runs' }).click();
  await shows(page.locator('main'), /Trend.*4 of 12/s);
  expect(requests).toEqual([file]);
});

test('a baseline file can stand in for a run, with only the candidate to read', async ({ page }) => {
  const { folder, before } = await twoRuns();
  const { suite_digest, replicates, system, instrument } = before.manifest;
  const outcomes = [{ count: 1, passed: true, ending: 'goal_reached' }];
  const scenarios = [...before.scenarios()].map(([id, { digest }]) => ({ id, digest, outcomes }));
  const baseline = `${folder}/kept/main.json`;
  writeBaseline({ file: baseline, suite_digest, replicates, system, instrument, scenarios });
  await exportViewer(`${folder}/report.html`, { root: folder, baseline });
  await page.goto(pathToFileURL(`${folder}/report.html`).href);
  await shows(page.locator('main'), /Worse.*main.json.*A baseline keeps no conversations.*Broke no-upsell/s);
});

test('conversation text cannot break out of an exported file', async ({ page }) => {
  const { folder, id } = await hostileRun();
  await exportViewer(`${folder}/report.html`, { root: folder });
  await page.goto(pathToFileURL(`${folder}/report.html`).href);
  await readHostile(page, id);
});

test('of a very large run it keeps the failures first, and says what it left out', async ({ page }) => {
  const { folder, run } = bench({ scenarios: trips(2003).map((trip) => ({ ...trip, max_turns: 1 })) });
  await run({ agent: ({ context }) => (context.index < 2000 ? booking() : 'No.') });
  const { leftOut } = await exportViewer(`${folder}/report.html`, { root: folder });
  expect(leftOut).toContain('2,000 of 2,003 conversations');
  await page.goto(pathToFileURL(`${folder}/report.html`).href);
  await shows(region(page, 'Result'), '2,000 of 2,003 passed');
  await page.getByRole('link', { name: 'Conversations' }).click();
  await shows(page.locator('main'), leftOut);
  await shows(page.locator('.segments'), /Passed 1,997\s+Failed 3/);
});

test('only a web page is written, so a slip cannot replace another file', async () => {
  await expect(exportViewer('sparring.yaml')).rejects.toThrow('End "sparring.yaml" in .html');
});
