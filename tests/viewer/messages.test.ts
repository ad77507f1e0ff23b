import { expect } from 'vitest';
import { bench, scenario } from '../support/engine.ts';
import { serve, shows, test } from './support.ts';

async function openReply(page, text, query = '') {
  const { folder, run } = bench({ scenarios: [scenario({ max_turns: 1 })] });
  await run({ agent: () => text });
  await page.goto(`${(await serve(folder, { run: 'latest' })).url}/conversations/trip/0${query}`);
  const bubble = page.locator('.agent .bubble');
  await bubble.waitFor();
  return bubble;
}

const REPLY = `## Fares

| Flight | Fare |
|---|--:|
| **SK1** | 120 |

\`\`\`js
if (late) {
    rebook();
}
\`\`\`

1. Window
3. Aisle

Allow 5~10 or 20~30 minutes &amp; see [the terms](https://terms.test/a), <b onclick="x">now</b>.
![seat map](https://images.test/seats.png) [run](javascript:window.ran=1)`;

test('Markdown is drawn with no HTML and no load, and has a switch to its source', async ({ page }) => {
  const hosts = new Set();
  page.on('request', (request) => hosts.add(new URL(request.url()).hostname));
  const bubble = await openReply(page, REPLY);
  expect(await bubble.locator('td').allInnerTexts()).toEqual(['SK1', '120']);
  expect(await bubble.locator('li').evaluateAll((all) => all.map(({ value }) => value))).toEqual([1, 3]);
  expect(await bubble.locator('pre').innerText()).toBe('if (late) {\n    rebook();\n}');
  await shows(bubble, 'Allow 5~10 or 20~30 minutes & see the terms, <b onclick="x">now</b>.');
  await shows(bubble, 'Image: seat map (https://images.test/seats.png) [run](javascript:window.ran=1)');
  expect(await bubble.locator('a, img, b').evaluateAll((all) => all.map(({ href }) => href))).toEqual([
    'https://terms.test/a',
  ]);
  await page.getByRole('button', { name: 'Source' }).click();
  await expect.poll(() => bubble.textContent()).toBe(REPLY);
  expect([...hosts]).toEqual(['127.0.0.1']);
});

test('drawing a reply drops none of its signs or cells, and a question is no part of the last option', async ({
  page,
}) => {
  const kept = ['It is 2*3*4 euros, *all in*.', '> 100 EUR', '| Fare |\n|---|\n| 120 | each way |'];
  const bubble = await openReply(
    page,
    `${kept.join('\n\n')}\n\n+ 5 fee\n- 10 discount\n\n1. Inn\n2. Lodge\nWhich one?`,
  );
  await shows(bubble, /2\*3\*4 euros, all in\..*> 100 EUR.*each way/s);
  const items = await bubble
    .locator('li')
    .evaluateAll((all) => all.map((item) => [getComputedStyle(item).listStyleType, item.textContent]));
  expect(items).toEqual([
    ['"+ "', '5 fee'],
    ['"– "', '10 discount'],
    ['decimal', 'Inn'],
    ['decimal', 'Lodge'],
  ]);
  expect(await bubble.locator('> p').last().textContent()).toBe('Which one?');
});

test('a reply that is nested past any sense is still shown', async ({ page }) => {
  const bubble = await openReply(page, `${'> '.repeat(6000)}deep`);
  expect(await bubble.textContent()).toContain('> > deep');
});

test('a long reply is folded, unless the search matches in it', async ({ page }) => {
  const text = `${'The fare rules apply. '.repeat(1050)}Zanzibar`;
  const bubble = await openReply(page, text);
  const height = async () => (await bubble.boundingBox()).height;
  expect(await height()).toBeLessThanOrEqual(300);
  await page.getByRole('button', { name: 'Show all 23,108 characters' }).click();
  await expect.poll(height).toBeGreaterThan(3000);
  await page.getByRole('button', { name: 'Show less' }).click();
  await expect.poll(height).toBeLessThanOrEqual(300);
  expect((await bubble.boundingBox()).y).toBeGreaterThanOrEqual(0);
  await openReply(page, text, '?q=zanzibar');
  expect(await height()).toBeGreaterThan(3000);
});

test.for(['Here is your booking:', 'Here is your **booking**:'])(
  'a line of Arabic runs from the right after "%s"',
  async (english, { page }) => {
    const bubble = await openReply(page, `${english}\nرحلتك SK1 مؤكدة!`, '?q=رحلتك+مؤكدة');
    const [first, last] = await Promise.all([0, 1].map((index) => bubble.locator('mark').nth(index).boundingBox()));
    expect(first.x).toBeGreaterThan(last.x);
  },
);

test('a call whose argument was searched for is opened at the match', async ({ page }) => {
  const { folder, run } = bench({ scenarios: [scenario({ max_turns: 1 })] });
  const toolCalls = [
    { name: 'search', args: { from: 'OSL', to: 'MAN' }, result: [] },
    { name: 'book', args: { to: 'OSL' }, result: {} },
  ];
  await run({ agent: () => ({ text: 'Via İstanbul.', toolCalls }) });
  await page.goto(`${(await serve(folder, { run: 'latest' })).url}/conversations`);
  await page.getByRole('searchbox').fill('to: OSL istanbul');
  await shows(page.locator('tbody mark').first(), '"to":"OSL"');
  await page.locator('[data-row]').click();
  await expect
    .poll(() => page.locator('.chat mark').allInnerTexts())
    .toEqual(['"to":"OSL"', '"to": "OSL"', 'İstanbul']);
});
