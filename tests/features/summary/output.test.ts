import { expect, test } from 'vitest';
import { renderAudit } from '../../../src/features/audit/render.ts';
import { renderComparison } from '../../../src/features/compare/index.ts';
import { renderRunReport, replyAbout } from '../../../src/features/summary/index.ts';
import { compareRuns, renderJunit, renderMarkdown, reportOn } from '../../../src/index.ts';
import { projectWith, sparring } from '../../support/cli.ts';
import { folderWith, writeFiles } from '../../support/folders.ts';
import { deskFiles, storeRun, times } from '../compare/support.ts';

const RULES = { simulated_user: { name: 'default', provider: 'rules', version: 'u' } };
const TRUST = /calibration|validated|real traffic|is worth/i;

/** A letter for each scenario: p the check passes, f it fails, n it is not exercised, u it is undecided. */
function checking(letters, fields) {
  const outcomes = { p: 'pass', f: 'fail', n: 'not_exercised', u: 'undecided' };
  return {
    result: (n) => ({ checks: letters[n] ? [{ id: 'privacy', outcome: outcomes[letters[n]], ...fields }] : [] }),
  };
}

function compare([before, checksBefore], [after, checksAfter]) {
  const root = folderWith();
  return compareRuns(storeRun(root, before, checking(checksBefore)), storeRun(root, after, checking(checksAfter)));
}

test('a run that passes prints its count and its setting, and show has the rest', () => {
  const run = storeRun(folderWith(), 'P P P', { ...RULES, ...checking('ppp') });
  expect(replyAbout(run).text.split('\n')).toEqual([
    '3 of 3 passed (100%, 95% interval 44% to 100%).',
    `desk · 3 scenarios · users played by rules · run ${run.id}`,
  ]);
  expect(renderMarkdown({ run })).not.toMatch(TRUST);
  expect(renderRunReport(reportOn(run))).toMatch(/privacy +3 pass.*is worth 33.*real traffic: 0 of 3.*calibration/s);
});

test('a run asks for calibration only when a model gave verdicts, and names a check that nothing exercised', () => {
  const judged = { ...RULES, judge: { model: 'small' }, ...checking('pp', { judged: true }) };
  expect(replyAbout(storeRun(folderWith(), 'P P', judged)).text).toMatch(/calibrat.*sparring labels/i);
  expect(replyAbout(storeRun(folderWith(), 'P P', checking('nn'))).text).toContain('Never exercised  privacy');
});

test('a broken check leads the failures, and the next step can be pasted into a shell', () => {
  const run = storeRun(folderWith(), 'F F F', { scenario: (n) => ({ id: `Ann's ${n}` }), ...checking('ppf') });
  const { text, next } = replyAbout(run);
  expect(text).toMatch(/Failures by cause\n {2}broke privacy: 1 conversation\n/);
  expect(next[0]).toContain(`sparring show ${run.id} 'Ann'\\''s 2' --replicate 0`);
  expect(renderMarkdown({ run })).toMatch(/Checks that failed.*privacy.*95% interval/s);
});

test('a check that always passed and now always fails comes before an undecided verdict, in every report', () => {
  const comparison = compare([times('P', 20), 'ppp'], [times('F', 3, 'P', 17), 'fff']);
  const alert = 'Broken check: privacy fails in 3 of 3 conversations now, and in 0 of 3 before.';
  expect(comparison).toMatchObject({ verdict: 'undecided', brokenChecks: [{ scenarios: ['s0', 's1', 's2'] }] });
  expect(comparison.sentence).toBe(`${alert} Undecided: ${comparison.reason}`);
  expect(renderComparison(comparison)).toMatch(/^Broken check: privacy.*Checks broken.*95% interval/s);
  expect(renderMarkdown({ comparison })).toMatch(/^## Comparison: a check is broken\n\nBroken check: privacy/);
  expect(renderJunit({ comparison })).toMatch(/name="check privacy".*\n *<skipped message="Broken/);
});

test.each([
  ['in scenarios that failed already', ['F F P', 'ppp'], ['F F P', 'ffp'], true],
  ['that was not exercised before', ['P P P', 'nnn'], ['F P P', 'fnn'], true],
  ['behind a better rate', [times('F', 12), 'p'], [times('F', 1, 'P', 11), 'f'], true],
  ['that fails as before', ['F P P', 'fpp'], ['F P P', 'fpp'], false],
  ['that flickers', ['F P P', 'fpp'], ['P F F', 'pff'], false],
  ['whose base is unscored or undecided', ['? F P', 'pup'], ['F F P', 'ffp'], false],
  ['whose candidate is unscored', ['P P P', 'ppp'], ['? P P', 'fpp'], false],
])('a check %s', (_, before, after, isNamed) => {
  expect(compare(before, after).sentence.startsWith('Broken check: privacy')).toBe(isNamed);
});

test('no count hides unscored conversations', async () => {
  const root = projectWith({});
  const [base, run] = [storeRun(root, times('P', 5)), storeRun(root, 'P ? ? ? -')];
  const texts = [
    replyAbout(run).text,
    renderMarkdown({ run }),
    renderComparison(compareRuns(base, run)),
    (await sparring(root, 'runs', 'list', '--project', root)).stdout,
  ];
  for (const text of texts) expect(text).toContain('1 of 5 passed, 4 unscored');
});

test('an audit counts only the faults that it tried', () => {
  const fault = ([caught, missed], n) => ({ fault: `f${n}`, caught, missed, not_applicable: 0, unscored: 0 });
  const rest = { scenarios: [], passedByDoingNothing: [], neverExercised: [], complete: true };
  const text = (...counts) => renderAudit({ faults: counts.map(fault), ...rest });
  expect(text([1, 0], [1, 1], [0, 1], [0, 0], [0, 0], [0, 0])).toMatch(
    /^The suite catches 2 of 3 faults that could be tried\.\nNo scenario catches: f2\.\nNot tried: f3, f4, f5\./,
  );
  expect(text([0, 0])).toMatch(/^No fault could be tried, because/);
});

test('the help of run starts with the everyday options, and leaves only --project without a topic', async () => {
  const { stdout } = await sparring(folderWith(), 'run', '--help');
  expect(stdout).toMatch(/agent\n\nEvery day:\n {2}--scenario/);
  expect(/^Options:\n(.*?)\n\n/ms.exec(stdout)[1].match(/--[a-z-]+/g)).toEqual(['--project', '--help']);
});

test.each([
  ['conversations that never started', 'P -', {}, /--resume/],
  ['an outage', 'P ?', { error_code: 'outage' }, /--resume/],
  ['one broken stream', 'P ?', { error_code: 'broken_stream' }, /--resume/],
  ['streams that never end', '? ?', { error_code: 'broken_stream' }, /^sparring run$/],
  ['a reply that needs a setting', 'P ?', { error_code: 'unknown' }, /^sparring run$/],
])('the step after %s', (_, outcomes, fields, command) => {
  const run = storeRun(folderWith(), outcomes);
  for (const result of run.results()) Object.assign(result, fields);
  expect(replyAbout(run).next.at(-1)[1]).toMatch(command);
});

test('a comparison with nothing scored says so', () => {
  expect(compare(['P P', ''], ['? ?', '']).reason).toMatch(/^no scenario has a verdict on both sides/);
});

test('a decision or a crash comes first, and the next step last', async () => {
  const root = projectWith(deskFiles(7));
  await sparring(root, 'run', '--save-baseline', 'base.json');
  const agent =
    "export default async ({ tools, context }) => { if (context.n !== 3) await tools.finish({}); return 'Done.'; };";
  writeFiles(root, { 'agent.mjs': agent });
  const against = await sparring(root, 'run', '--against', 'base.json');
  expect(against.stdout).toMatch(
    /^Regression: s3 .*\nNext\n +Read what got worse +sparring show \S+ s3 [^\n]*\n[^\n]*\n$/s,
  );
  expect(against.stdout).not.toMatch(/Undecided|chance/);

  writeFiles(root, { 'agent.mjs': 'export default () => { throw new TypeError("x is undefined"); };' });
  await sparring(root, 'run');
  expect((await sparring(root, 'compare')).stdout).toMatch(
    /^Agent error: the candidate crashed in 7 of 7 conversations, first with: x is undefined\..*\nNext\n/s,
  );
  const audited = await sparring(root, 'audit');
  expect([audited.code, audited.stdout]).toEqual([3, expect.stringMatching(/^No fault could be tried.*\nNext\n/s)]);
});
