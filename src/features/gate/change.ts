import { type Clustered, countClusters } from '../../stats/clusters.ts';
import { type PairedResult, ROUNDING, type TallyPair } from '../../stats/differences.ts';
import type { Interval } from '../../stats/interval.ts';
import { compareDifferences } from '../../stats/paired.ts';
import { allPass } from '../../stats/rate.ts';
import { StoredRun } from '../../store/stored-run.ts';
import {
  type Comparable,
  type Decision,
  decideDirection,
  describeUnpaired,
  type OutcomeOf,
  type Pairing,
  pair,
  saveBaselineCommand,
  shows,
  testWithUnscored,
  whyUnusableAsBase,
} from '../compare/index.ts';
import {
  type Figures,
  failing,
  insufficient,
  noisyFinding,
  type RuleFinding,
  tooSmallFinding,
  tooWideFinding,
  unexercisedFinding,
  unscoredFinding,
} from './finding.ts';
import { tooFewReplicates } from './level.ts';
import type { AmountMetric, Metric } from './metric.ts';

const NAME_BASELINE =
  "Name the released agent's run or baseline file with --baseline, or the file under baseline in release.yaml.";

export function renewBaselineStep({ base }: Pairing): string {
  return `Run the released agent with the present suite and instrument: ${saveBaselineCommand(base)}`;
}

function incomparable(detail: string, nextStep: string): RuleFinding {
  return insufficient('baseline_not_comparable', detail, nextStep);
}

/** Gives a finding where the baseline cannot serve for this metric. */
export function pairWithBaseline(
  run: StoredRun,
  metric: Metric | AmountMetric,
  baseline?: Comparable,
): Pairing | RuleFinding {
  if (!baseline) return insufficient('no_baseline', 'No baseline was given.', NAME_BASELINE);
  if (isSameRun(baseline, run)) return incomparable("The baseline has this run's own conversations.", NAME_BASELINE);
  const share = 'unit' in metric ? undefined : metric;
  if (share?.needsTurns && !(baseline instanceof StoredRun)) {
    return incomparable('A baseline file keeps no turns.', 'Name a run with --baseline.');
  }
  const pairing = pair(baseline, run, { outcomeOf: share && goodOutcome(share), only: metric.concerns });
  if (!pairing.comparable || pairing.unpaired.some(({ differs }) => differs.includes('clock'))) {
    return incomparable(
      `Against the baseline, ${describeUnpaired(pairing.unpaired, pairing.pairs.length, pairing)}.`,
      renewBaselineStep(pairing),
    );
  }
  const unusable = whyUnusableAsBase(pairing.base);
  return unusable
    ? incomparable(`The baseline can show no regression: ${unusable}.`, renewBaselineStep(pairing))
    : pairing;
}

/** Compares the change from the baseline with the largest drop allowed. In its figures, above zero is better. */
export function findChange(run: StoredRun, metric: Metric, margin: number, baseline?: Comparable): RuleFinding {
  const pairing = pairWithBaseline(run, metric, baseline);
  if ('decision' in pairing) return pairing;
  if (pairing.base.replicates < metric.k) return tooFewReplicates(metric.k, pairing.base.replicates);
  const decision = metric.k === 1 ? decideDirection(pairing) : decideOnPassK(pairing, metric.k);
  if (decision.pairs > 0) return decideChange(decision, margin, pairing, run);
  if (decision.unscored > 0) return unscoredFinding(run);
  if (pairing.unpaired.some(({ differs }) => differs.includes('edited'))) {
    return incomparable('Its scenarios were all edited since the baseline.', renewBaselineStep(pairing));
  }
  return unexercisedFinding(`No scenario says anything about ${metric.name} in both the baseline and the run.`);
}

function decideChange(decision: Decision, margin: number, pairing: Pairing, run: StoredRun): RuleFinding {
  const { base, candidate, pairs, unpaired } = pairing;
  const { difference, interval, bounds, gained, lost, p, unscored, noiseFloor, verdict, undecidedBecause } = decision;
  const figures: Figures = {
    value: difference,
    interval,
    bounds,
    scenarios: decision.pairs,
    flips: { gained, lost, p, unpaired: unpaired.length },
    unscored,
    noiseFloor: noiseFloor ?? undefined,
  };
  const holds = ([low]: Interval): boolean => low >= -margin;
  const breaks = ([, high]: Interval): boolean => high < -margin;
  const lead = difference + margin;
  if (holds(bounds)) {
    const isNoise = noiseFloor?.share && lead <= noiseFloor.share + ROUNDING;
    return isNoise ? noisyFinding(figures) : { decision: 'PASS', reasons: [], figures };
  }
  if (breaks(bounds) && verdict === 'worse') {
    const nextStep = `Read what was lost: sparring compare ${base.name} ${candidate.name}`;
    const detail = 'The drop is larger than the rule allows, and more than chance explains.';
    return failing('worse_than_baseline', detail, nextStep, figures);
  }
  if (breaks(bounds) && undecidedBecause === 'noise_floor') return noisyFinding(figures);
  const unfinished = pairs.some((both) => both.candidate.unscored > 0) ? run : (base.run ?? run);
  const missing = unscored > 0 ? unscoredFinding(unfinished, figures) : undefined;
  if (missing && (holds(interval) || breaks(interval))) return missing;
  const tasks = countClusters(pairs);
  const tooSmall = tooSmallFinding(margin, 'identical results', { ...figures, scenarios: tasks });
  const { reasons } = tooSmall ?? tooWideFinding(lead, difference - interval[0], figures);
  return { decision: 'INSUFFICIENT_EVIDENCE', reasons: [...(missing?.reasons ?? []), ...reasons], figures };
}

export function isSameRun(baseline: Comparable, run: StoredRun): boolean {
  return baseline instanceof StoredRun && originOf(baseline) === originOf(run);
}

function originOf({ id, manifest }: StoredRun): string {
  return manifest.rescored_from ?? id;
}

function goodOutcome({ outcomeOf, isLowerBetter }: Metric): OutcomeOf {
  return isLowerBetter ? (result) => !outcomeOf(result) : outcomeOf;
}

function decideOnPassK({ pairs, stoppedEarly }: Pairing, k: number): Decision {
  const test = (tallies: readonly (TallyPair & Clustered)[]): PairedResult =>
    compareDifferences(
      tallies
        .filter(({ base, candidate }) => base.of >= k && candidate.of >= k)
        .map(({ base, candidate, cluster }) => ({ difference: allPass(candidate, k) - allPass(base, k), cluster })),
    );
  const { scored, unscored, adverse, bounds } = testWithUnscored(pairs, test);
  // This test assumes a size that was fixed beforehand.
  const isWorse = !stoppedEarly && shows('worse', scored) && shows('worse', adverse.worse);
  return { ...scored, verdict: isWorse ? 'worse' : 'undecided', unscored, bounds, noiseFloor: null };
}
