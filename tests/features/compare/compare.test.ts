import { expect, test } from 'vitest';
import { compareRuns, renderComparison } from '../../../src/features/compare/index.ts';
import { findDivergence } from '../../../src/features/metrics/index.ts';
import { tango } from '../../../src/stats/tango.ts';
import { sparring } from '../../support/cli.ts';
import { folderWith } from '../../support/folders.ts';
import { INSTRUMENT, storeRun, times } from './support.ts';

function compare(base, candidate, baseOptions = {}, candidateOptions = baseOptions) {
  const root = folderWith();
  return compareRuns(storeRun(root, base, baseOptions), storeRun(root, candidate, candidateOptions));
}

test('26 of 30 against 24 of 30 is undecided, and says what would settle it', () => {
  const comparison = compare(times('P', 24, 'F', 6), times('P', 26, 'F', 4));
  expect(comparison).toMatchObject({ pairs: 30, gained: 2, lost: 0, p: 0.5, verdict: 'undecided', noiseFloor: null });
  expect(comparison.furtherScenarios).toBeGreaterThan(60);
  expect(comparison.sentence).toContain(`about ${comparison.furtherScenarios} more scenarios would settle it`);
  expect(renderComparison(comparison)).toContain('sparring noise');
});

test('an agent that returns without answering has crashed, but a log that ends so has not', () => {
  const [base, candidate] = [times('P', 10), times('U', 2, 'P', 8)];
  expect(renderComparison(compare(base, candidate))).toContain(
    'the candidate crashed in 2 of 10 conversations, first with: The agent returned without answering.',
  );
  expect(compare(base, candidate, { imported_from: ['logs.jsonl'] }).crashes).toBeUndefined();
});

test('six flips one way are a verdict and five are not', () => {
  expect(compare(times('P', 30), times('F', 5, 'P', 25)).verdict).toBe('undecided');
  expect(compare(times('F', 6, 'P', 24), times('P', 30)).verdict).toBe('better');
  const { verdict, flipped } = compare(times('P', 30), times('F', 6, 'P', 24));
  expect(verdict).toBe('worse');
  expect(flipped).toHaveLength(6);
  expect(flipped[0]).toMatchObject({ scenario: 's0', change: 'lost', reason: 'Goal: not met' });
  expect(flipped[0].parting).toEqual({ turn: 2, source: 'agent', base: 'booked', candidate: 'no' });
});

test('replicates of one scenario are not so many scenarios', () => {
  const comparison = compare(times('PPPPPPPPPP', 5), times('FFFFFFFFFF', 1, 'PPPPPPPPPP', 4));
  expect(comparison).toMatchObject({ pairs: 5, lost: 1, method: 'sign_flip', verdict: 'undecided' });
});

test('unscored conversations count against either verdict', () => {
  const base = times('F', 7, 'P', 23);
  const hidden = compare(base, times('P', 27, '?', 2, '-', 1));
  expect(hidden).toMatchObject({ gained: 7, lost: 0, unscored: 3, verdict: 'undecided', undecidedBecause: 'unscored' });
  expect(hidden.bounds[0]).toBeLessThan(0);
  expect(renderComparison(hidden)).toContain('The candidate is incomplete');
  expect(compare(times('P', 27, '?', 3), base).undecidedBecause).toBe('unscored');
  expect(compare(times('F', 15, 'P', 15), times('P', 29, '?', 1)).verdict).toBe('better');
});

test('lists what did not pair, and why', () => {
  const scenario = (index) =>
    [
      { digest: 'new', persona: 'B' },
      { id: 'other', persona: 'C' },
    ][index] ?? {};
  const comparison = compare(times('P', 10), times('P', 10), {}, { scenario });
  expect(comparison).toMatchObject({ pairs: 8, comparable: true });
  expect(comparison.unpaired).toEqual([
    { scenario: 's0', differs: ['edited'] },
    { scenario: 'other', differs: ['added'] },
    { scenario: 's1', differs: ['removed'] },
  ]);
});

test("the run's clock matters only to scenarios without their own, and most must pair", () => {
  const scenario = (index) => (index < 8 ? { now: '2026-01-01T00:00:00Z' } : {});
  const instrument = { ...INSTRUMENT, clock: '2026-04-01T00:00:00Z' };
  const comparison = compare(times('P', 20), times('F', 20), { scenario }, { scenario, instrument });
  expect(comparison).toMatchObject({ pairs: 8, lost: 8, comparable: false, verdict: 'undecided' });
  expect(comparison.sentence).toBe('Not comparable: 12 of 20 scenarios cannot be paired (the clock differs).');
});

test('refuses a run that was selected by outcome or made for another purpose', () => {
  expect(() => compare('P', 'P', {}, { selection: { by_outcome: 'x' } })).toThrow(/picked for how they did/);
  expect(() => compare('P', 'P', { purpose: 'noise' }, {})).toThrow(/made for "noise"/);
});

test("a run that stopped early gets the e-value's interval, from its finished prefix alone", () => {
  const stopped = { status: 'stopped_early' };
  const comparison = compare(times('P', 100), times('P', 20, 'F', 10, '-', 70), {}, stopped);
  expect(comparison).toMatchObject({ method: 'e_value', verdict: 'worse', pairs: 28, lost: 8, stoppedEarly: true });
  expect(comparison.interval[0]).toBeLessThan(tango(0, 8, 28)[0]);
  expect(renderComparison(comparison)).toContain('stopped early: these figures rest on 28 of its 100');
  const pastGap = compare(times('P', 100), times('P', 20, '-', 1, 'F', 10, '-', 69), {}, stopped);
  expect(pastGap).toMatchObject({ pairs: 20, lost: 0, verdict: 'undecided' });
});

test('slices are corrected for how many there are', () => {
  const scenario = (index) => ({ tags: [`t${Math.floor(index / 10)}`] });
  const { slices } = compare(times('P', 40), times('F', 16, 'P', 24), { scenario });
  expect(slices.map(({ tag, verdict }) => `${tag} ${verdict}`).slice(0, 2)).toEqual(['t0 worse', 't1 undecided']);
  expect(slices[1]).toMatchObject({ p: 0.03125, adjustedP: 0.09375 });
});

test('compares any outcome, leaving out the conversations that have none', () => {
  const root = folderWith();
  const withCheck = (outcome) => ({ result: (index) => ({ checks: index < 7 ? [{ id: 'cap', outcome }] : [] }) });
  const [base, candidate] = ['pass', 'fail'].map((outcome) => storeRun(root, times('F', 20), withCheck(outcome)));
  const outcomeOf = ({ verdict }) => verdict.checks[0] && verdict.checks[0].outcome === 'pass';
  expect(compareRuns(base, candidate, { outcomeOf })).toMatchObject({ pairs: 7, unscored: 0, verdict: 'worse' });
});

test('says who made two conversations part', () => {
  const user = (text) => ({ type: 'user', turn: 1, text });
  const tool = (args, result) => ({ type: 'tool', turn: 1, name: 'fares', args, result });
  const sourceOf = (one, other) => findDivergence(one, other)?.source;
  expect(sourceOf([user('a')], [user('b')])).toBe('user');
  expect(sourceOf([tool({ to: 'OSL' }, 1)], [tool({ to: 'OSL' }, 2)])).toBe('tools');
  expect(sourceOf([tool({ to: 'OSL' }, 1)], [tool({ to: 'LIS' }, 1)])).toBe('agent');
  expect(
    sourceOf([tool({ a: 1, b: 2 }, 1)], [{ type: 'discarded', turn: 1 }, tool({ b: 2, a: 1 }, 1)]),
  ).toBeUndefined();
  const long = 'x '.repeat(200);
  expect(findDivergence([user(`${long}yes`)], [user(`${long}no`)]).candidate).toMatch(/^….*no$/);
});

test('the command compares the last two runs, and exits 0 on any verdict but 3 when it cannot give one', async () => {
  const root = folderWith();
  storeRun(root, times('P', 30));
  storeRun(root, times('F', 8, 'P', 22));
  storeRun(root, 'P', { selection: { by_outcome: 'x' } });
  const { code, json } = await sparring(root, 'compare', '--json');
  expect(code).toBe(0);
  expect(json).toMatchObject({ pairs: 30, gained: 0, lost: 8, verdict: 'worse', interval: tango(0, 8, 30) });

  storeRun(root, times('P', 30), { instrument: { ...INSTRUMENT, simulated_user: 'other' } });
  const unpaired = await sparring(root, 'compare');
  expect(unpaired.code).toBe(3);
  expect(unpaired.stdout).toContain('the simulated user differs');
});

test('a run that is mostly missing is not told to add scenarios', () => {
  const comparison = compare(times('F', 1, 'P', 39), times('P', 5, '-', 35));
  expect(comparison).toMatchObject({ undecidedBecause: 'unscored', furtherScenarios: undefined });
  expect(compare(times('F', 1, 'P', 39), times('P', 39, '-', 1)).undecidedBecause).toBe('chance');
});

test("the floor's points are of the whole suite, also when few scenarios are scored", () => {
  const noiseFloor = { scenarios: 4, share: 0.1, users: 'replayed', runs: 5, file: 'noise/desk.json' };
  const comparison = { ...compare(times('P', 40), times('P', 5, '-', 35)), noiseFloor };
  expect(renderComparison(comparison)).toContain('4 scenarios (10 points)');
});

test('a tag that every scenario has gets no row', () => {
  const scenario = (index) => ({ tags: index === 0 ? ['airline', 'refund'] : ['airline'] });
  const text = renderComparison(compare(times('P', 10), times('F', 1, 'P', 9), { scenario }));
  expect(text).toContain('refund');
  expect(text).not.toContain('airline');
});
