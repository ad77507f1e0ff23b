import { expect } from 'vitest';
import { drawSample, setLabel } from '../../src/features/labels/index.ts';
import { listRuns } from '../../src/index.ts';
import { REALISM, rate, storeRun } from '../features/labels/support.ts';
import { sparring } from '../support/cli.ts';
import { modelUser } from '../support/engine.ts';
import { folderWith } from '../support/folders.ts';
import { startModel } from '../support/stand-in.ts';
import { button, main, noteField, openAs, press, signIn } from './rating.ts';
import { region, serve, shows, test } from './support.ts';

/** 20 prose goals, which a mock model decides: 6 fail and 14 pass. */
async function judgedByModel() {
  const { url } = await startModel(({ messages }) => {
    const text = JSON.stringify(messages);
    if (!text.includes('You check whether')) return 'my parcel came broken, refund please';
    return JSON.stringify({ reason: 'A mock looked for a phrase.', met: text.includes('refund has been started') });
  });
  const root = folderWith({
    'sparring.yaml': {
      scenarios: 'orders.json',
      system: { agent: './agent.mjs', simulated_user: modelUser(url, { max_turns: 1 }) },
    },
    'release.yaml': 'rules: [{ metric: completion, at_least: 0.3 }]',
    'orders.json': Array.from({ length: 20 }, (_, order) => ({
      id: `order-${order}`,
      persona: 'A customer.',
      goal: 'Have the shop start a refund.',
      context: { order },
    })),
    'agent.mjs': `export default ({ context }) => context.order < 6 ? 'Try tomorrow.' : 'Your refund has been started.';`,
  });
  await sparring(root, 'run');
  const [run] = listRuns(root);
  return { root, run };
}

test("a gate that rests on a model's verdicts passes once people have rated them and settled their ties", async ({
  page,
}) => {
  const { root, run } = await judgedByModel();
  const { url } = await serve(root, { run: 'latest' });
  async function gateSays(decision, expected) {
    await page.goto(url);
    await shows(region(page, 'Release gate'), expected);
    expect((await sparring(root, 'gate', '--json')).json.decision).toBe(decision);
  }
  rate(root, drawSample(run, REALISM));
  await gateSays('INSUFFICIENT_EVIDENCE', /Insufficient evidence.*No one has rated its verdicts/s);

  await page.getByRole('link', { name: 'Label', exact: true }).click();
  await signIn(page, 'ana');
  await button(page.getByRole('listitem', { name: 'The overall verdict' }), 'Draw').click();
  await shows(main(page), '0 of 20 labelled');
  for (let count = 1; count <= 20; count++) {
    const isStarted = (await region(page, 'Transcript').innerText()).includes('has been started');
    await press(page, isStarted ? 'y' : 'n', count < 20 ? `Conversation ${count + 1} of 20` : 'That is all of them');
  }
  const sample = drawSample(run, 'passed');
  const split = [true, false].flatMap((kind) => sample.items.filter(({ verdict }) => verdict === kind).slice(0, 2));
  rate(root, sample, ({ verdict }) => verdict, 'bo');
  for (const { id, verdict } of split) setLabel(root, { id, rater: 'bo', passed: !verdict, note: `doubt about ${id}` });
  await gateSays('INSUFFICIENT_EVIDENCE', /Insufficient evidence.*With no majority yet, 4 conversations/s);
  await shows(region(page, 'How far to trust it'), /on 16 of 20 conversations \(4 tied, 0\.52 if the rest go against/);

  await page.getByRole('link', { name: 'Label', exact: true }).click();
  await page.getByRole('link', { name: 'Raters differ on 4 conversations' }).click();
  for (const [index, { id, scenario, verdict }] of split.entries()) {
    const card = region(page, scenario);
    await shows(
      card,
      new RegExp(`${verdict ? 'Yes' : 'No'}\\s+ana\\s+${verdict ? 'No' : 'Yes'}\\s+bo\\s+doubt about ${id}`),
    );
    await card.getByText('Read it and settle').click();
    await shows(card, 'refund please');
    await noteField(card).fill('read it again');
    await button(card, verdict ? 'Yes' : 'No').click();
    await shows(card, /Settled by ana\s+read it again/);
    await shows(main(page), `${index + 1} of 4 settled`);
  }
  await gateSays('PASS', /^Release gate\s+Pass/);
  await shows(region(page, 'How far to trust it'), /Calibrated\s+Kappa 1\.00 .* on 20 conversations \(4 settled\)/);
});

test('where raters disagree, every view gives their own kappa and no other', async ({ page }) => {
  const run = storeRun(folderWith(), 60, (index) => index >= 30);
  rate(run.root, drawSample(run), ({ verdict }) => verdict, 'ana');
  rate(run.root, drawSample(run), ({ verdict }, index) => verdict !== index < 32, 'bo');
  const { url } = await serve(run.root, { run: 'latest' });
  for (const path of ['', '/label']) {
    await page.goto(url + path);
    await shows(main(page), /their kappa is -0\.0\d/);
    expect(await main(page).innerText()).not.toContain('1.00');
  }
  await openAs(page, `${url}/settle/passed`, 'cy', /0 of 32 settled.*settling these will not calibrate/s);
});
