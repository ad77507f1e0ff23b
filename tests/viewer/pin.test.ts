import { readdirSync, readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { importRun } from '../../src/index.ts';
import { exportViewer } from '../../src/viewer/export.ts';
import { sparring } from '../support/cli.ts';
import { writeFiles } from '../support/folders.ts';
import { button, main } from './rating.ts';
import { shop } from './shop.ts';
import { region, serve, shows, test } from './support.ts';

async function pinWith(page, fields = {}) {
  for (const [label, text] of Object.entries(fields)) await page.getByLabel(label, { exact: true }).fill(text);
  await button(page, 'Pin as a test').dblclick();
}

test("the form's button is in view when the form opens", async ({ page }) => {
  await page.goto(`${(await serve((await shop()).root, { run: 'latest' })).url}/conversations/outage/0`);
  await button(page, 'Pin').click();
  const isOnTop = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return document.elementFromPoint(x + width / 2, y + height / 2) === element;
  };
  expect(await button(page, 'Pin as a test').evaluate(isOnTop)).toBe(true);
});

test('a conversation is pinned from its page, once, and no file is replaced', async ({ page }) => {
  const { root } = await shop();
  await page.goto(`${(await serve(root, { run: 'latest' })).url}/conversations/order-0/0`);
  const card = region(page, 'Regression test');
  // Written while the viewer runs, and so unknown to anything that it loaded at the start.
  const mine = 'id: other\npersona: Mine.\ngoal: { refund: {} }\n';
  writeFiles(root, { 'scenarios/mine.yaml': mine });
  await button(card, 'Pin').click();
  await pinWith(page, { Id: 'mine' });
  await shows(card.getByRole('alert'), 'This exists, so it is not replaced');
  await pinWith(page, { Id: 'other' });
  await shows(card.getByRole('alert'), '"other" is already used');
  await pinWith(page, { Id: 'kept' });
  await shows(card, /Pinned kept in scenarios.kept\.yaml.*sparring run --scenario kept.*The conversation failed/s);
  await button(card, 'Pin again').click();
  await pinWith(page);
  await shows(card, 'already pinned as kept');

  expect(readdirSync(`${root}/scenarios`)).toEqual(['all.json', 'kept.yaml', 'mine.yaml']);
  expect(readFileSync(`${root}/scenarios/mine.yaml`, 'utf8')).toBe(mine);
  const runOn = async (system) =>
    (await sparring(root, 'run', '--scenario', 'kept', '--system', system, '--json')).json;
  expect((await runOn('large')).completion).toMatchObject({ passed: 0, of: 1 });
  expect((await runOn('medium')).completion).toMatchObject({ passed: 1, of: 1 });
});

test("a log is pinned as a draft, with a typed goal or the agent's own calls", async ({ page }) => {
  const { root } = await shop();
  const messages = [
    { role: 'user', content: 'I want my money back' },
    { role: 'assistant', content: 'No.' },
  ];
  writeFiles(root, { 'logs.jsonl': JSON.stringify({ id: '--out=ticket', messages }) });
  await importRun([`${root}/logs.jsonl`], { root });
  await page.goto(`${(await serve(root, { run: 'latest' })).url}/conversations`);
  await page.locator('[data-row]').click();
  await button(page, 'Pin').click();
  await pinWith(page, { Id: 'ticket', 'What should have happened': 'refund: { order: A-7 }' });
  await shows(region(page, 'Regression test'), /Drafted ticket in drafts.ticket\.yaml.*not in the suite yet/s);
  expect(readFileSync(`${root}/drafts/ticket.yaml`, 'utf8')).toMatch(/refund:.*order: A-7/s);

  await button(page, 'Pin again').click();
  await page.getByLabel('What should have happened').fill('typed, then given up');
  await page.getByLabel('The agent did the right thing').check();
  await pinWith(page, { Id: 'accepted' });
  await shows(region(page, 'Regression test'), /Drafted accepted.*--accept found no calls/s);
});

test("only the full viewer's own page can pin, and it cannot choose a path", async ({ page }) => {
  const { root } = await shop();
  const [full, forRaters] = [await serve(root), await serve(root, { label: true })];
  const pin = ({ origin }, headers, more = '') =>
    fetch(`${origin}/api/pin`, { method: 'POST', headers, body: `run=latest&scenario=order-0&replicate=0${more}` });
  expect((await pin(full, {})).status).toBe(403);
  expect((await pin(full, { origin: forRaters.origin })).status).toBe(403);
  expect((await pin(forRaters, { origin: forRaters.origin })).status).toBe(404);
  expect((await fetch(`${full.origin}/api/pin?run=latest&scenario=order-0&replicate=0`)).status).toBe(404);
  expect((await fetch(`${forRaters.origin}/api/policy`)).status).toBe(404);
  expect(readdirSync(`${root}/scenarios`)).toEqual(['all.json']);

  const before = readdirSync(root);
  const twice = [1, 2].map(() => pin(full, { origin: full.origin }, '&out=elsewhere.yaml'));
  const outcomes = await Promise.all(twice.map(async (response) => (await (await response).json()).status));
  expect(outcomes.sort()).toEqual(['in_suite', 'written']);
  await pin(full, { origin: full.origin }, '&id=../up&intent=--verbatim');
  expect(readdirSync(root)).toEqual(before);

  await exportViewer(`${root}/report.html`, { root });
  await page.goto(pathToFileURL(`${root}/report.html`).href);
  await page.getByRole('link', { name: 'Conversations' }).click();
  await page.getByRole('link', { name: 'order-0', exact: true }).click();
  await shows(main(page), 'Persona');
  expect(await main(page).innerText()).not.toContain('Regression test');
});
