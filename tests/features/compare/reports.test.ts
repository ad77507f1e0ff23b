import { expect, test } from 'vitest';
import { renderJunit, renderMarkdown } from '../../../src/features/ci-report/index.ts';
import { compareRuns } from '../../../src/features/compare/index.ts';
import { code, prose } from '../../../src/format/markdown.ts';
import { folderWith } from '../../support/folders.ts';
import { storeRun, times } from './support.ts';

const AWKWARD = '<b>"a" & `b`]]>\n# @team \u0007 \ud800';

test('JUnit tells failures from unscored conversations, and from those that stopping early saved', () => {
  const root = folderWith();
  expect(renderJunit({ run: storeRun(root, 'P F ? -') })).toContain('tests="4" failures="1" errors="2"');
  const stopped = renderJunit({ run: storeRun(root, 'P F - -', { status: 'stopped_early' }) });
  expect(stopped).toMatch(/tests="4" failures="1" errors="0" time="0.000" skipped="2"/);
});

test('where a gate decides, only its rules can fail', () => {
  const run = storeRun(folderWith(), 'P F');
  const rules = [
    { rule: 'completion at least 0.4', decision: 'PASS', reasons: [] },
    { rule: 'pass^2 at least 0.4', decision: 'INSUFFICIENT_EVIDENCE', reasons: ['simulated_user_not_validated'] },
  ].map((rule) => ({ ...rule, explanations: [] }));
  const notes = { relaxed: [], movedModels: [], changes: [], nextSteps: [], requireValidatedEvaluators: true };
  const gate = { decision: 'INSUFFICIENT_EVIDENCE', reasons: ['simulated_user_not_validated'], rules, ...notes };
  expect(renderJunit({ run, gate })).toContain('name="sparring" tests="5" failures="0" errors="2"');
  expect(renderMarkdown({ run, gate })).toContain('- `completion at least 0.4`: **PASS**');
});

test("users' text stays text in XML", () => {
  const xml = renderJunit({ run: storeRun(folderWith(), 'F', { scenario: () => ({ id: AWKWARD }) }) });
  expect(xml).toContain('name="&#60;b&#62;&#34;a&#34; &#38; `b`]]&#62;&#10;# @team \ufffd \ufffd"');
  expect(xml).not.toContain('<b>');
});

test("users' text stays text in Markdown", () => {
  expect(code(AWKWARD)).toBe('``<b>"a" & `b`]]> # @team \ufffd \ufffd``');
  expect(code('`edge')).toBe('`` `edge ``');
  expect(prose('[x](http://a.test) @team <img> *b*')).toBe(
    '\\[x\\](http:\u2060//a.test) @\u2060team \\<img\\> \\*b\\*',
  );
});

test('a summary fits a comment however much there is to say, and says when a run was not full', () => {
  const root = folderWith();
  const scenario = (n) => ({ id: `${n}${'`'.repeat(500)}`, tags: [`${n % 50}${'<'.repeat(500)}`] });
  const base = storeRun(root, times('P', 300, 'F', 300), { scenario });
  const run = storeRun(root, times('F', 300, 'P', 299, '-', 1), { scenario });
  const markdown = renderMarkdown({ run, comparison: compareRuns(base, run) });
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toContain('The candidate is incomplete');
  expect(markdown).toContain('## Run (incomplete)');
});
