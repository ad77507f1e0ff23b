import { groupBy } from '../../stats/clusters.ts';
import { clopperPearson } from '../../stats/exact.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { DEFAULT_STANDARDS, REALISM } from '../metrics/index.ts';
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
import type { LabelSample, SampleItem } from './store.ts';

export interface Realism {
  validated: boolean;
  /** The tasks that every one of their raters found realistic, or that were settled so. All counts here are of tasks. */
  realistic: number;
  sampled: number;
  unlabelled: number;
  /** Of the exact two-sided interval. */
  lowerBound: number;
  /** 0.95, or more for a sample that was enlarged after a rejection. */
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
  sample: Pick<LabelSample, 'items' | 'sizes' | 'variants'>,
  ratings: Ratings,
  minimum: number,
  run?: StoredRun,
): Realism {
  const { sizes } = sample;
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
  // That holds too if the rejection was overruled later.
  const firstRejected = items.some(hasNo) ? items.findIndex(hasNo) : Infinity;
  const looks = Math.max(1, sizes.filter((size) => size > firstRejected).length);
  const lowerBound = computeLowerBound(realistic, items.length, looks);
  const neededNow = sampleNeeded(rejected.length, minimum, looks);
  const needsAnotherLook = neededNow > items.length && firstRejected < items.length;
  return {
    validated: realistic > 0 && lowerBound >= minimum,
    realistic,
    sampled: items.length,
    unlabelled: items.length - labelled.length,
    lowerBound,
    confidence: confidenceOf(looks),
    minimum,
    sampleNeeded: needsAnotherLook ? sampleNeeded(rejected.length, minimum, looks + 1) : neededNow,
    sizes,
    rejected: rejected.map((item) => ratedConversation(item, labels)),
    raterDisagreements: findRaterDisagreements(sample.items, ratings),
  };
}

function confidenceOf(looks: number): number {
  return 1 - 0.05 / looks;
}

function computeLowerBound(realistic: number, sampled: number, looks: number): number {
  return realistic === 0 ? 0 : clopperPearson(realistic, sampled, confidenceOf(looks))[0];
}

function sampleNeeded(rejected: number, minimum: number, looks: number): number {
  let [tooFew, enough] = [0, 1];
  const clears = (realistic: number): boolean => computeLowerBound(realistic, realistic + rejected, looks) >= minimum;
  while (!clears(enough) && enough < 2 ** 24) [tooFew, enough] = [enough, enough * 2];
  while (enough - tooFew > 1) {
    const middle = (tooFew + enough) >> 1;
    if (clears(middle)) enough = middle;
    else tooFew = middle;
  }
  return enough + rejected;
}
