import { groupBy } from '../../stats/clusters.ts';
import { sum } from '../../stats/descriptive.ts';
import type { Interval } from '../../stats/interval.ts';
import { cohenKappa, fleissKappa, type Kappa } from '../../stats/kappa.ts';
import type { Tally } from '../../stats/rate.ts';
import type { JudgedItem } from '../../stats/strata.ts';
import { type CorrectedRate, correctedRate } from '../../stats/strata.ts';
import { conversationKey } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { counted } from '../../util/text.ts';
import { computeRate, DEFAULT_STANDARDS, type TaskOf, tallyByScenario, verdictOn } from '../metrics/index.ts';
import { containsSample } from './item-id.ts';
import { type LabelSample, readSamples, type SampleItem, type ScenarioTally } from './samples.ts';
import { findScope, sampleTasks } from './scope.ts';
import {
  findRaterDisagreements,
  type RatedConversation,
  type RaterDisagreement,
  type Ratings,
  ratedConversation,
  readRatings,
  settledAnswer,
} from './settlements.ts';
import type { ItemLabels } from './store.ts';
import { type Label, raterKey } from './store.ts';

/** Below this, the raters' majority is too near to chance to measure anything by. */
const MIN_RATER_KAPPA = 0.4;
export const MIN_LABELS = 10;

export type CalibrationStatus =
  | 'calibrated'
  | 'too_few_labels'
  | 'raters_disagree'
  | 'kappa_undefined'
  | 'kappa_too_low'
  /** Kappa would be too low if every unlabelled or tied conversation were a disagreement. */
  | 'labels_missing';

/** How many of the labelled passes, or failures, the raters overturned. */
export interface Overturned {
  count: number;
  of: number;
  share?: number;
  interval: Interval;
}

/** The rate that raters would give the run that a sample came from. */
export interface Correction extends CorrectedRate {
  runId: string;
  system: string;
  automatic: Tally;
}

export interface Calibration {
  criterion: string;
  standing: CalibrationStatus;
  sentence: string;
  minimumKappa: number;
  sampled: number;
  /** The conversations on which the raters have a majority, or that were settled. */
  labelled: number;
  tied: number;
  settled: number;
  raters: number;
  /** The conversations with two or more raters, on which `raterAgreement` rests. */
  ratedTwice: number;
  /** Cohen's kappa between the automatic verdict and the raters' majority. */
  agreement: Kappa;
  /** What that would be if each tied or unlabelled conversation went against the verdict. Absent when there is none. */
  kappaAtWorst?: number;
  /** Fleiss' kappa, of the raters' own answers. Settling does not raise it. */
  raterAgreement: Kappa;
  overAcceptance: Overturned;
  overRejection: Overturned;
  /** One for each labelled sample, or none when the raters disagree. */
  corrections: Correction[];
  /** The correction for the given run. Set only if the run has exactly the conversations that were sampled. */
  corrected?: Correction;
  disagreements: (RatedConversation & { automatic: boolean })[];
  raterDisagreements: RaterDisagreement[];
}

type Majority = (item: SampleItem) => boolean | undefined;

/** Undefined when no sample was drawn for the evaluator that gave this run's verdicts. */
export function readCalibration(
  run: StoredRun,
  criterion = 'passed',
  minimumKappa: number = DEFAULT_STANDARDS.minimumKappa,
): Calibration | undefined {
  const samples = readSamples(run.root, findScope(run, criterion));
  return samples.length > 0 ? computeCalibration(samples, readRatings(run.root), minimumKappa, run) : undefined;
}

/** Pools all the samples of one evaluator, so that a new one never replaces a poor one. */
export function computeCalibration(
  stored: LabelSample[],
  ratings: Ratings,
  minimumKappa: number,
  run?: StoredRun,
): Calibration {
  const { labels } = ratings;
  const samples = stored.map((sample) => withoutRepeats(sample, labels));
  const taskOf = sampleTasks(samples, run);
  const items = [
    ...new Map(samples.flatMap((sample) => sample.items.map((item) => [item.id, item] as const))).values(),
  ];
  const votes = new Map(items.map(({ id }) => [id, votesOf(labels.get(id))]));
  const majority: Majority = ({ id }) => settledAnswer(ratings, id) ?? majorityOf(votes.get(id));
  const labelled = items.filter((item) => majority(item) !== undefined);
  const population = samples.flatMap((sample) => sample.population ?? []);
  const kappaWith = (answer: Majority): Kappa => cohenKappa(judgedItems(population, items, answer, taskOf));
  const agreement = kappaWith(majority);
  const atWorst = labelled.length < items.length ? kappaWith((item) => majority(item) ?? !item.verdict) : undefined;
  const raterDisagreements = findRaterDisagreements(items, ratings);
  const raterAgreement = fleissKappa([...votes.values()]);
  const ratersDisagree = (raterAgreement.kappa ?? 1) < MIN_RATER_KAPPA;

  const findStatus = (): CalibrationStatus => {
    if (ratersDisagree) return 'raters_disagree';
    if (labelled.length < MIN_LABELS) return 'too_few_labels';
    if (agreement.kappa === undefined) return 'kappa_undefined';
    if (!reaches(agreement, minimumKappa)) return 'kappa_too_low';
    if (agreement.interval[0] <= 0) return 'too_few_labels';
    return reaches(atWorst ?? agreement, minimumKappa) ? 'calibrated' : 'labels_missing';
  };

  const standing = findStatus();
  const usable = samples.filter(
    (sample) => !ratersDisagree && sample.items.some((item) => majority(item) !== undefined),
  );
  const corrections = usable.map((sample) => computeCorrection(sample, majority, taskOf));
  return {
    criterion: samples[0]?.criterion ?? '',
    standing,
    sentence: describeStatus(standing, minimumKappa, items.length - labelled.length),
    minimumKappa,
    sampled: items.length,
    labelled: labelled.length,
    tied: items.filter(({ id }) => labels.has(id)).length - labelled.length,
    settled: raterDisagreements.filter(({ settled }) => settled).length,
    raters: new Set(items.flatMap(({ id }) => labels.get(id)?.map(({ rater }) => raterKey(rater)) ?? [])).size,
    ratedTwice: [...votes.values()].filter(({ of }) => of > 1).length,
    agreement,
    kappaAtWorst: agreement.kappa === undefined ? undefined : atWorst?.kappa,
    raterAgreement,
    overAcceptance: overturned(labelled, true, majority, taskOf),
    overRejection: overturned(labelled, false, majority, taskOf),
    corrections,
    corrected: run && corrections[usable.findIndex((sample) => isSampleOf(run, sample))],
    disagreements: labelled
      .filter((item) => majority(item) !== item.verdict)
      .map((item) => ({ ...ratedConversation(item, labels), automatic: item.verdict === true })),
    raterDisagreements,
  };
}

/** A git merge can put two branches' conversations of one scenario and replicate in a sample. Keeps a labelled one. */
function withoutRepeats(sample: LabelSample, labels: ItemLabels): LabelSample {
  const groups = groupBy(sample.items, conversationKey);
  return { ...sample, items: groups.flatMap((alike) => alike.find(({ id }) => labels.has(id)) ?? alike.slice(0, 1)) };
}

export function tallyPopulation(run: StoredRun, criterion: string): ScenarioTally[] {
  return [...tallyByScenario(run.results(), verdictOn(criterion))].map(([id, { passed, of }]) => [id, passed, of]);
}

/** How often raters overturn a verdict depends on what the agent said, so it carries over to no other conversations. */
export function isSampleOf(run: StoredRun, sample: LabelSample): boolean {
  const hasSameVerdicts = JSON.stringify(sample.population) === JSON.stringify(tallyPopulation(run, sample.criterion));
  return hasSameVerdicts && containsSample(run, sample);
}

function describeStatus(status: CalibrationStatus, minimumKappa: number, missing: number): string {
  return {
    calibrated: `The verdict agrees with the raters: kappa reaches ${minimumKappa}.`,
    too_few_labels: `Too few labels: it takes at least ${MIN_LABELS}, and enough to tell kappa from chance.`,
    raters_disagree: `The labels are too weak to calibrate on: the raters' own kappa is below ${MIN_RATER_KAPPA}.`,
    kappa_undefined: 'Kappa is undefined until both the verdicts and the labels have passes and failures.',
    kappa_too_low: `The verdict is too weak to rely on: kappa is below ${minimumKappa}.`,
    labels_missing: `With no majority yet, ${counted(missing, 'conversation')} could take kappa below ${minimumKappa}.`,
  }[status];
}

function reaches({ kappa = -1 }: Kappa, minimum: number): boolean {
  // Rounding can put a kappa of exactly 0.6 just below it.
  return kappa >= minimum - 1e-9;
}

function votesOf(labels: readonly Label[] = []): Tally {
  return { passed: labels.filter(({ passed }) => passed).length, of: labels.length };
}

function majorityOf({ passed, of }: Tally = { passed: 0, of: 0 }): boolean | undefined {
  return passed * 2 === of ? undefined : passed * 2 > of;
}

/** Every verdict of the population, with the raters' answer on those that were sampled. */
function judgedItems(
  population: ScenarioTally[],
  items: readonly SampleItem[],
  answer: Majority,
  taskOf: TaskOf,
): JudgedItem[] {
  const sampled = new Map<string, SampleItem[]>();
  for (const item of items) {
    const stratum = `${item.verdict === true} ${item.scenario}`;
    if (!sampled.get(stratum)?.push(item)) sampled.set(stratum, [item]);
  }
  const judged: JudgedItem[] = [];
  for (const [scenario, passes, of] of population) {
    for (let index = 0; index < of; index++) {
      const passed = index < passes;
      const item = sampled.get(`${passed} ${scenario}`)?.pop();
      judged.push({ cluster: taskOf(scenario), passed, accepted: item && answer(item) });
    }
  }
  return judged;
}

function computeCorrection(
  { population = [], items, source }: LabelSample,
  majority: Majority,
  taskOf: TaskOf,
): Correction {
  const total = (column: 1 | 2): number => sum(population, (tally) => tally[column]);
  return {
    runId: items[0]?.run ?? '',
    system: source?.system ?? '',
    automatic: { passed: total(1), of: total(2) },
    ...correctedRate(judgedItems(population, items, majority, taskOf)),
  };
}

function overturned(labelled: readonly SampleItem[], verdict: boolean, majority: Majority, taskOf: TaskOf): Overturned {
  const stratum = labelled.filter((item) => item.verdict === verdict);
  const tallies = groupBy(stratum, ({ scenario }) => taskOf(scenario)).map((items) => ({
    passed: items.filter((item) => majority(item) !== verdict).length,
    of: items.length,
  }));
  const { passed: count, of, interval } = computeRate(tallies);
  return { count, of, share: of > 0 ? count / of : undefined, interval };
}
