import axe from 'axe-core';
import { expect } from 'vitest';
import { everyView } from './every-view.ts';
import { test } from './support.ts';

const LOOKS = [
  ['light', 1280],
  ['dark', 1280],
  ['light', 400],
  ['dark', 400],
];

test('axe finds nothing in any view, light or dark, and each fits a phone', { timeout: 300_000 }, async ({ page }) => {
  // The page's own policy allows no other script.
  await page.addInitScript(axe.source);
  const found = [];
  for await (const view of everyView(page)) {
    for (const [colorScheme, width] of LOOKS) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 900 });
      const { violations, passes } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
      const where = `${view}, ${colorScheme}, ${width} px`;
      expect(
        passes.map(({ id }) => id),
        where,
      ).toContain('color-contrast');
      for (const { id, nodes } of violations)
        found.push(`${where}: ${id} in ${nodes.map(({ html }) => html).join(' ')}`);
      if ((await page.evaluate('document.documentElement.scrollWidth')) > width) found.push(`${where}: too wide`);
    }
  }
  expect(found).toEqual([]);
});
