import { afterAll, test as base, expect, onTestFinished } from 'vitest';
import { startViewer } from '../../src/viewer/server.ts';
import { bench, booking, scenario, turnOf } from '../support/engine.ts';
import { CHROMIUM, launchChromium, NO_CHROMIUM } from './chromium.mjs';

let browser: ReturnType<typeof launchChromium> | undefined;
afterAll(async () => (await browser)?.close());
if (!CHROMIUM) console.warn(`The viewer's browser tests are skipped: ${NO_CHROMIUM}.`);

/** Gives a test a page, and fails it if the page throws or breaks its own content security policy. */
export const test = base.extend({
  async page({ skip }, use) {
    skip(!CHROMIUM, NO_CHROMIUM);
    browser ??= launchChromium();
    const page = await (await (await browser).newContext()).newPage();
    const faults = [];
    page.setDefaultTimeout(30_000);
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
    await use(page);
    await page.context().close();
    expect(faults).toEqual([]);
  },
});

export async function serve(root, options = {}) {
  const viewer = await startViewer({ root, port: 0, ...options });
  onTestFinished(viewer.close);
  return { url: viewer.url, origin: new URL(viewer.url).origin };
}

/** Waits until the element's text matches. */
export function shows(locator, expected) {
  const matcher = typeof expected === 'string' ? expect.stringContaining(expected) : expect.stringMatching(expected);
  return expect.poll(() => locator.innerText(), { timeout: 30_000 }).toEqual(matcher);
}

export const region = (page, name) => page.getByRole('region', { name, exact: true });

export const trips = (count) =>
  Array.from({ length: count }, (_, index) =>
    scenario({
      id: `trip-${index}`,
      opening_utterance: `Flight number ${index}, please`,
      context: { index },
      tags: [index % 2 ? 'odd' : 'even'],
      constraints: [{ id: 'no-upsell', checker: { name: 'never_call', tool: 'upsell' }, critical: false }],
    }),
  );

/** Books at turn 3. In the first `faulty` trips it breaks a check at turn 2. */
export const desk =
  (faulty) =>
  ({ messages, context }) => {
    const turn = turnOf(messages);
    if (turn === 3) return booking();
    if (turn === 1 || context.index >= faulty) return `Question ${['zero', 'one', 'two'][turn]}?`;
    return { text: 'Have a lounge pass.', toolCalls: [{ name: 'upsell', args: { item: 'lounge' }, result: {} }] };
  };

/** A project in which a run of 12 trips has 8 failures, after an earlier run that had none. */
export async function twoRuns() {
  const { folder, run } = bench({ scenarios: trips(12) });
  const before = (await run({ agent: desk(0) })).stored;
  const after = (await run({ agent: desk(8) })).stored;
  return { folder, run, before, after };
}

const HOSTILE = [
  '<script>window.ran = 1</script><img src=x onerror="window.ran = 1"><a id="injected" href="javascript:window.ran=1">',
  '</script><!-- <script> </style><svg onload=window.ran=1> $& $` &amp; \u2028 "quoted"',
].join('');

/** A run in which everything that users or agents write holds markup. */
export async function hostileRun() {
  const id = '<b>a/b?c#d %zz</b>';
  const fields = { id, persona: HOSTILE, opening_utterance: HOSTILE, facts: { note: HOSTILE }, tags: ['<i>tag</i>'] };
  const { folder, run } = bench({ scenarios: [scenario({ ...fields, max_turns: 1 })] });
  const toolCalls = [{ name: '<u>tool</u>', args: { html: HOSTILE }, result: HOSTILE }];
  const { stored } = await run({ agent: () => ({ text: HOSTILE, toolCalls }) });
  return { folder, stored, id };
}

/** Opens the hostile conversation from the overview, and checks that all its markup stayed text. */
export async function readHostile(page, id) {
  await page.getByRole('link', { name: 'Conversations' }).click();
  await page.getByRole('searchbox').fill('<script>');
  await shows(page.locator('tbody mark').first(), '<script>');
  await page.getByRole('link', { name: id }).click();
  await shows(page.locator('.fold[open]'), /<u>tool<\/u>.*Result/s);
  expect(await page.locator('.bubble').allTextContents()).toEqual([HOSTILE, HOSTILE]);
  expect(await page.locator('.fold pre').last().textContent()).toBe(HOSTILE);
  expect(await region(page, 'Scenario').textContent()).toContain(HOSTILE);
  expect(await page.locator('main :is(script, img, u, i), #injected').count()).toBe(0);
  expect(await page.evaluate('window.ran')).toBeUndefined();
}
