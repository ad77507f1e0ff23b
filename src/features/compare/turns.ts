import type { Clustered } from '../../stats/clusters.ts';
import { sum } from '../../stats/descriptive.ts';
import type { PairedResult } from '../../stats/differences.ts';
import { ALPHA } from '../../stats/interval.ts';
import { compareDifferences, comparePairs, type Difference, holm } from '../../stats/paired.ts';
import type { Tally } from '../../stats/rate.ts';
import type { Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { describeTurnMetric, NEVER, progressAt, type TurnMetric, turnMetric, turnOfGoal } from '../metrics/index.ts';
import { spansByCheck } from '../summary/index.ts';
import { type Pairing, resultsOf, tasksAcross } from './pair.ts';
import type { Decision } from './verdict.ts';

/** With fewer scenarios no split gives p < 0.05, so a test would only weaken the others. */
const MIN_PAIRS = 6;

/** One paired test. `difference` is candidate minus base, and above zero is better. */
export interface TurnDifference extends PairedResult {
  /** Tests with the same series differ only in their turn. */
  series: string;
  label: string;
  /** Summed over the paired scenarios: successes, shares of the goal or turns, and the conversations they come from. */
  base: Total;
  candidate: Total;
  unit: 'conversations' | 'share' | 'turns';
  /** Holm's, over all the tests of the comparison. */
  adjustedP: number;
  verdict: Decision['verdict'];
}

export interface TurnComparison {
  /** Within a series, in the order of turns. Only turns at which something happened in either run are tested. */
  tests: TurnDifference[];
}

interface Total {
  total: number;
  of: number;
}

type Totals = Record<'base' | 'candidate', Total>;

type Sides = Pairing & Record<'base' | 'candidate', { run: StoredRun }>;
type Measure = (result: Result) => number | boolean | null;
type Test = Omit<TurnDifference, 'adjustedP' | 'verdict'>;

/** Undefined against a baseline, which keeps no turns. */
export function compareTurns(pairing: Pairing): TurnComparison | undefined {
  if (!pairing.base.run || !pairing.candidate.run) return undefined;
  const sides = pairing as Sides;
  const results = [sides.base, sides.candidate].flatMap((side) =>
    sides.pairs.flatMap(({ scenario }) => resultsOf(side, scenario).map((result) => ({ ...result, scenario }))),
  );
  const tests = [
    ...adherenceTests(sides, results),
    ...goalTests(sides, results),
    testMetric('recovery', { metric: 'recovery' }, sides),
  ];
  const testable = tests.filter(({ pairs, clusters = pairs }) => clusters >= MIN_PAIRS);
  const adjusted = holm(testable.map(({ p }) => p));
  const decided = testable.map((test, index): TurnDifference => {
    const adjustedP = adjusted[index] ?? 1;
    return { ...test, adjustedP, verdict: adjustedP >= ALPHA ? 'undecided' : test.difference > 0 ? 'better' : 'worse' };
  });
  return { tests: decided };
}

function adherenceTests(sides: Sides, results: readonly Result[]): Test[] {
  return [...spansByCheck(results, tasksAcross(sides.base, sides.candidate))].flatMap(([check, spans]) => {
    if (new Set(spans.map(({ task }) => task)).size < MIN_PAIRS) return [];
    const byTurn = distinct(spans.map(({ eventAt }) => eventAt)).map((at_turn) =>
      testMetric(`adherence to ${check}`, { metric: 'adherence', check, at_turn }, sides),
    );
    // Where it is always stated at the same turn, these would be the same tests again.
    const isStaggered = distinct(spans.map(({ from }) => from)).length > 1;
    const sinceStated = distinct(isStaggered ? spans.map(({ from, eventAt }) => eventAt - from) : []).map((after) =>
      testMetric(`adherence to ${check} since stated`, { metric: 'adherence', check, turns_after: after }, sides),
    );
    return [...byTurn, ...sinceStated];
  });
}

function goalTests(sides: Sides, results: readonly Result[]): Test[] {
  const reached = distinct(results.map((result) => turnOfGoal(result) ?? NEVER)).map((by_turn) =>
    testMetric('goal reached', { metric: 'goal_reached', by_turn }, sides),
  );
  // For goals of one part, progress is the same as having reached the goal.
  const courses = results.map(({ verdict }) => verdict?.goal.progress ?? []);
  const hasParts = courses.some((course) => course.some((share) => share > 0 && share < 1));
  const steps = (hasParts ? courses : []).flatMap((course) =>
    course.flatMap((share, index) => (share === (course[index - 1] ?? 0) ? [] : index + 1)),
  );
  const progress = distinct(steps).map((turn): Test => {
    const { differences, totals } = compareMeans(sides, (result) => progressAt(result, turn));
    const label = `progress by turn ${turn}`;
    return { series: 'progress', label, unit: 'share', ...totals, ...compareDifferences(differences) };
  });
  // A sign test: for each scenario that both reached, sooner is a gain.
  const turns = compareMeans(sides, (result) => (turnOfGoal(result) === NEVER ? null : turnOfGoal(result)));
  const sooner = compareDifferences(
    turns.differences.map(({ difference, cluster }) => ({ difference: -Math.sign(difference), cluster })),
  );
  const label = 'turns to goal, where both reached it';
  return [...reached, ...progress, { series: 'turns to goal', label, unit: 'turns', ...turns.totals, ...sooner }];
}

function testMetric(series: string, spec: TurnMetric, sides: Sides): Test {
  const { pairs, totals } = pairUp(sides, (run) => turnMetric(run, spec));
  const tally = ({ total, of }: Total): Tally => ({ passed: total, of });
  const test = comparePairs(
    pairs.map(({ base, candidate, cluster }) => ({ base: tally(base), candidate: tally(candidate), cluster })),
  );
  return { series, label: describeTurnMetric(spec), unit: 'conversations', ...totals, ...test };
}

function compareMeans(sides: Sides, measure: Measure): { differences: Difference[]; totals: Totals } {
  const { pairs, totals } = pairUp(sides, () => measure);
  const mean = ({ total, of }: Total): number => total / of;
  const differences = pairs.map(({ base, candidate, cluster }) => ({
    difference: mean(candidate) - mean(base),
    cluster,
  }));
  return { differences, totals };
}

/** One pair for each scenario that has a value in both runs. */
function pairUp(
  { base, candidate, pairs: paired }: Sides,
  measureIn: (run: StoredRun) => Measure,
): { pairs: (Totals & Clustered)[]; totals: Totals } {
  const totalOf = (results: readonly Result[], measure: Measure): Total => {
    const values = results.map(measure).filter((value) => value !== null);
    return { total: sum(values, Number), of: values.length };
  };
  const [before, after] = [measureIn(base.run), measureIn(candidate.run)];
  const pairs = paired
    .map(({ scenario, cluster }) => ({
      cluster,
      base: totalOf(resultsOf(base, scenario), before),
      candidate: totalOf(resultsOf(candidate, scenario), after),
    }))
    .filter((pair) => pair.base.of > 0 && pair.candidate.of > 0);
  const overall = (side: keyof Totals): Total => ({
    total: sum(pairs, (pair) => pair[side].total),
    of: sum(pairs, (pair) => pair[side].of),
  });
  return { pairs, totals: { base: overall('base'), candidate: overall('candidate') } };
}

function distinct(turns: readonly number[]): number[] {
  return [...new Set(turns)].filter(Number.isFinite).sort((a, b) => a - b);
}
