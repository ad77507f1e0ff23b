import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  drawSample,
  labelStatus,
  readCalibration,
  readTrust,
  renderTrust,
} from '../../../src/features/labels/index.ts';
import { renderLabelStatus } from '../../../src/features/labels/render.ts';
import { folderWith, writeFiles } from '../../support/folders.ts';
import { REALISM, rate, storeRun } from './support.ts';

const mostly = (index) => index >= 8;
const agreeing = ({ verdict }) => verdict;
const linesOn = (run) => renderTrust(readTrust(run));

function overAccepted(root) {
  const run = storeRun(root, 60, mostly, { basis: 'words' });
  let rejections = 11;
  rate(root, drawSample(run, 'passed', 38), ({ verdict }) => verdict && rejections-- <= 0);
  return run;
}

test('52 of 60, with 11 of 30 rated passes rejected and the failures confirmed, corrects to 54.9%', () => {
  const run = overAccepted(folderWith());
  const calibration = readCalibration(run);
  expect(calibration).toMatchObject({
    standing: 'kappa_too_low',
    overAcceptance: { count: 11, of: 30 },
    overRejection: { count: 0, of: 8 },
    corrected: { rate: expect.closeTo((52 / 60) * (19 / 30), 9) },
  });
  expect(calibration.disagreements).toHaveLength(11);
  expect(linesOn(run)).toMatch(/kappa 0\.32 \(.*corrected rate 54\.9% \(\d+% to \d+%\)/);
  rmSync(join(run.root, '.sparring'), { recursive: true });
  expect(renderLabelStatus(labelStatus(run.root))).toMatch(/Corrected rate +54\.9%.*from 52 of 60/);
});

test.each([
  ['minimum_kappa: 0.3', 'calibrated'],
  ['rules: []', 'kappa_too_low'],
  ['minimum_kappa: -1', 'kappa_too_low'],
  ['minimum_kappa: [', 'kappa_too_low'],
])("a run's summary goes by a release file with %s", (release, standing) => {
  const run = overAccepted(folderWith({ 'release.yaml': release }));
  expect(readTrust(run).trust.calibrations).toMatchObject([{ standing }]);
});

test('kappa belongs to the evaluator, and the corrected rate to the sampled conversations', () => {
  const { root } = overAccepted(folderWith());
  const again = (options, outcome = mostly) =>
    readCalibration(storeRun(root, 60, outcome, { basis: 'words', ...options }));
  expect(again({}).corrected).toBeDefined();
  for (const other of [again({ say: 'Other words.' }), again({ agent: 'a2' }, (index) => index >= 3)]) {
    expect(other.agreement.kappa).toBeCloseTo(0.32, 2);
    expect(other.corrected).toBeUndefined();
  }
  expect(again({ instrument: { judges: 'j2' } })).toBeUndefined();
  expect(again({ instrument: { checks: 'c2' } })).toBeUndefined();
  expect(again({ user: 'u2' })).toBeUndefined();
  expect(again({ rescored_from: 'earlier' })).toBeUndefined();
});

test('a better judge is calibrated on the labels that its conversations already have', () => {
  const root = folderWith();
  const truth = (index) => index >= 15;
  rate(root, drawSample(storeRun(root, 40, mostly), 'passed', 40), ({ scenario }) => truth(Number(scenario.slice(1))));
  const rescored = storeRun(root, 40, truth, { instrument: { judges: 'j2' } });
  drawSample(rescored, 'passed', 40);
  expect(readCalibration(rescored)).toMatchObject({ standing: 'calibrated', labelled: 40, agreement: { kappa: 1 } });
});

test("another agent's sample is pooled with a poor one, and does not replace it", () => {
  const { root } = overAccepted(folderWith());
  const tweaked = storeRun(root, 60, mostly, { basis: 'words', agent: 'a2', say: 'Other words.' });
  rate(root, drawSample(tweaked, 'passed', 16), agreeing);
  expect(readCalibration(tweaked)).toMatchObject({ standing: 'kappa_too_low', labelled: 54 });
});

test('an unlabelled stratum gives bounds, and no rate', () => {
  const run = storeRun(folderWith(), 60, mostly);
  rate(run.root, drawSample(run), ({ verdict }) => verdict || undefined);
  expect(readCalibration(run)).toMatchObject({ standing: 'kappa_undefined', corrected: { rate: undefined } });
  expect(linesOn(run)).toContain('between 86.7% and 100%');
});

test.each([
  ['calibrated', [agreeing]],
  ['too_few_labels', [({ verdict }, index) => (index < 6 ? verdict : undefined)]],
  ['labels_missing', [({ verdict }, index) => (index < 24 ? verdict : undefined)]],
  ['raters_disagree', [agreeing, agreeing, ({ verdict }) => !verdict]],
])('the standing can be %s', (standing, raters) => {
  const run = storeRun(folderWith(), 40, (index) => index >= 20);
  for (const [index, answer] of raters.entries()) rate(run.root, drawSample(run), answer, `made-up ${index}`);
  expect(readCalibration(run).standing).toBe(standing);
  expect(readCalibration(run).corrected === undefined).toBe(standing === 'raters_disagree');
});

test('a tie is no majority', () => {
  const run = storeRun(folderWith(), 40, (index) => index >= 20);
  rate(run.root, drawSample(run), agreeing, 'made-up 1');
  rate(run.root, drawSample(run), ({ verdict }, index) => verdict !== index < 2, 'made-up 2');
  expect(readCalibration(run)).toMatchObject({ standing: 'calibrated', labelled: 38, tied: 2, raters: 2 });
});

test('a summary says what is not known, and survives damaged labels', () => {
  const run = storeRun(folderWith(), 30, mostly);
  expect(linesOn(run)).toMatch(/^No calibration against people\. The simulated user is not validated\.[^\n]*$/);
  rate(run.root, drawSample(run, REALISM));
  expect(linesOn(run)).toContain('Realism: 30 of 30 rated realistic, lower bound 88.4%');
  writeFiles(run.root, { 'labels/labels.jsonl': '<<<<<<< HEAD' });
  expect(linesOn(run)).toMatch(/cannot be read.*merge-conflict/);
});

const qwen = { model: 'qwen2.5', family: 'qwen' };
const judged = { passed: true, checks: [{ id: 'tone', outcome: 'pass', judged: true }] };

test.each([
  [qwen, qwen, true, /The user shares the agent's model family \(qwen\)/],
  [qwen, qwen, judged, /The user and the judge share/],
  [qwen, { model: 'mine' }, true, /family of the user is unknown/],
  [{}, qwen, true, /agent's model family is unknown/],
  [{ model: 'mine' }, { model: 'mine' }, true, /shares the agent's model family \(mine\)/],
  [qwen, { model: 'gemma', family: 'gemini' }, true, /^(?!.*family)/s],
  [{}, { provider: 'rules' }, true, /^(?!.*family)/s],
])('agent %o and user %o', (agent, user, outcome, expected) => {
  const run = storeRun(folderWith(), 1, () => outcome, {
    system: { name: 'desk', ...agent },
    simulated_user: { provider: 'openai', version: 'u1', ...user },
    goal_check: qwen,
    judge: qwen,
  });
  expect(linesOn(run)).toMatch(expected);
});
