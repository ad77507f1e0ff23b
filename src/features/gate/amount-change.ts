import { countClusters } from '../../stats/clusters.ts';
import { sum } from '../../stats/descriptive.ts';
import { ROUNDING } from '../../stats/differences.ts';
import { type Contrast, compareMeans } from '../../stats/means.ts';
import { compareQuantiles } from '../../stats/quantile.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import {
  type Comparable,
  differInConcurrency,
  MIN_DIFFERENCE_MS,
  mapPairs,
  type PairedReadings,
  type Pairing,
  pairReadings,
} from '../compare/index.ts';
import { costAmount, isDueToCrowding, readCosts, timeAmount, timesByScenario } from '../metrics/index.ts';
import {
  CROWDED,
  combineInsufficient,
  gapFinding,
  NO_BOUNDS,
  nothingFinding,
  straddlingFinding,
  tooFewFinding,
} from './amount-findings.ts';
import { pairWithBaseline } from './change.ts';
import { type Figures, failing, insufficient, type RuleFinding, unscoredFinding } from './finding.ts';
import type { AmountMetric } from './metric.ts';

/** Timers and rounding alone move an instant answer by more than any share of its time. */
const ALWAYS_ALLOWED_MS = 10;

/** Compares the ratio of the run's cost or latency to the baseline's with the largest rise allowed. */
export function findAmountChange(
  run: StoredRun,
  metric: AmountMetric,
  margin: number,
  baseline?: Comparable,
): RuleFinding {
  const pairing = pairWithBaseline(run, metric, baseline);
  if ('decision' in pairing) return pairing;
  const { pairs, readings, contrast, isCrowding } = contrastOn(pairing, metric);
  const unscored = sum(pairing.pairs, ({ base, candidate }) => base.unscored + candidate.unscored);
  const gaps = readings.flatMap(({ gap }) => (gap ? gapFinding(gap) : []));
  if (pairing.pairs.length === 0) return nothingFinding(metric);
  const unfinished = pairing.pairs.some(({ candidate }) => candidate.unscored > 0) ? run : (pairing.base.run ?? run);
  if (!contrast)
    return unscored > 0
      ? unscoredFinding(unfinished)
      : gaps[0]
        ? combineInsufficient(undefined, gaps)
        : nothingFinding(metric);
  const { base, candidate, ratio = base === candidate ? 1 : Infinity } = contrast;
  const interval = contrast.interval ?? NO_BOUNDS;
  const isWhole = gaps.length === 0 && unscored === 0;
  const figures: Figures = {
    value: ratio,
    interval,
    bounds: isWhole ? interval : NO_BOUNDS,
    scenarios: pairs.length,
    unscored,
    unit: metric.unit,
    amounts: { base, candidate },
  };
  const isTime = metric.unit === 'ms';
  if (isTime && differInConcurrency(pairing)) {
    const detail = 'The baseline was timed at another concurrency, which can change how fast an agent answers.';
    return insufficient('baseline_not_comparable', detail, 'Run both with the same --concurrency.', figures);
  }
  const tooFew = tooFewFinding(countClusters(pairs), metric);
  const place = (one: Contrast): Placing => placeRise(one, margin, isTime ? ALWAYS_ALLOWED_MS : 0);
  const { isWithin, isAbove } = place(contrast);
  const isInDoubt = isWithin
    ? isCrowding?.('base', (other) => place(other).isWithin)
    : isAbove && isCrowding?.('candidate', (other) => place(other).isAbove);
  if (isInDoubt) return combineInsufficient(figures, [...gaps, CROWDED]);
  const holds = isWithin && !tooFew;
  const isNoise = isTime && candidate - base < MIN_DIFFERENCE_MS;
  const breaks = isAbove && !isNoise && !pairing.stoppedEarly;
  if (isWhole && holds) return { decision: 'PASS', reasons: [], figures };
  if (isWhole && breaks) {
    const nextStep = `See both: sparring compare ${pairing.base.name} ${run.id}`;
    return failing(
      'worse_than_baseline',
      'The rise is larger than the rule allows, and more than chance explains.',
      nextStep,
      figures,
    );
  }
  const noise = `The answers are less than ${MIN_DIFFERENCE_MS} ms slower, and identical agents can differ by as much.`;
  const doubt =
    isAbove && isNoise ? insufficient('within_noise_floor', noise, 'Give the rule a fixed limit: at_most.') : undefined;
  return combineInsufficient(figures, [
    ...gaps,
    unscored > 0 && unscoredFinding(unfinished, figures),
    !holds && !breaks && (doubt ?? tooFew ?? straddlingFinding(ratio <= 1 + margin)),
  ]);
}

type Placing = Record<'isWithin' | 'isAbove', boolean>;

/** Where the interval lies. A base of zero gives no ratio, so the difference decides then. */
function placeRise({ base, interval, differenceInterval }: Contrast, margin: number, allowed: number): Placing {
  const [least, most] = differenceInterval ?? [-Infinity, Infinity];
  if (!interval) return { isWithin: most <= Math.max(allowed, base * margin), isAbove: least > base * margin };
  const limit = 1 + margin + ROUNDING;
  return { isWithin: interval[1] <= limit || most <= allowed, isAbove: interval[0] > limit };
}

interface Contrasted extends PairedReadings<unknown> {
  /** Absent when no scenario has the figure on both sides. */
  contrast?: Contrast;
  /** For times: whether a finding is lost when one side gets its minimum times. */
  isCrowding?(side: 'base' | 'candidate', holds: (contrast: Contrast) => boolean): boolean;
}

function contrastOn(pairing: Pairing, { unit, quantile }: AmountMetric): Contrasted {
  if (unit === 'money') {
    const read = pairReadings(pairing, readCosts);
    return { ...read, contrast: read.pairs[0] && compareMeans(mapPairs(read.pairs, costAmount)) };
  }
  const read = pairReadings(pairing, timesByScenario);
  if (read.pairs.length === 0) return read;
  const compare = (pairs: typeof read.pairs): Contrast =>
    quantile === undefined
      ? compareMeans(mapPairs(pairs, timeAmount))
      : compareQuantiles(
          mapPairs(pairs, ({ ms }) => ms),
          quantile,
        );
  return {
    ...read,
    contrast: compare(read.pairs),
    isCrowding: (side, holds) => isDueToCrowding(read.pairs, side, (pairs) => holds(compare(pairs))),
  };
}
