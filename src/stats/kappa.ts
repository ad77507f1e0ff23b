import { sum } from './descriptive.ts';
import type { Interval } from './interval.ts';
import { propagate, weightPosterior } from './posterior.ts';
import type { Tally } from './rate.ts';
import { acceptedRate, type JudgedItem, stratify } from './strata.ts';

export type NoKappaReason =
  | 'no_labels'
  /** No item has two raters. */
  | 'one_rater'
  | 'verdict_never_varies'
  | 'labels_never_vary'
  /** Only passes, or only failures, are labelled. */
  | 'unlabelled_stratum';

export type Kappa = { kappa: number; interval: Interval } | { kappa: undefined; reason: NoKappaReason };

/** Cohen's kappa between verdicts and labels. Give it every item: the unlabelled ones set each stratum's weight. */
export function cohenKappa(items: readonly JudgedItem[]): Kappa {
  const { passed, acceptedIfPassed: ifPassed, acceptedIfFailed: ifFailed } = stratify(items);
  if (passed.rate === undefined || (ifPassed.rate ?? ifFailed.rate) === undefined) return noKappa('no_labels');
  if (isUnanimous(passed.rate)) return noKappa('verdict_never_varies');
  if (ifPassed.rate === undefined || ifFailed.rate === undefined) return noKappa('unlabelled_stratum');
  if (isUnanimous((ifPassed.rate + ifFailed.rate) / 2)) return noKappa('labels_never_vary');
  const kappa = cohen(passed.rate, ifPassed.rate, ifFailed.rate);
  const interval = propagate(kappa, (random) =>
    cohen(passed.draw(random), ifPassed.draw(random), ifFailed.draw(random)),
  );
  return { kappa, interval };
}

function cohen(passed: number, acceptedIfPassed: number, acceptedIfFailed: number): number {
  const accepted = acceptedRate(passed, acceptedIfPassed, acceptedIfFailed);
  const disagreement = passed * (1 - acceptedIfPassed) + (1 - passed) * acceptedIfFailed;
  return 1 - disagreement / (passed * (1 - accepted) + (1 - passed) * accepted);
}

/** Items with the same votes, and how much they count. */
interface Cell extends Tally {
  weight: number;
}

/** Imagined items spread over every possible vote, so that perfect agreement on a few items is not certainty. */
const PRIOR_ITEMS = 1.5;

/**
 * Fleiss' kappa among raters, given for each item how many of its raters accepted it. The number of raters may
 * vary (Fleiss and Cuzick's form); an item with one rater says nothing about agreement and is left out.
 */
export function fleissKappa(votes: readonly Tally[]): Kappa {
  const shared = votes.filter(({ of }) => of > 1);
  if (shared.length === 0) return noKappa(votes.some(({ of }) => of > 0) ? 'one_rater' : 'no_labels');
  if (isUnanimous(sum(shared, ({ passed }) => passed) / sum(shared, ({ of }) => of)))
    return noKappa('labels_never_vary');

  const cells = [...new Set(shared.map(({ of }) => of))]
    .sort((a, b) => a - b)
    .flatMap((of) => {
      const items = shared.filter((item) => item.of === of);
      const prior = (PRIOR_ITEMS * items.length) / shared.length / (of + 1);
      return Array.from({ length: of + 1 }, (_, passed) => {
        const weight = sum(items, (item) => Number(item.passed === passed));
        return { passed, of, weight, draw: weightPosterior(weight + prior) };
      });
    });
  const kappa = fleiss(cells);
  const interval = propagate(kappa, (random) =>
    fleiss(cells.map(({ passed, of, draw }) => ({ passed, of, weight: draw(random) }))),
  );
  return { kappa, interval };
}

function fleiss(cells: readonly Cell[]): number {
  let [items, ratings, accepted, disagreement] = [0, 0, 0, 0];
  for (const { passed, of, weight } of cells) {
    items += weight;
    ratings += weight * of;
    accepted += weight * passed;
    disagreement += (weight * passed * (of - passed)) / of;
  }
  const rate = accepted / ratings;
  return 1 - disagreement / ((ratings - items) * rate * (1 - rate));
}

function isUnanimous(rate: number): boolean {
  return rate === 0 || rate === 1;
}

function noKappa(reason: NoKappaReason): Kappa {
  return { kappa: undefined, reason };
}
