import { drawSample, setLabel } from '../../src/features/labels/index.ts';
import { importRun } from '../../src/index.ts';
import { writeFiles } from '../support/folders.ts';
import { button, main, signIn } from './rating.ts';
import { shop } from './shop.ts';
import { serve, shows } from './support.ts';

/** Opens each view in turn, also with its forms and folds open, and yields its name once it is drawn. */
export async function* everyView(page) {
  const { root, runs } = await shop(['small', 'medium', 'large']);
  const run = runs.at(-1);
  const messages = ['user', 'assistant'].map((role) => ({ role, content: 'Hello there.' }));
  writeFiles(root, {
    'logs.jsonl': JSON.stringify({ messages }),
    'release.yaml': 'rules: [{ metric: completion, at_least: 0.5 }]',
  });
  await importRun([`${root}/logs.jsonl`], { root });
  const [{ id }] = drawSample(run, 'passed', 4).items;
  for (const rater of ['bo', 'cy']) setLabel(root, { id, rater, passed: rater === 'bo', note: 'Not sure.' });
  const { origin } = await serve(root);
  const visit = (path) => () => page.goto(`${origin}/#/runs/${run.id}${path}`);
  const click = (name) => () => button(page, name).click();
  const views = [
    ['runs', () => page.goto(origin), 'Trend'],
    ['overview', visit(''), 'Failures by cause'],
    ['conversations', visit('/conversations'), 'order-11'],
    ['search', visit('/conversations?q=refunded'), '1 to 12 of 12'],
    ['scenario', visit('/scenarios/order-0'), /History.*small/s],
    ['buttons', visit('/conversations/menu/0'), 'Oak table'],
    ['visits', visit('/conversations/return/0'), 'Visit 2'],
    ['user tools', visit('/conversations/router/0?q=light'), 'Changes to the state'],
    ['faults', visit('/conversations/outage/0'), /Fired.*Regression test/s],
    ['pin form', click('Pin'), 'No file is replaced'],
    ['pinned', click('Pin as a test'), 'Pinned outage-pinned'],
    ['compare', visit('/compare'), 'first differs'],
    ['versions', visit('/versions'), 'large against medium'],
    ['policy', visit('/policy'), 'voucher'],
    ['beside real', visit('/users'), 'Median'],
    ['sign in', visit('/label'), 'Who is labelling?'],
    ['label', () => signIn(page, 'ana'), 'Raters differ'],
    ['questions', visit('/rate'), 'The overall verdict'],
    ['queue', visit('/label/passed'), 'Conversation 1 of 4'],
    ['settle', visit('/settle/passed'), '0 of 1 settled'],
    ['settle form', () => page.getByText('Read it and settle').click(), 'Persona'],
    ['unknown run', () => page.goto(`${origin}/#/runs/1999`), 'No run'],
    ['unknown view', visit('/nothing'), 'There is no view'],
  ];
  for (const [name, open, text] of views) {
    await open();
    await shows(main(page), text);
    await page.locator('.loading').first().waitFor({ state: 'detached' });
    yield name;
  }
}
