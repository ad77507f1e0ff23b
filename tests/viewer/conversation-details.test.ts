import { expect } from 'vitest';
import { storeRun } from '../features/labels/support.ts';
import { sparring } from '../support/cli.ts';
import { bench, booking, modelUser, scenario } from '../support/engine.ts';
import { folderWith } from '../support/folders.ts';
import { startModel } from '../support/stand-in.ts';
import { main } from './rating.ts';
import { shop } from './shop.ts';
import { region, serve, shows, test } from './support.ts';

test('a conversation shows its decisions, buttons, faults, cost and latency', async ({ page }) => {
  const { root, runs } = await shop();
  const { url } = await serve(root, { run: 'latest' });
  await page.goto(url);
  const [, faults] = /Faults\s+(.*)/.exec((await sparring(root, 'show', 'latest')).stdout);
  await shows(region(page, 'Injected faults'), faults);

  await page.goto(`${url}/conversations/order-0/0`);
  await shows(region(page, 'Why it failed'), "The agent's fault.");
  await shows(region(page, 'Transcript'), /states its goal.*cannot help.*\d+ ms.*read a refusal/s);
  const { turns } = runs[0].results().find((result) => result.scenario === 'order-0');
  await shows(region(page, 'Cost'), new RegExp(`Agent \\(one\\)\\s+${turns}\\s+${9 * turns},000`));

  await page.goto(`${url}/conversations/outage/0`);
  await shows(region(page, 'Injected faults'), /refund\s+Fired: injected error, and the tool did not run\s+Turn 1/);

  await page.goto(`${url}/conversations/menu/0`);
  await shows(region(page, 'Transcript'), /Pick one:.*Oak table.*pressed a button · .*sent as \/refund/s);
  const buttons = await page.getByRole('list', { name: 'Buttons' }).getByRole('listitem').allTextContents();
  expect(buttons.sort()).toEqual(['Exchange', 'Refund/refund', 'Trackhttps://shop.test/t']);
  expect(await main(page).innerText()).not.toContain('fault');
});

test("an error of the simulated user is shown at its turn, and is not called the agent's", async ({ page }) => {
  const found = { reason: 'It took a fare above 300.', against_brief: true, quote: 'yes please' };
  const { url } = await startModel(({ messages: [{ role, content }] }) =>
    role === 'system'
      ? 'yes please'
      : JSON.stringify(content.includes('against_brief') ? found : { answer: 'contradicts' }),
  );
  const { folder, run } = bench({
    user: modelUser(url),
    scenarios: [scenario({ opening_utterance: 'to OSL', instructions: 'If the fare is above 300, say no.' })],
    agent: ({ messages }) => (messages.length > 1 ? booking() : 'It is 400. Shall I book it?'),
  });
  await run();
  await page.goto(`${(await serve(folder, { run: 'latest' })).url}/conversations/trip/0`);
  await shows(
    region(page, 'Why it is unscored'),
    /The simulated user's fault\..*at turn 2.*neither a pass nor a failure/,
  );
  await shows(page.locator('.turn').nth(1), /read a request for approval · accepts.*against its brief It took a fare/s);
});

test('an unscored conversation is never blamed on the agent', async ({ page }) => {
  const endings = {
    infrastructure_error: "The setup's fault.",
    simulator_error: "The simulated user's fault.",
    turn_limit: 'Neither side is shown to be at fault.',
  };
  const run = storeRun(folderWith(), 3, (index) => ({
    passed: null,
    checks: [{ id: 'tone', outcome: 'undecided' }],
    ending: Object.keys(endings)[index],
  }));
  const { url } = await serve(run.root, { run: 'latest' });
  for (const [index, text] of Object.values(endings).entries()) {
    await page.goto(`${url}/conversations/s${index}/0`);
    await shows(region(page, 'Why it is unscored'), text);
  }
});
