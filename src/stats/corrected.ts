import type { Interval } from './interval.ts';
import { type Posterior, propagate } from './posterior.ts';
import { acceptedRate, type JudgedItem, stratify } from './strata.ts';

export interface CorrectedRate {
  /** Undefined when there are passes, or failures, of which none is labelled. */
  rate: number | undefined;
  /** The rate if raters would reject, or accept, all of an unlabelled stratum. Otherwise both ends are the rate. */
  bounds: Interval;
  /** Holds the bounds, and allows for chance in the pass share as well as in the labels. */
  interval: Interval;
}

/** The share of all items that raters would accept. Give it every item, labelled or not. */
export function correctedRate(items: readonly JudgedItem[]): CorrectedRate {
  const { passed, acceptedIfPassed, acceptedIfFailed } = stratify(items);
  const passShare = passed.rate;
  if (passShare === undefined) return { rate: undefined, bounds: [0, 1], interval: [0, 1] };
  const passesUnlabelled = passShare > 0 && acceptedIfPassed.rate === undefined;
  const failuresUnlabelled = passShare < 1 && acceptedIfFailed.rate === undefined;

  const assuming = (unlabelled: 0 | 1): { rate: number; interval: Interval } => {
    const rate = acceptedRate(passShare, acceptedIfPassed.rate ?? unlabelled, acceptedIfFailed.rate ?? unlabelled);
    const ifPassed: Posterior = passesUnlabelled ? () => unlabelled : acceptedIfPassed.draw;
    const ifFailed: Posterior = failuresUnlabelled ? () => unlabelled : acceptedIfFailed.draw;
    const interval = propagate(rate, (random) => acceptedRate(passed.draw(random), ifPassed(random), ifFailed(random)));
    return { rate, interval };
  };

  const low = assuming(0);
  if (!passesUnlabelled && !failuresUnlabelled) return { ...low, bounds: [low.rate, low.rate] };
  const high = assuming(1);
  return { rate: undefined, bounds: [low.rate, high.rate], interval: [low.interval[0], high.interval[1]] };
}
