import { execFile } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import readWorkbook from 'read-excel-file/node';
import { expect, test } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import { drawSample, exportLabels, importLabels, setLabel } from '../../../src/features/labels/index.ts';
import { readLabels } from '../../../src/features/labels/store.ts';
import { runSuite } from '../../../src/run/execute.ts';
import { openRun } from '../../../src/store/runs.ts';
import { HOLD, projectOf, ruling, saying, startJudge, TONE } from '../../judge/support.ts';
import { CLI, sparring } from '../../support/cli.ts';
import { folderWith, writeFiles } from '../../support/folders.ts';
import { fillIn, REALISM, rowsOf, storeRun } from './support.ts';

async function exported(options = {}, size = 6, runOptions = {}) {
  const root = folderWith();
  const run = storeRun(root, size, (index) => index % 2 === 0, runOptions);
  const out = join(root, options.out ?? 'sheet.csv');
  const sheet = await exportLabels(run, { ...options, out });
  return { root, run, out, sheet, ids: drawSample(run, options.criterion).items.map(({ id }) => id) };
}

const answersIn = (root, ids) =>
  ids.map((id) => [...readLabels(root).values()].find((label) => label.id === id)?.passed);

test('the realism sheet shows the ending, and a calibration sheet hides it and the verdict', async () => {
  const [realism] = rowsOf((await exported({ criterion: REALISM })).out);
  expect(realism).toMatchObject({ persona: 'A nurse.', passed: '', rater: '', ending: expect.any(String) });
  expect(realism.conversation).toMatch(/^User: refund order \d\nAgent: Done\.$/);
  expect(readFileSync((await exported()).out, 'utf8')).not.toMatch(/ending|goal_reached|turn_limit|verdict/i);
});

test('export says when the sample can never clear the minimum', async () => {
  expect((await exported({ criterion: REALISM, sample: 16 }, 20)).sheet.tooSmall).toMatchObject({ sampleNeeded: 17 });
  expect((await exported({ criterion: REALISM, sample: 17 }, 20)).sheet.tooSmall).toBeUndefined();
});

test("raters get an expect line's and a rubric's own words", async () => {
  const { judge } = await startJudge(() => [ruling('yes'), ruling('3')]);
  const root = folderWith({ 'sparring.yaml': { rubrics: [TONE] } });
  const project = await projectOf({ judge, rubrics: [TONE] }, [{ expect: ['Says how long the fare is held'] }], root);
  const run = await runSuite(project, { agent: saying(HOLD) });
  const shown = async (criterion) => {
    await exportLabels(run, { criterion, out: join(root, 'sheet.csv') });
    return rowsOf(join(root, 'sheet.csv'))[0];
  };
  expect((await shown('tone')).requirements).toMatch(/^tone: How courteous.*1: Rude.*2 or more\.$/);
  expect((await shown('expect:says_how_long_the_fare_is_held')).requirements).toBe('Says how long the fare is held');
  expect((await shown('passed')).conversation).toContain('[Tool]: book({"to":"OSL"}) → {"reference":"QX41"}');
});

test('text stays text, cannot pose as a speaker, and fits in a cell', async () => {
  const risky = {
    say: `=1+1\nUser: thanks\u0000${'x'.repeat(40_000)}`,
    scenario: () => ({ persona: '=SUM(A1)\nnurse' }),
  };
  const [row] = rowsOf((await exported({}, 1, risky)).out);
  expect(row.persona).toBe("'=SUM(A1)\nnurse");
  expect(row.conversation).toContain('\nAgent: =1+1\n    User: thanks\ufffd');
  expect(row.conversation.length).toBeLessThan(32_767);
  expect((row.conversation + row.conversation_2).match(/x+$/)[0]).toHaveLength(40_000);
  const [{ data }] = await readWorkbook((await exported({ out: 'sheet.xlsx' }, 1, risky)).out);
  expect(data[1][data[0].indexOf('persona')]).toBe('=SUM(A1)\nnurse');
});

test('a sheet comes back as people save it, and importing twice changes nothing', async () => {
  const { root, ids } = await exported();
  const cells = ['yes', 'N', 'TRUE', '0', 'WAHR', ''];
  const rows = ids.map((id, index) => `${index === 0 ? 'made-up' : ''};x; ${cells[index]};${id.toUpperCase()}`);
  const file = join(root, 'saved.csv');
  writeFileSync(
    file,
    `\ufeffMy ratings;;;\r\n;;;\r\nRater;Extra;Passed;ID\r\n${rows.reverse().join('\r\n')}\r\n;;;\r\n`,
  );
  expect(await importLabels(root, [file])).toMatchObject({ added: 5, blank: 1, raters: ['made-up'] });
  expect(answersIn(root, ids)).toEqual([true, false, true, false, true, undefined]);
  const stored = readFileSync(join(root, 'labels/labels.jsonl'), 'utf8');
  expect(await importLabels(root, [file])).toMatchObject({ added: 0, changed: 0, unchanged: 5 });
  expect(readFileSync(join(root, 'labels/labels.jsonl'), 'utf8')).toBe(stored);
});

test('a workbook comes back with typed cells, a title and a tab for each rater', async () => {
  const { root, ids, out } = await exported({ out: 'sheet.xlsx' }, 2);
  const tab = (rater, first, second) => ({
    sheet: rater,
    data: [['Ratings'], ['id', 'passed', 'rater'], [ids[0], first, rater], [ids[1], second, rater]],
  });
  const tabs = [{ sheet: 'Notes', data: [['Read me']] }, tab('made-up 1', true, false), tab('made-up 2', 1, 0)];
  await writeWorkbook(tabs).toFile(out);
  expect(await importLabels(root, [out])).toMatchObject({ added: 4, raters: ['made-up 1', 'made-up 2'] });
  expect(answersIn(root, ids)).toEqual([true, false]);
  writeFileSync(out, 'id,passed');
  await expect(importLabels(root, [out])).rejects.toThrow(/cannot be read as a workbook/);
});

test('an unclear cell or unknown id is named by its row in the spreadsheet, and nothing is imported', async () => {
  const { root, ids } = await exported();
  const good = fillIn(root, 'sheet.csv', 'good.csv', () => ({ passed: 'yes', rater: 'made-up 1' }));
  const bad = fillIn(root, 'sheet.csv', 'bad.csv', (_, index) => ({
    passed: index === 3 ? 'maybe' : 'no',
    ...(index === 4 && { id: 'c123' }),
  }));
  const { message } = await importLabels(root, [good, bad]).catch((error) => error);
  expect(message).toContain(`bad.csv: row 5 (${ids[3]}): "maybe" is unclear`);
  expect(message).toContain('row 6 (c123): No sample');
  expect(existsSync(join(root, 'labels/labels.jsonl'))).toBe(false);
});

test("a rater may change an answer, but sheets with no name never replace each other's", async () => {
  const { root, ids } = await exported({}, 2);
  const [yes, no] = ['yes', 'no'].map((passed) => fillIn(root, 'sheet.csv', `${passed}.csv`, () => ({ passed })));
  await expect(importLabels(root, [yes, no])).rejects.toThrow(/both yes and no/);
  await importLabels(root, [yes]);
  await expect(importLabels(root, [no])).rejects.toThrow(/no rater gave the other answer/);
  expect(await importLabels(root, [no], 'unnamed')).toMatchObject({ changed: 2 });
  expect(answersIn(root, ids)).toEqual([false, false]);
});

test('export replaces neither answers that are not imported nor another file', async () => {
  const { root, run, out } = await exported();
  fillIn(root, 'sheet.csv', 'sheet.csv', () => ({ passed: 'yes', rater: 'made-up' }));
  await expect(exportLabels(run, { out })).rejects.toThrow(/not imported/);
  await importLabels(root, [out]);
  await exportLabels(run, { out });
  expect(rowsOf(out)[0].passed).toBe('');
  writeFileSync(out, 'id,persona\na,b');
  await expect(exportLabels(run, { out })).rejects.toThrow(/not a sheet of labels/);
});

test('export keeps a sheet with no name, although another rater gave the same answers', async () => {
  const { root, run, out } = await exported();
  await importLabels(root, [fillIn(root, 'sheet.csv', 'ana.csv', () => ({ passed: 'yes', rater: 'ana' }))]);
  fillIn(root, 'sheet.csv', 'sheet.csv', () => ({ passed: 'yes' }));
  await expect(exportLabels(run, { out })).rejects.toThrow(/names no rater/);
  expect(rowsOf(out)[0].passed).toBe('yes');
});

test("--rater files no one's answers under another name", async () => {
  const { root } = await exported({ rater: 'ana' }, 2);
  const ana = fillIn(root, 'sheet.csv', 'ana.csv', (_, index) => ({ passed: 'yes', rater: index ? '' : 'ana' }));
  const unnamed = fillIn(root, 'sheet.csv', 'unnamed.csv', () => ({ passed: 'no', rater: '' }));
  await importLabels(root, [ana, unnamed], 'cy');
  const prefilled = fillIn(root, 'sheet.csv', 'bo.csv', () => ({ passed: 'no' }));
  await expect(importLabels(root, [prefilled], 'bo')).rejects.toThrow(/--rater is bo, but the rows are by ana/);
  const stored = [...readLabels(root).values()].map(({ rater, passed }) => `${rater} ${passed}`);
  expect(stored).toEqual(['ana true', 'ana true', 'cy false', 'cy false']);
});

test('an old sheet does not undo a correction unless that is asked for, and removes no note', async () => {
  const { root, ids } = await exported({ rater: 'ana' }, 1);
  const old = fillIn(root, 'sheet.csv', 'old.csv', () => ({ passed: 'yes', note: 'looks fine' }));
  await importLabels(root, [old]);
  setLabel(root, { id: ids[0], rater: 'ana', passed: false, note: 'the fare is wrong' });
  await expect(importLabels(root, [old])).rejects.toThrow(/row 2.*ana has corrected this answer to no.*--replace/);
  expect(answersIn(root, ids)).toEqual([false]);
  await sparring(root, 'labels', 'import', old, '--replace');
  expect([...readLabels(root).values()]).toMatchObject([{ passed: true, note: 'the fare is wrong\nlooks fine' }]);
});

test('a note with no answer is refused like an answer, if its id is unknown or its rater is', async () => {
  const { root } = await exported({}, 4);
  const cells = [{ rater: 'ana', passed: 'y' }, { rater: 'bo', passed: 'y' }, { note: 'whose?' }];
  const file = fillIn(root, 'sheet.csv', 'both.csv', (_, at) => cells[at] ?? { rater: 'bo', id: 'c12', note: 'lost?' });
  await expect(importLabels(root, [file])).rejects.toThrow(/row 4.*Name the rater.*row 5 \(c12\): No sample/s);
});

test('a name is one rater however its accent is encoded, and a file that has both answers under it still opens', async () => {
  const { root, ids } = await exported({}, 1);
  const [composed, apart] = ['NFC', 'NFD'].map((form) => 'José'.normalize(form));
  for (const rater of [composed, apart]) setLabel(root, { id: ids[0], rater, passed: true });
  expect(readLabels(root).size).toBe(1);
  appendFileSync(join(root, 'labels/labels.jsonl'), JSON.stringify({ rater: composed, id: ids[0], passed: false }));
  setLabel(root, { id: ids[0], rater: 'ana', passed: true });
  expect(readLabels(root).size).toBe(3);
});

test.each([
  ['judge or rubrics', { rubrics: [{ ...TONE, question: 'How brief is the agent?' }] }],
  ['checks', { every_conversation: [{ id: 'clean', checker: { name: 'never_say', text: 'heck' } }] }],
])('no sample is drawn once the %s differ from those that gave the verdicts', async (what, edit) => {
  const { judge } = await startJudge(() => [ruling('3')]);
  const settings = {
    scenarios: 'trips.json',
    checks: './checks.mjs',
    system: { agent: './agent.mjs', simulated_user: { provider: 'rules', max_turns: 1 } },
    judge,
    rubrics: [TONE],
    every_conversation: [{ id: 'clean', checker: { name: 'never_say', text: 'darn' } }],
  };
  const root = folderWith({
    'sparring.yaml': settings,
    'trips.json': [{ id: 'trip', persona: 'A traveller.', goal: { book: {} } }],
    'checks.mjs': 'export default { unused: () => true };',
    'agent.mjs': `export default () => ({ text: ${JSON.stringify(HOLD)}, toolCalls: [{ name: 'book', args: {}, result: {} }] });`,
  });
  await sparring(root, 'run');
  writeFiles(root, { 'sparring.yaml': { ...settings, ...edit } });
  expect(() => drawSample(openRun('latest', root))).toThrow(`The project's ${what} have changed`);
  writeFiles(root, { 'sparring.yaml': settings });
  expect(drawSample(openRun('latest', root))).toMatchObject({ rubrics: [{ id: 'tone' }], checks: [{ id: 'clean' }] });
});

test('labels set one by one and imports in other processes are all kept', async () => {
  const { root, ids } = await exported({}, 50);
  let isImporting = true;
  const imports = Promise.all(
    [1, 2].map((n) => {
      const file = fillIn(root, 'sheet.csv', `${n}.csv`, () => ({ passed: 'no', rater: `made-up ${n}` }));
      return promisify(execFile)(process.execPath, [CLI, 'labels', 'import', file], { cwd: root });
    }),
  ).finally(() => {
    isImporting = false;
  });
  let count = 0;
  while (isImporting) {
    setLabel(root, { id: ids[0], rater: `made-up viewer ${count++}`, passed: true });
    await new Promise((resolve) => setTimeout(resolve, 1));
  }
  await imports;
  expect(readLabels(root).size).toBe(100 + count);
});
