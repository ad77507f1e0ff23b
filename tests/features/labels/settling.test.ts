import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gateRun } from '../../../src/features/gate/index.ts';
import {
  assessSampleSize,
  calibrationNextStep,
  disagreementVersion,
  drawSample,
  exportLabels,
  importLabels,
  joinNotes,
  labelStatus,
  readAnswersOf,
  readCalibration,
  readRatings,
  readTrust,
  realismNextStep,
  realismOf,
  renderTrust,
  setLabel,
  settleDisagreement,
} from '../../../src/features/labels/index.ts';
import { renderImport, renderLabelStatus } from '../../../src/features/labels/render.ts';
import { kappaText } from '../../../src/features/labels/render-trust.ts';
import { readLabels } from '../../../src/features/labels/store.ts';
import { sparring } from '../../support/cli.ts';
import { folderWith } from '../../support/folders.ts';
import { fillIn, REALISM, rate, storeRun } from './support.ts';

/** One made-up rater agrees with every verdict, and another differs on the first `count`. */
function differingOn(count, size) {
  const run = storeRun(folderWith(), size, (index) => index >= size / 2);
  const sample = drawSample(run, 'passed', size);
  rate(run.root, sample, ({ verdict }) => verdict, 'ana');
  rate(run.root, sample, ({ verdict }, index) => verdict !== index < count, 'bo');
  return { run, root: run.root, split: sample.items.slice(0, count) };
}

const statusText = (run) => renderLabelStatus(labelStatus(run.root, { run }));

test('labels status lists where raters differ, with both answers and notes, and labels settle decides one', async () => {
  const { run, root, split } = differingOn(4, 40);
  const [{ id, scenario, verdict }] = split;
  const [word, other] = verdict ? ['yes', 'no'] : ['no', 'yes'];
  setLabel(root, { id, rater: 'bo', passed: !verdict, note: `${'a long note '.repeat(20)}\nto its end` });
  const { stdout } = await sparring(root, 'labels', 'status');
  expect(stdout).toMatch(
    new RegExp(`differ on 4\n +${scenario} +${id} +open\n +ana ${word}\n +bo ${other} .*to its end`),
  );
  for (const item of split) expect(stdout).toContain(item.id);
  expect(renderTrust(readTrust(run))).toMatch(/kappa 1\.00 .* on 36 of 40 conversations \(4 tied, 0\.80 if the rest/);

  const labels = readFileSync(join(root, 'labels/labels.jsonl'), 'utf8');
  await sparring(root, 'labels', 'settle', id, other, '--rater', 'cy', '--note', 'bo is right');
  expect(readCalibration(run)).toMatchObject({ labelled: 37, tied: 3, settled: 1, disagreements: [{ id }] });
  expect(statusText(run)).toContain(`settled as ${other} by cy (bo is right)`);
  expect(readFileSync(join(root, 'labels/labels.jsonl'), 'utf8')).toBe(labels);
  expect((await sparring(root, 'labels', 'settle', id, 'open', '--rater', 'cy')).stdout).toMatch(/open.*bo is right/s);
  expect(readCalibration(run)).toMatchObject({ tied: 4, settled: 0 });
});

test('a settlement holds only against the answers that it saw', () => {
  const { run, root, split } = differingOn(1, 20);
  const [{ id, verdict }] = split;
  const current = () => readCalibration(run).raterDisagreements[0];
  const seen = disagreementVersion(current());
  settleDisagreement(root, { id, by: 'cy', passed: verdict, seen });
  expect(() => settleDisagreement(root, { id, by: 'di', passed: !verdict, seen })).toThrow(/just answered or settled/);
  setLabel(root, { id, rater: 'for', passed: verdict });
  expect(current().settled).toBe(true);
  setLabel(root, { id, rater: 'against', passed: !verdict });
  expect(current()).toMatchObject({ settled: false, settlement: { by: 'cy' } });
  expect(readCalibration(run).tied).toBe(1);
  const agreed = drawSample(run).items[1].id;
  expect(() => settleDisagreement(root, { id: agreed, by: 'cy', passed: true })).toThrow(/nothing to settle/);
  appendFileSync(
    join(root, 'labels/settlements.jsonl'),
    JSON.stringify({ id, by: 'di', passed: !verdict, overrules: [] }),
  );
  expect(current).toThrow(/settled both ways/);
});

test('raters who agree by chance show their own kappa and no other, and settling does not mend that', () => {
  const { run, root, split } = differingOn(32, 60);
  for (const text of [renderTrust(readTrust(run)), statusText(run)]) {
    expect(text).toMatch(/-0\.0\d \(.*\) on 60 conversations/);
    expect(text).not.toMatch(/1\.00|Over-/);
  }
  for (const { id, verdict } of split) settleDisagreement(root, { id, by: 'cy', passed: verdict });
  expect(readCalibration(run)).toMatchObject({ standing: 'raters_disagree', settled: 32 });
});

test('ties that keep a verdict from being calibrated are the next step', () => {
  const { run, root, split } = differingOn(10, 40);
  expect(calibrationNextStep('passed', readCalibration(run), run.id)).toMatch(/^Settle/);
  for (const { id, verdict } of split) settleDisagreement(root, { id, by: 'cy', passed: verdict });
  expect(readCalibration(run).standing).toBe('calibrated');
  expect(renderTrust(readTrust(run))).toContain('on 40 conversations (10 settled)');
});

test.each([
  [0.597, '0.597'],
  [0.5999, '0.599'],
  [0.6 - 1e-12, '0.60'],
  [0.996, '0.996'],
  [0.317, '0.32'],
  [-0.11, '-0.11'],
])('a kappa of %d reads %s', (kappa, text) => {
  expect(kappaText({ kappa, interval: [-1, 1] })).toBe(`${text} (-1.00 to 1.00)`);
});

test('a rejection for realism can be overruled, but a sample that was enlarged after it is still a second try', () => {
  const run = storeRun(folderWith(), 40, () => true);
  const [{ id }] = drawSample(run, REALISM, 17).items;
  rate(run.root, drawSample(run, REALISM, 20));
  setLabel(run.root, { id, rater: 'bo', passed: false });
  expect(realismOf(run)).toMatchObject({ validated: false, realistic: 19, raterDisagreements: [{ id }] });
  settleDisagreement(run.root, { id, by: 'cy', passed: true });
  expect(realismOf(run)).toMatchObject({ validated: true, realistic: 20, confidence: 0.975 });
});

test('an answer is saved only over the one that was seen, and a note outlives its answer', () => {
  const { root, split } = differingOn(1, 4);
  const key = { id: split[0].id, rater: 'cy' };
  const { answer } = setLabel(root, { ...key, passed: true, note: 'first' }, '');
  expect(setLabel(root, { ...key, passed: false }, '')).toEqual({ isSaved: false, answer });
  expect(setLabel(root, { ...key, note: 'first' }, answer.version).isSaved).toBe(true);
  expect(readAnswersOf(root, 'CY')(key.id)).toMatchObject({ passed: undefined, note: 'first' });
  expect(labelStatus(root).calibrations[0].raters).toBe(2);
});

test('no note is lost in a sheet, an import or a merge', async () => {
  const run = storeRun(folderWith(), 2, () => true);
  const { root } = run;
  const out = join(root, 'sheet.csv');
  await exportLabels(run, { out, rater: 'ana' });
  fillIn(root, 'sheet.csv', 'sheet.csv', (_, index) => ({ note: index === 0 ? 'cannot tell' : '' }));
  await expect(exportLabels(run, { out })).rejects.toThrow(/notes that are not imported/);
  expect(await importLabels(root, [out])).toMatchObject({ added: 0, blank: 2, notes: 1 });
  await exportLabels(run, { out, rater: 'ana' });

  await importLabels(root, [fillIn(root, 'sheet.csv', 'yes.csv', () => ({ passed: 'yes' }))]);
  const [first] = readLabels(root).values();
  expect(first).toMatchObject({ passed: true, note: 'cannot tell' });
  expect(existsSync(join(root, 'labels/notes.jsonl'))).toBe(false);

  appendFileSync(join(root, 'labels/labels.jsonl'), JSON.stringify({ ...first, note: 'from a branch' }));
  const imported = await importLabels(root, [fillIn(root, 'sheet.csv', 'no.csv', () => ({ passed: 'no' }))]);
  expect(renderImport(imported)).toMatch(
    new RegExp(`replaced\n +${first.id} +ana yes \\(cannot tell from a branch\\)`),
  );
  expect(readAnswersOf(root, 'ana')(first.id)).toMatchObject({ passed: false, note: 'cannot tell\nfrom a branch' });
});

test.each([
  ['unrealistic', 'realistic', 'unrealistic\nrealistic'],
  ['the booking is wrong', 'ok', 'the booking is wrong\nok'],
  ['no', 'not good', 'no\nnot good'],
  ['too slow', 'too slow, and rude', 'too slow, and rude'],
  ['first\nsecond', 'second', 'first\nsecond'],
])('the notes %j and %j join as %j', (one, other, joined) => {
  expect(joinNotes(one, other)).toBe(joined);
});

test('an overruled answer that was taken back and is given again opens the disagreement again', () => {
  const { run, root, split } = differingOn(1, 20);
  const [{ id, verdict }] = split;
  const isSettled = () => readCalibration(run).raterDisagreements[0].settled;
  settleDisagreement(root, { id, by: 'cy', passed: verdict });
  setLabel(root, { id, rater: 'bo', passed: !verdict, note: 'only the note is new' });
  expect(isSettled()).toBe(true);
  for (const passed of [verdict, !verdict]) setLabel(root, { id, rater: 'bo', passed });
  expect(isSettled()).toBe(false);
});

test('a sample that was enlarged after a rejection stays a second try when the rater takes that back', () => {
  const run = storeRun(folderWith(), 40, () => true);
  rate(run.root, drawSample(run, REALISM, 17), (_, index) => index > 0);
  rate(run.root, drawSample(run, REALISM, 30));
  expect(realismOf(run)).toMatchObject({ realistic: 30, tries: 2, confidence: 0.975 });
});

test('no one is told to draw more than the suite has without its variants', async () => {
  const scenario = (index) => (index < 10 ? {} : { variant: { of: `s${index - 10}` } });
  const run = storeRun(folderWith(), 20, () => true, { scenario });
  const sheet = await exportLabels(run, { criterion: REALISM, out: join(run.root, 'sheet.csv') });
  const sample = drawSample(run, REALISM);
  rate(run.root, sample);
  expect(sheet.tooSmall).toMatchObject({ sampleNeeded: 17, suiteSize: 10 });
  expect(assessSampleSize(run, REALISM, sample, readRatings(run.root), 0.8).warning).toMatch(/only 10 to sample/);
  expect(realismNextStep(realismOf(run), run)).toMatch(/takes 17 scenarios, and the suite has 10 without variants/);
});

test("the gate's report gives a calibration's standing by the release's own minimum", async () => {
  const run = storeRun(folderWith(), 40, (index) => index >= 20);
  rate(run.root, drawSample(run, 'passed', 40), ({ verdict }, index) => verdict !== index < 4);
  const release = { minimum_kappa: 0.9, rules: [{ metric: 'completion', at_least: 0.1 }] };
  expect(readTrust(run).trust.calibrations[0].standing).toBe('calibrated');
  expect((await gateRun(run, { release })).trust.calibrations[0].standing).toBe('kappa_too_low');
});
