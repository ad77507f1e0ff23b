import { groupBy } from '../../stats/clusters.ts';
import { clopperPearson } from '../../stats/exact.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { DEFAULT_STANDARDS, REALISM } from '../metrics/index.ts';
import type { LabelSample, SampleItem } from './samples.ts';
import { findSample, sampleTasks } from './scope.ts';
import {
  findRaterDisagreements,
  NO_RATINGS,
  type RatedConversation,
  type RaterDisagreement,
  type Ratings,
  ratedConversation,
  readRatings,
  settledAnswer,
} from './settlements.ts';

export interface Realism {
  validated: boolean;
  /** The tasks that every one of their raters found realistic, or that were settled so. All counts here are of tasks. */
  realistic: number;
  sampled: number;
  unlabelled: number;
  /** Of the exact two-sided interval. */
  lowerBound: number;
  /** 1, and one more for each enlargement after a rejection. */
  tries: number;
  /** 0.95 at the first try, and more at each further one. */
  confidence: number;
  minimum: number;
  /** The smallest sample that would clear the minimum if no further conversation were rejected. */
  sampleNeeded: number;
  /** The sample's size after each draw. */
  sizes: number[];
  rejected: RatedConversation[];
  raterDisagreements: RaterDisagreement[];
}

export function realismOf(run: StoredRun, minimum: number = DEFAULT_STANDARDS.minimumRealism): Realism {
  if (!run.manifest.simulated_user) throw new InputError(`The users of ${run.id} were real, not simulated.`);
  const sample = findSample(run, REALISM);
  return computeRealism(sample ?? { items: [], sizes: [] }, sample ? readRatings(run.root) : NO_RATINGS, minimum, run);
}

/** A task counts once, though a merge of two branches' samples may hold several of its conversations. */
export function computeRealism(
  sample: Pick<LabelSample, 'items' | 'sizes' | 'retries' | 'variants'>,
  ratings: Ratings,
  minimum: number,
  run?: StoredRun,
): Realism {
  const { sizes, retries = 0 } = sample;
  const { labels } = ratings;
  const taskOf = sampleTasks([sample], run);
  const hasNo = ({ id }: SampleItem): boolean => Boolean(labels.get(id)?.some(({ passed }) => !passed));
  const isRejected = (item: SampleItem): boolean => hasNo(item) && !settledAnswer(ratings, item.id);
  const items = groupBy(sample.items, ({ scenario }) => taskOf(scenario)).flatMap(
    (alike) =>
      alike.find(isRejected) ?? alike.find(hasNo) ?? alike.find(({ id }) => labels.has(id)) ?? alike.slice(0, 1),
  );
  const labelled = items.filter(({ id }) => labels.has(id));
  const rejected = labelled.filter(isRejected);
  const realistic = labelled.length - rejected.length;
  // Enlarging a sample until it passes is repeated testing, so each draw after a rejection raises the confidence level.
  // That holds too if the rejection was later overruled or taken back.
  const firstRejected = items.some(hasNo) ? items.findIndex(hasNo) : Infinity;
  const tries = Math.max(1 + retries, sizes.filter((size) => size > firstRejected).length);
  const lowerBound = computeLowerBound(realistic, items.length, tries);
  const neededNow = sampleNeeded(rejected.length, minimum, tries);
  const needsAnotherTry = neededNow > items.length && firstRejected < items.length;
  return {
    validated: realistic > 0 && lowerBound >= minimum,
    realistic,
    sampled: items.length,
    unlabelled: items.length - labelled.length,
    lowerBound,
    tries,
    confidence: confidenceOf(tries),
    minimum,
    sampleNeeded: needsAnotherTry ? sampleNeeded(rejected.length, minimum, tries + 1) : neededNow,
    sizes,
    rejected: rejected.map((item) => ratedConversation(item, labels)),
    raterDisagreements: findRaterDisagreements(sample.items, ratings),
  };
}

function confidenceOf(tries: number): number {
  return 1 - 0.05 / tries;
}

function computeLowerBound(realistic: number, sampled: number, tries: number): number {
  return realistic === 0 ? 0 : clopperPearson(realistic, sampled, confidenceOf(tries))[0];
}

function sampleNeeded(rejected: number, minimum: number, tries: number): number {
  let [tooFew, enough] = [0, 1];
  const clears = (realistic: number): boolean => computeLowerBound(realistic, realistic + rejected, tries) >= minimum;
  while (!clears(enough) && enough < 2 ** 24) [tooFew, enough] = [enough, enough * 2];
  while (enough - tooFew > 1) {
    const middle = (tooFew + enough) >> 1;
    if (clears(middle)) enough = middle;
    else tooFew = middle;
  }
  return enough + rejected;
}

/** At this share of rejections, a larger sample would not clear the minimum either. */
export function isTooUnrealistic({ sampled, unlabelled, sampleNeeded, rejected, minimum }: Realism): boolean {
  return rejected.length > (sampled - unlabelled) * (1 - minimum) && sampleNeeded > sampled;
}
