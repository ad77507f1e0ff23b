import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  drawSample,
  findSample,
  labelStatus,
  ratingItems,
  realismOf,
  setLabel,
} from '../../../src/features/labels/index.ts';
import { computeRealism } from '../../../src/features/labels/realism.ts';
import { readLabels } from '../../../src/features/labels/store.ts';
import { binomialExactly } from '../../../src/stats/distributions.ts';
import { folderWith } from '../../support/folders.ts';
import { REALISM, rate, storeRun } from './support.ts';

const always = () => true;

test.each([REALISM, 'passed'])('neither another size nor another run redraws a sample of %s', (criterion) => {
  const root = folderWith();
  const run = storeRun(root, 80, (index) => index % 4 > 0);
  expect(findSample(run, criterion)).toBeUndefined();
  const { items } = drawSample(run, criterion, 20);
  expect(drawSample(run, criterion, 5).items).toEqual(items);
  const rerun = storeRun(root, 80, (index) => index % 5 > 0, { say: 'Other words.' });
  expect(drawSample(rerun, criterion, 20).items).toEqual(items);
  const larger = drawSample(rerun, criterion, 30);
  expect(larger.items.slice(0, 20)).toEqual(items);
  expect(larger.sizes).toEqual([20, 30]);

  const atOnce = drawSample(
    storeRun(folderWith(), 80, (index) => index % 4 > 0),
    criterion,
    30,
  );
  const scenarios = (sample) => sample.items.map(({ scenario }) => scenario).sort();
  expect(scenarios(larger)).toEqual(scenarios(atOnce));
});

test('realism samples one conversation of a scenario, and none that broke off', () => {
  const outcome = (index) => (index === 0 ? { passed: false, ending: 'agent_error' } : index === 1 ? null : true);
  const { items } = drawSample(storeRun(folderWith(), 10, outcome, { replicates: 4 }), REALISM, 30);
  expect(items.map(({ scenario }) => scenario).sort()).toEqual(['s2', 's3', 's4', 's5', 's6', 's7', 's8', 's9']);
  expect(new Set(items.map(({ replicate }) => replicate)).size).toBeGreaterThan(1);
});

test('a sample is not drawn from a part of the suite, or for a criterion that does not exist', () => {
  const root = folderWith();
  expect(() => drawSample(storeRun(root, 5, always, { selection: { ids: ['s*'] } }), REALISM)).toThrow(/chosen/);
  expect(() => drawSample(storeRun(root, 5, (index) => index < 3 || undefined))).toThrow(/finished run/);
  expect(() => drawSample(storeRun(root, 5, always), 'gaol')).toThrow(/Did you mean "goal"/);
  expect(drawSample(storeRun(root, 5, always), 'completion').criterion).toBe('passed');
});

test.each([
  [30, 0.884, true],
  [29, 0.828, true],
  [28, 0.779, false],
])('%i realistic of 30 has the lower bound %f', (realistic, bound, validated) => {
  const run = storeRun(folderWith(), 40, always);
  rate(run.root, drawSample(run, REALISM, 30), (_, index) => index < realistic);
  expect(realismOf(run)).toMatchObject({ realistic, sampled: 30, validated, lowerBound: expect.closeTo(bound, 3) });
});

test('enlarging a sample raises the bar only after a rejection', () => {
  const enlarged = (rejections, size) => {
    const run = storeRun(folderWith(), 60, always);
    const answer = (_, index) => index >= rejections;
    rate(run.root, drawSample(run, REALISM, 10), answer);
    rate(run.root, drawSample(run, REALISM, size ?? realismOf(run).sampleNeeded), answer);
    return realismOf(run);
  };
  expect(enlarged(0, 30)).toMatchObject({ confidence: 0.95, lowerBound: expect.closeTo(0.884, 3) });
  // Drawn at once, 32 of 34 would clear the minimum.
  expect(enlarged(2, 34)).toMatchObject({ confidence: 0.975, validated: false });
  const advised = enlarged(2);
  expect(advised.validated).toBe(true);
  expect(enlarged(2, advised.sampled - 1).validated).toBe(false);
});

test('enlarging again and again validates a user that is just short at most 5% of the time', () => {
  const known = new Map();
  // The exact chance, when 80% are realistic and the sample always grows to the size that could next pass.
  const chanceAfter = (sizes, rejected) => {
    const items = Array.from({ length: sizes.at(-1) }, (_, id) => ({ id, scenario: `s${id}` }));
    const key = [sizes.length, items.length, rejected].join();
    if (known.has(key)) return known.get(key);
    const labels = new Map(items.map(({ id }) => [id, [{ passed: id >= rejected }]]));
    const { validated, sampleNeeded } = computeRealism({ items, sizes }, { labels, settlements: new Map() }, 0.8);
    known.set(key, validated ? 1 : sampleNeeded > 100 ? 0 : chanceOn([...sizes, sampleNeeded], rejected));
    return known.get(key);
  };
  const chanceOn = (sizes, rejected) => {
    const added = sizes.at(-1) - (sizes.at(-2) ?? 0);
    const chances = Array.from({ length: added + 1 }, (_, more) => binomialExactly(more, added, 0.2));
    return chances.reduce((total, chance, more) => total + chance * chanceAfter(sizes, rejected + more), 0);
  };
  expect(chanceOn([17], 0)).toBeCloseTo(0.04, 2);
});

test('an unlabelled conversation is unrealistic, and so is one that any rater rejects', () => {
  const run = storeRun(folderWith(), 30, always);
  const sample = drawSample(run, REALISM);
  rate(run.root, sample, (_, index) => index > 0 || undefined, 'made-up 1');
  rate(run.root, sample, (_, index) => index > 0 || undefined, 'made-up 2');
  rate(run.root, sample, (_, index) => (index === 1 ? false : undefined), 'made-up 3');
  expect(realismOf(run)).toMatchObject({ realistic: 28, unlabelled: 1, validated: false });
});

test('a validation covers one simulator on one suite, with any agent, and needs no run', () => {
  const root = folderWith();
  rate(root, drawSample(storeRun(root, 30, always), REALISM));
  rmSync(join(root, '.sparring'), { recursive: true });
  expect(labelStatus(root).realism).toMatchObject([{ validated: true }]);
  expect(realismOf(storeRun(root, 30, always, { agent: 'a2', say: 'No.' })).validated).toBe(true);
  expect(realismOf(storeRun(root, 30, always, { suite_digest: 'other' })).sampled).toBe(0);
  const otherUser = storeRun(root, 30, always, { user: 'u2' });
  drawSample(otherUser, REALISM);
  expect(realismOf(otherUser)).toMatchObject({ sampled: 30, realistic: 0 });
});

test('raters see the ending only for realism, never a verdict, and a replay serves for a lost run', () => {
  const root = folderWith();
  const run = storeRun(root, 4, (index) => index > 1);
  const [realism, verdicts] = [drawSample(run, REALISM), drawSample(run, 'passed')];
  expect(ratingItems(root, realism).items[0]).toMatchObject({ persona: 'A nurse.', ending: expect.any(String) });
  expect(JSON.stringify(ratingItems(root, verdicts).items)).not.toMatch(
    /verdict|goal_reached|turn_limit|leaving|pass/i,
  );
  rmSync(run.folder, { recursive: true });
  storeRun(root, 4, always, { say: 'Other words.' });
  expect(ratingItems(root, verdicts).missing).toHaveLength(4);
  storeRun(root, 4, (index) => index > 1);
  expect(ratingItems(root, verdicts).items).toHaveLength(4);
});

test('one label is set, replaced and removed', () => {
  const run = storeRun(folderWith(), 2, always);
  const [{ id }] = drawSample(run).items;
  setLabel(run.root, { id, rater: 'Made-up', passed: true });
  setLabel(run.root, { id, rater: 'made-up ', passed: false, note: 'no refund' });
  expect([...readLabels(run.root).values()]).toEqual([
    { id, rater: 'made-up', passed: false, note: 'no refund', corrected: true },
  ]);
  expect(() => setLabel(run.root, { id: 'c0', rater: 'made-up', passed: true })).toThrow(/No recorded sample/);
  setLabel(run.root, { id, rater: 'MADE-UP' });
  expect(readLabels(run.root).size).toBe(0);
});

test('labels of format version 1 keep opening, and keep their conversations', () => {
  const root = folderWith();
  cpSync('tests/fixtures/formats/labels-v1', join(root, 'labels'), { recursive: true });
  const run = storeRun(root, 20, (index) => index >= 5);
  const { realism, calibrations } = labelStatus(root, { run });
  expect(realism).toMatchObject([{ coversRun: true, realistic: 20, validated: true }]);
  expect(calibrations).toMatchObject([{ coversRun: true, labelled: 12, corrected: { rate: expect.closeTo(9 / 14) } }]);
  expect(calibrations[0].disagreements[0].labels).toEqual([{ rater: 'made-up', passed: false, note: 'Made up.' }]);
  const fresh = drawSample(
    storeRun(folderWith(), 20, (index) => index >= 5),
    'passed',
    12,
  );
  expect(fresh.items.map(({ id }) => id)).toEqual(findSample(run).items.map(({ id }) => id));
  expect(ratingItems(root, findSample(run, REALISM)).missing).toEqual([]);
});

test.each([
  ['labels/labels.jsonl', '{"format":"sparring-labels","version":2}\n', /version 2.*Upgrade/],
  ['labels/samples/passed.0.jsonl', '{"format":"sparring-label-sample","version":2}\n', /version 2.*Upgrade/],
  ['labels/labels.jsonl', '{"format":"sparring-labels","version":1}\n<<<<<<< HEAD\n', /jsonl:2.*merge-conflict/],
  ['labels/labels.jsonl', '{"format":"sparring-labels","version":1}\n{"rater":"a","id":"c","passed":"no"}', /damaged/],
])('%s is refused when it is newer or damaged', (file, text, message) => {
  expect(() => labelStatus(folderWith({ [file]: text }))).toThrow(message);
});
