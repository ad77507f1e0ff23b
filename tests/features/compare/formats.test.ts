import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compareRuns } from '../../../src/features/compare/index.ts';
import { readNoiseFloors } from '../../../src/features/noise/index.ts';
import { readBaseline } from '../../../src/store/baseline.ts';
import { folderWith } from '../../support/folders.ts';
import { storeRun } from './support.ts';

// These samples are frozen: whatever else changes, they must keep opening.
const BASELINE = readFileSync('tests/fixtures/formats/baseline-v1.json', 'utf8');
const NOISE = readFileSync('tests/fixtures/formats/noise-v1.json', 'utf8');

const baselineFrom = (text) => readBaseline(join(folderWith({ 'b.json': text }), 'b.json'));
const floorsFrom = (text) => readNoiseFloors(folderWith({ 'noise/desk.json': text }));

test('a version 1 baseline and noise floor open whole', () => {
  for (const [text, { file: _file, ...opened }] of [
    [BASELINE, baselineFrom(BASELINE)],
    [NOISE, floorsFrom(NOISE)[0]],
  ]) {
    const { format: _format, version: _version, ...content } = JSON.parse(text);
    expect(opened).toEqual(content);
  }
});

test('and still decide a comparison, also of a check', () => {
  const result = () => ({ checks: [{ id: 'cap', outcome: 'pass' }] });
  const run = storeRun(folderWith({ 'noise/desk.json': NOISE }), 'FF PP PP', { result });
  const baseline = baselineFrom(BASELINE);
  expect(compareRuns(baseline, run)).toMatchObject({ pairs: 3, lost: 1, gained: 2, noiseFloor: { scenarios: 0.5 } });
  const outcomeOf = ({ verdict }) => verdict.checks[0] && verdict.checks[0].outcome === 'pass';
  expect(compareRuns(baseline, run, { outcomeOf })).toMatchObject({ pairs: 2, lost: 0, gained: 1 });
});

test('a newer version is refused', () => {
  expect(() => baselineFrom(BASELINE.replace('"version": 1', '"version": 2'))).toThrow(/version 2.*Upgrade/);
  expect(() => floorsFrom(NOISE.replace('"version": 1', '"version": 2'))).toThrow(/version 2.*Upgrade/);
});

test('what git and editors do to a file is harmless, or is named', () => {
  const { scenarios } = baselineFrom(BASELINE);
  expect(baselineFrom(`\ufeff${BASELINE.replaceAll('\n', '\r\n')}`).scenarios).toEqual(scenarios);
  expect(() => baselineFrom(BASELINE.replace('  "scenarios"', '<<<<<<< HEAD\n$&'))).toThrow(/merge-conflict/);
  expect(() => baselineFrom(BASELINE.replace('"s1"', '"s0"'))).toThrow(/listed twice/);
  expect(() => baselineFrom(BASELINE.replace('"count":2', '"count":"two"'))).toThrow(/scenarios.0.outcomes.0.count/);
  expect(() => baselineFrom(NOISE)).toThrow(/not a sparring-baseline/);
});
