import { readdirSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import puppeteer from 'puppeteer-core';
import { afterAll, test as base, expect } from 'vitest';
import { drawSample } from '../../src/features/labels/index.ts';
import { exportViewer } from '../../src/viewer/export.ts';
import { findOnPath } from './chromium.mjs';
import { stored } from './rating.ts';
import { shop } from './shop.ts';
import { hostileRun, serve, shows, twoRuns } from './support.ts';

const FIREFOX = process.env.FIREFOX_PATH || findOnPath(['firefox-esr', 'firefox']);

let browser: ReturnType<typeof puppeteer.launch> | undefined;
afterAll(async () => (await browser)?.close());

/** Playwright needs its own build of Firefox, so the system's is driven by Puppeteer, over WebDriver BiDi. */
const test = base.extend({
  async page({ skip }, use) {
    skip(!FIREFOX, 'there is no firefox-esr or firefox on PATH, and FIREFOX_PATH is not set');
    browser ??= puppeteer.launch({ browser: 'firefox', executablePath: FIREFOX, timeout: 90_000 });
    const page = await (await browser).newPage();
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    await page.setViewport({ width: 1280, height: 900 });
    await use(page);
    await page.close();
    expect(faults).toEqual([]);
  },
});

const reads = (page, expected) => shows({ innerText: () => page.evaluate('document.body.innerText') }, expected);
const click = (page, tag, text) => page.locator(`::-p-xpath(//${tag}[starts-with(., "${text}")])`).click();

test('Firefox opens an exported file from disk, and searches and reads it', async ({ page }) => {
  const { folder, before } = await twoRuns();
  await exportViewer(`${folder}/report.html`, { root: folder, baseline: before.id });
  await page.goto(pathToFileURL(`${folder}/report.html`).href);
  await reads(page, /Worse.*first differs at turn 2/s);
  expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe('rgb(246, 247, 249)');
  await click(page, 'a', 'Overview');
  await reads(page, '4 of 12 passed');
  await click(page, 'a', 'Conversations');
  await page.locator('input[type=search]').fill('"number 7"');
  await reads(page, '1 to 1 of 1');
  await click(page, 'a', 'trip-7');
  await reads(page, /The agent's fault.*Broke no-upsell/s);
  await page.keyboard.press('Escape');
  await reads(page, '1 to 1 of 1');
});

test('in Firefox, markup in an exported conversation stays text', async ({ page }) => {
  const { folder, stored: run, id } = await hostileRun();
  await exportViewer(`${folder}/report.html`, { root: folder });
  const file = pathToFileURL(`${folder}/report.html`).href;
  await page.goto(`${file}#/runs/${run.id}/conversations/${encodeURIComponent(id)}/0`);
  await reads(page, /<script>window\.ran = 1<\/script>.*Persona/s);
  expect(await page.$$('main :is(script, img, u, i), #injected')).toEqual([]);
  expect(await page.evaluate('window.ran')).toBeUndefined();
});

test("the server takes Firefox's writes: a pin and a label", async ({ page }) => {
  const { root, runs } = await shop();
  drawSample(runs[0], 'passed', 2);
  const { url } = await serve(root, { run: 'latest' });
  await page.goto(`${url}/conversations/order-0/0`);
  await click(page, 'button', 'Pin…');
  await click(page, 'button', 'Pin as a test');
  await reads(page, 'Pinned order-0-pinned');
  expect(readdirSync(`${root}/scenarios`)).toContain('order-0-pinned.yaml');

  await page.goto(`${url}/label/passed`);
  await reads(page, 'Who is labelling?');
  await page.locator('input').fill('ana');
  await page.keyboard.press('Enter');
  await page.waitForSelector('.answer[aria-disabled=false]');
  await page.keyboard.press('y');
  await reads(page, 'Conversation 2 of 2');
  await expect.poll(() => stored(root)).toMatchObject([{ rater: 'ana', passed: true }]);
});
