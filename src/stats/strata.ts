import { groupByCluster } from './clusters.ts';
import { sum } from './descriptive.ts';
import type { Interval } from './interval.ts';
import { type Posterior, propagate, ratePosterior } from './posterior.ts';

/** An item with an automatic verdict. Labels may have been sampled at different rates from passes and failures. */
export interface JudgedItem {
  /** Items that share a cluster (a scenario's replicates) count for less than independent ones. */
  cluster: string;
  passed: boolean;
  /** The raters' verdict, where there is one. */
  accepted?: boolean | undefined;
}

interface Share {
  /** Undefined when nothing was observed. */
  rate: number | undefined;
  draw: Posterior;
}

/** The three shares that describe how verdicts and labels fall together. */
export function stratify(
  items: readonly JudgedItem[],
): Record<'passed' | 'acceptedIfPassed' | 'acceptedIfFailed', Share> {
  return {
    passed: share(items, ({ passed }) => passed),
    acceptedIfPassed: share(items, ({ passed, accepted }) => (passed ? accepted : undefined)),
    acceptedIfFailed: share(items, ({ passed, accepted }) => (passed ? undefined : accepted)),
  };
}

export function acceptedRate(passed: number, acceptedIfPassed: number, acceptedIfFailed: number): number {
  return passed * acceptedIfPassed + (1 - passed) * acceptedIfFailed;
}

function share(items: readonly JudgedItem[], outcomeOf: (item: JudgedItem) => boolean | undefined): Share {
  const observed = items.filter((item) => outcomeOf(item) !== undefined);
  const tallies = groupByCluster(observed).map((cluster) => ({
    passed: cluster.filter(outcomeOf).length,
    of: cluster.length,
  }));
  const rate = tallies.length === 0 ? undefined : sum(tallies, ({ passed }) => passed) / sum(tallies, ({ of }) => of);
  return { rate, draw: ratePosterior(tallies) };
}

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
