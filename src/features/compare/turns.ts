import { sum } from '../../stats/descriptive.ts';
import type { PairedResult } from '../../stats/differences.ts';
import { ALPHA } from '../../stats/interval.ts';
import { compareDifferences, comparePairs, type Difference, holm } from '../../stats/paired.ts';
import type { Tally } from '../../stats/rate.ts';
import type { Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { readTasks, type TaskOf } from '../metrics/tasks.ts';
import { describeTurnMetric, NEVER, progressAt, type TurnMetric, turnMetric, turnOfGoal } from '../metrics/timeline.ts';
import { spansByCheck } from '../summary/turn-profile.ts';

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
  verdict: 'better' | 'worse' | 'undecided';
}

export interface TurnComparison {
  /** Within a series, in the order of turns. Only turns at which something happened in either run are tested. */
  tests: TurnDifference[];
}

interface Total {
  total: number;
  of: number;
}

interface Side {
  run: StoredRun;
  /** In the same order on both sides. */
  byScenario: Result[][];
  taskOf: TaskOf;
}

type Pair = Record<'base' | 'candidate', Total>;
type Measure = (result: Result) => number | boolean | null;
type Sides = [base: Side, candidate: Side];
type Test = Omit<TurnDifference, 'adjustedP' | 'verdict'>;

export function compareTurns(
  base: StoredRun,
  candidate: StoredRun,
  pairedScenarioIds: Iterable<string>,
  taskOf: TaskOf = readTasks(candidate),
): TurnComparison {
  const ids = [...pairedScenarioIds];
  const sideOf = (run: StoredRun): Side => {
    const byScenario = new Map(ids.map((id): [string, Result[]] => [id, []]));
    for (const result of run.results()) byScenario.get(result.scenario)?.push(result);
    return { run, byScenario: [...byScenario.values()], taskOf };
  };
  const sides: Sides = [sideOf(base), sideOf(candidate)];
  const tests = [...adherenceTests(sides), ...goalTests(sides), testOf('recovery', { metric: 'recovery' }, sides)];
  const testable = tests.filter(({ pairs, clusters = pairs }) => clusters >= MIN_PAIRS);
  const adjusted = holm(testable.map(({ p }) => p));
  return {
    tests: testable.map((test, index) => {
      const adjustedP = adjusted[index] ?? 1;
      return {
        ...test,
        adjustedP,
        verdict: adjustedP >= ALPHA ? 'undecided' : test.difference > 0 ? 'better' : 'worse',
      };
    }),
  };
}

function adherenceTests(sides: Sides): Test[] {
  const results = sides.flatMap(({ byScenario }) => byScenario.flat());
  return [...spansByCheck(results, sides[1].taskOf)].flatMap(([check, spans]) => {
    if (new Set(spans.map(({ task }) => task)).size < MIN_PAIRS) return [];
    const byTurn = distinct(spans.map(({ eventAt }) => eventAt)).map((at_turn) =>
      testOf(`adherence to ${check}`, { metric: 'adherence', check, at_turn }, sides),
    );
    // Where it is always stated at the same turn, these would be the same tests again.
    const isStaggered = distinct(spans.map(({ from }) => from)).length > 1;
    const sinceStated = distinct(isStaggered ? spans.map(({ from, eventAt }) => eventAt - from) : []).map((after) =>
      testOf(`adherence to ${check} since stated`, { metric: 'adherence', check, turns_after: after }, sides),
    );
    return [...byTurn, ...sinceStated];
  });
}

function goalTests(sides: Sides): Test[] {
  const results = sides.flatMap(({ byScenario }) => byScenario.flat());
  const reached = distinct(results.map((result) => turnOfGoal(result) ?? NEVER)).map((by_turn) =>
    testOf('goal reached', { metric: 'goal_reached', by_turn }, sides),
  );
  // For goals of one part, progress is the same as having reached the goal.
  const courses = results.map(({ verdict }) => verdict?.goal.progress ?? []);
  const hasParts = courses.some((course) => course.some((share) => share > 0 && share < 1));
  const steps = (hasParts ? courses : []).flatMap((course) =>
    course.flatMap((share, index) => (share === (course[index - 1] ?? 0) ? [] : index + 1)),
  );
  const progress = distinct(steps).map((turn): Test => {
    const means = meansOf(sides, (result) => progressAt(result, turn));
    const test = compareDifferences(means.differences);
    return { series: 'progress', label: `progress by turn ${turn}`, unit: 'share', ...means.totals, ...test };
  });
  // A sign test: for each scenario that both reached, sooner is a gain.
  const turns = meansOf(sides, (result) => (turnOfGoal(result) === NEVER ? null : turnOfGoal(result)));
  const sooner = compareDifferences(
    turns.differences.map(({ difference, cluster }) => ({ difference: -Math.sign(difference), cluster })),
  );
  const label = 'turns to goal, where both reached it';
  return [...reached, ...progress, { series: 'turns to goal', label, unit: 'turns', ...turns.totals, ...sooner }];
}

function testOf(series: string, spec: TurnMetric, sides: Sides): Test {
  const { pairs, totals } = pairUp(sides, (run) => turnMetric(run, spec));
  const tally = ({ total, of }: Total): Tally => ({ passed: total, of });
  const test = comparePairs(
    pairs.map(({ base, candidate, cluster }) => ({ base: tally(base), candidate: tally(candidate), cluster })),
  );
  return { series, label: describeTurnMetric(spec), unit: 'conversations', ...totals, ...test };
}

function meansOf(sides: Sides, measure: Measure): { differences: Difference[]; totals: Pair } {
  const { pairs, totals } = pairUp(sides, () => measure);
  return {
    differences: pairs.map(({ base, candidate, cluster }) => ({
      difference: candidate.total / candidate.of - base.total / base.of,
      cluster,
    })),
    totals,
  };
}

/** One pair for each scenario that has a value on both sides. */
function pairUp(
  [base, candidate]: Sides,
  measureIn: (run: StoredRun) => Measure,
): { pairs: (Pair & { cluster?: string })[]; totals: Pair } {
  const totalOf = (results: readonly Result[], measure: Measure): Total => {
    const values = results.map(measure).filter((value) => value !== null);
    return { total: sum(values, Number), of: values.length };
  };
  const [before, after] = [measureIn(base.run), measureIn(candidate.run)];
  const pairs = base.byScenario
    .map((results, index) => ({
      cluster: results[0] && base.taskOf(results[0].scenario),
      base: totalOf(results, before),
      candidate: totalOf(candidate.byScenario[index] ?? [], after),
    }))
    .filter((pair) => pair.base.of > 0 && pair.candidate.of > 0);
  const overall = (side: keyof Pair): Total => ({
    total: sum(pairs, (pair) => pair[side].total),
    of: sum(pairs, (pair) => pair[side].of),
  });
  return { pairs, totals: { base: overall('base'), candidate: overall('candidate') } };
}

function distinct(turns: readonly number[]): number[] {
  return [...new Set(turns)].filter(Number.isFinite).sort((a, b) => a - b);
}
