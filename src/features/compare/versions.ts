import { ALPHA, type Interval } from '../../stats/interval.ts';
import { type MeanTerm, meanOf } from '../../stats/means.ts';
import { comparePairs, holm } from '../../stats/paired.ts';
import { InputError } from '../../util/errors.ts';
import type { Breach } from '../metrics/index.ts';
import { costAmount, type Gap, type Reading, readCosts, timeAmount, timesByScenario } from '../metrics/index.ts';
import { compareOutcomes, isWhole, type SideSummary, summarizeSide } from './compare.ts';
import { type AmountComparison, compareCost, compareLatency } from './cost-and-latency.ts';
import { countOutcomes, type Pairing, pair } from './pair.ts';
import { listCaveats } from './render.ts';
import { describeAlerts, describeUnpaired } from './sentence.ts';
import type { Comparable, Side } from './side.ts';
import { type Direction, decideDirection, testWithUnscored } from './verdict.ts';

export const MEASURES = ['success', 'cost', 'latency'] as const;
type Measure = (typeof MEASURES)[number];

/** One measure of one pair of versions. */
export interface MeasureTest {
  /** Of the candidate. It is decided only if it holds after the correction. */
  verdict: Direction | 'undecided' | 'unknown';
  /** For success, the difference of the pass rates. Otherwise the ratio. */
  change?: number;
  /** Of the change, for this pair alone. */
  interval?: Interval;
  pairs: number;
  p?: number;
  /** By Holm's method, over all pairs of versions. */
  adjustedP?: number;
}

export interface VersionPair extends Record<Measure, MeasureTest> {
  base: string;
  candidate: string;
}

export interface Version extends SideSummary {
  /** The system's name, or the run's id where two share a name. */
  name: string;
  /** The model by which its calls are priced, unless they name their own. */
  model?: string;
  /** Means, on the scenarios for which every version that has the figure has it. */
  cost: number | null;
  costPerSuccess: number | null;
  latencyMs: number | null;
  gaps: Gap[];
  /** The versions that are shown to be better in all of success, cost and latency. */
  beatenBy: string[];
  /** The others that are shown to be cheaper and faster, with no difference shown in success. */
  cheaperAndFaster: string[];
  /** Of critical checks, where the first version has none. */
  breaches: Breach[];
  /** What a comparison with the first version would say before its verdict. */
  alerts: string[];
  caveats: string[];
  /** False when its run or the first is incomplete, or they do not pair. */
  whole: boolean;
}

export interface VersionsComparison {
  versions: Version[];
  /** Every pair, with the earlier version as the base. */
  comparisons: VersionPair[];
  /** The systems that were not run, because the run before them could not finish. */
  notRun?: string[];
  /** Whether every version is. */
  whole: boolean;
}

/** Compares every pair of several runs. Any but the last may be a baseline. */
export function compareVersions(sources: readonly Comparable[]): VersionsComparison {
  const pairings = sources.flatMap((base, from) =>
    sources.slice(from + 1).map((candidate, later) => ({ from, to: from + 1 + later, pairing: pair(base, candidate) })),
  );
  const withFirst = pairings.filter(({ from }) => from === 0).map(({ pairing }) => pairing);
  if (!withFirst[0]) throw new InputError('A comparison takes at least two runs.');
  const sides = [withFirst[0].base, ...withFirst.map(({ candidate }) => candidate)];
  const names = nameSides(sides);
  const comparisons = corrected(
    pairings.map(({ from, to, pairing }) => ({
      base: names[from] ?? '',
      candidate: names[to] ?? '',
      ...testPair(pairing),
    })),
  );
  const shared = sharedScenarios(withFirst);
  const costs = onCommonScenarios(readCosts(sides, shared));
  const times = onCommonScenarios(timesByScenario(sides, shared));
  const details = withFirst.map((pairing) => ({ pairing, comparison: compareOutcomes(pairing) }));
  const versions = sides.map((side, index): Version => {
    const name = names[index] ?? '';
    const [cost, time, { pairing, comparison } = {}] = [costs[index], times[index], details[index - 1]];
    const counts = shared.map((id) => countOutcomes(side.scenarios.get(id)?.results ?? [], side.replicates));
    const unpaired = pairing?.unpaired.length
      ? [`Against ${names[0]}, ${describeUnpaired(pairing.unpaired, pairing.pairs.length, pairing)}.`]
      : [];
    return {
      name,
      ...summarizeSide(side, counts, counts),
      model: side.run?.manifest.system.model,
      cost: finiteMean(cost?.values.map(costAmount)),
      costPerSuccess: finiteMean(cost?.values),
      latencyMs: finiteMean(time?.values.map(timeAmount)),
      gaps: [cost?.gap ?? [], time?.gap ?? []].flat(),
      beatenBy: rivals(name, comparisons, 'worse'),
      cheaperAndFaster: rivals(name, comparisons, 'undecided'),
      breaches: comparison?.breaches ?? [],
      alerts: comparison ? describeAlerts(comparison) : [],
      caveats: comparison ? [...listCaveats(comparison), ...unpaired] : [],
      whole: !comparison || isWhole(comparison),
    };
  });
  return { versions, comparisons, whole: versions.every(({ whole }) => whole) };
}

function nameSides(sides: readonly Side[]): string[] {
  const repeated = sides.find(({ name }, index) => sides.findIndex((other) => other.name === name) < index);
  if (repeated) throw new InputError(`${repeated.name} is named twice. Name each run once.`);
  const isShared = (name: string): boolean => sides.filter(({ system }) => system.name === name).length > 1;
  return sides.map(({ name, system }) => (isShared(system.name) ? name : system.name));
}

function testPair(pairing: Pairing): Record<Measure, MeasureTest> {
  const { verdict, difference, interval, pairs, p } = decideDirection(pairing);
  const toTest = (amount: AmountComparison): MeasureTest => ({
    verdict: amount.verdict,
    change: amount.ratio,
    interval: amount.interval,
    pairs: amount.pairs,
    p: amount.p,
  });
  // A verdict has to hold with the unscored conversations against it, also once it is corrected.
  const adverse = verdict === 'undecided' ? p : testWithUnscored(pairing.pairs, comparePairs).adverse[verdict].p;
  const isKnown = pairing.comparable && pairs > 0;
  return {
    success: isKnown
      ? { verdict, change: difference, interval, pairs, p: Math.max(p, adverse) }
      : { verdict: 'unknown', pairs: 0 },
    cost: toTest(compareCost(pairing)),
    latency: toTest(compareLatency(pairing)),
  };
}

/** Each measure is one family of tests. To be beaten takes all three, so that claim needs no further correction. */
function corrected(comparisons: VersionPair[]): VersionPair[] {
  for (const measure of MEASURES) {
    const tests = comparisons.map((comparison) => comparison[measure]).filter(({ p }) => p !== undefined);
    const adjusted = holm(tests.map(({ p = 1 }) => p));
    for (const [index, test] of tests.entries()) {
      test.adjustedP = adjusted[index] ?? 1;
      if (test.adjustedP >= ALPHA) test.verdict = 'undecided';
    }
  }
  return comparisons;
}

/** The versions beside which `name` is costlier and slower, and has this verdict on success. */
function rivals(name: string, comparisons: readonly VersionPair[], success: 'worse' | 'undecided'): string[] {
  return comparisons.flatMap((one) => {
    if (one.base !== name && one.candidate !== name) return [];
    const [other, worse] = one.candidate === name ? [one.base, 'worse'] : [one.candidate, 'better'];
    const hasSuccess = one.success.verdict === (success === 'worse' ? worse : success);
    return hasSuccess && one.cost.verdict === worse && one.latency.verdict === worse ? other : [];
  });
}

/** The scenarios that pair in every version that is comparable with the first. */
function sharedScenarios(pairings: readonly Pairing[]): string[] {
  const [first = [], ...rest] = pairings
    .filter(({ comparable }) => comparable)
    .map(({ pairs }) => pairs.map(({ scenario }) => scenario));
  const others = rest.map((ids) => new Set(ids));
  return first.filter((id) => others.every((ids) => ids.has(id)));
}

function onCommonScenarios<Value>(readings: readonly Reading<Value>[]): { values: Value[]; gap?: Gap }[] {
  const known = readings.filter(({ values }) => values.size > 0);
  return readings.map(({ values, gap }) => ({
    values: [...values].flatMap(([id, value]) => (known.every((other) => other.values.has(id)) ? [value] : [])),
    gap,
  }));
}

function finiteMean(amounts: readonly MeanTerm[] = []): number | null {
  const mean = meanOf(amounts);
  return Number.isFinite(mean) ? mean : null;
}
