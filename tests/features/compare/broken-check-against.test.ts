import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { renderBaselineCheck } from '../../../src/features/baseline/render.ts';
import { checkReportFiles } from '../../../src/features/ci-report/index.ts';
import { renderMarkdown } from '../../../src/index.ts';
import { agentCalling, desk, failing, PRIVACY, scenarios } from '../baseline/support.ts';

test('the conclusion says that a check which newly fails in a failing scenario was not tested', async () => {
  const { root, save, against } = desk(scenarios(8), { every_conversation: [{ ...PRIVACY, critical: false }] });
  await save(failing((n) => n === 0));
  const { check } = await against(agentCalling((n) => (n === 0 ? ['leak'] : ['book'])));
  expect(check.outcome).toBe('no_regression');
  expect(check.sentence).toMatch(/^No evidence that fewer conversations pass.* Not tested: privacy .*critical: true/);
  const text = renderBaselineCheck(check);
  expect(text).toMatch(/^No evidence that fewer .*\n\nBroken check: privacy/);
  expect(text).not.toContain('No evidence of a regression');

  const summary = renderMarkdown({ against: check });
  expect(summary).toMatch(/^## ⚠️ No drop in passes found, but a check is broken\n/);
  const markdown = join(root, 'summary.md');
  writeFileSync(markdown, summary);
  expect(() => checkReportFiles({ markdown })).not.toThrow();

  expect((await against(failing((n) => n === 0))).check.sentence).toBe('No evidence of a regression.');
});
