import { expect } from 'vitest';
import { bench, modelUser, scenario } from '../support/engine.ts';
import { startModel } from '../support/stand-in.ts';
import { serve, shows, test } from './support.ts';

test("a conversation shows an injected fault, what the tool answered, and each turn's score", async ({ page }) => {
  const { url } = await startModel(() => '{"quote":"Sorry about that.","reason":"Polite.","answer":"2"}');
  const rubrics = [{ id: 'tone', question: 'Kind?', anchors: { 1: 'No.', 2: 'Yes.' }, pass_mark: 2, each_turn: true }];
  const { folder, run } = bench({
    files: { 'tools.mjs': `export default { book: { apply: () => ({ id: 'QX41' }) } };` },
    scenarios: [scenario({ max_turns: 1, faults: [{ tool: 'book', timeout: true, takes_effect: true }] })],
    settings: { judge: modelUser(url), rubrics },
  });
  const { stored } = await run({ agent: ({ tools }) => tools.book({ to: 'OSL' }).catch(() => 'Sorry about that.') });

  await page.goto(`${(await serve(folder, { run: stored.id })).url}/conversations/trip/0`);
  await page.getByText('injected timeout, after the tool had run', { exact: true }).click();
  await shows(page.locator('.turn').last(), /Injected.*timed out.*The tool answered.*QX41.*tone: 2/is);
  expect(await page.getByText('Injected', { exact: true }).count()).toBe(1);
});
