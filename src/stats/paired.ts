import { type Clustered, effectiveMoments, groupByCluster } from './clusters.ts';
import { sum } from './descriptive.ts';
import {
  assertDifference,
  differenceOf,
  type PairedResult,
  summariseDifferences,
  type TallyPair,
} from './differences.ts';
import { mcnemar } from './exact.ts';
import { permuteTrials, signFlip } from './permutation.ts';
import { intervalAgreeingWith, tango } from './tango.ts';

export interface Difference extends Clustered {
  difference: number;
}

/** Compares two agents, given one pair per scenario, by the method that fits. Pairs with an empty side are left out. */
export function comparePairs(pairs: readonly (TallyPair & Clustered)[]): PairedResult {
  const tried = pairs.filter(({ base, candidate }) => base.of > 0 && candidate.of > 0);
  const clusters = groupByCluster(tried).map((cluster) => cluster.map(differenceOf));
  if (clusters.length === tried.length && tried.every(({ base, candidate }) => base.of === 1 && candidate.of === 1)) {
    const summary = summariseDifferences(clusters.flat());
    const { gained, lost } = summary;
    return { method: 'mcnemar', ...summary, p: mcnemar(gained, lost), interval: tango(gained, lost, summary.pairs) };
  }
  // One trial against ten of a reliable agent is mostly a little better and rarely much worse.
  // Flipping signs takes that skew for a change, so uneven tallies must also pass a test that expects it.
  const even = tried.every(({ base, candidate }) => base.of === candidate.of);
  return flipClusters(clusters, even ? 0 : permuteTrials(tried));
}

/** The same for any score between 0 and 1, such as progress or pass^k, given each scenario's difference. */
export function compareDifferences(differences: readonly (number | Difference)[]): PairedResult {
  const all = differences.map((item): Difference => (typeof item === 'number' ? { difference: item } : item));
  for (const { difference } of all) assertDifference(difference);
  return flipClusters(groupByCluster(all).map((cluster) => cluster.map(({ difference }) => difference)));
}

/** A cluster's differences change sign together, so it is one observation however many scenarios it has. */
function flipClusters(clusters: readonly number[][], minP = 0): PairedResult {
  const summary = summariseDifferences(clusters.flat());
  const p = Math.max(minP, signFlip(clusters.map((differences) => sum(differences, Number))));
  if (clusters.length === summary.pairs) {
    return { method: 'sign_flip', ...summary, p, interval: intervalAgreeingWith(p, summary) };
  }
  const moments = effectiveMoments(clusters);
  const { discordance } = moments;
  const interval = intervalAgreeingWith(p, moments);
  return { method: 'sign_flip', ...summary, discordance, clusters: clusters.length, p, interval };
}

/** Holm's adjusted p-values, in the order given. Any of them is below 0.05 by chance at most 5% of the time. */
export function holm(pValues: readonly number[]): number[] {
  const ascending = pValues.map((p, index) => ({ p, index })).sort((a, b) => a.p - b.p);
  const adjusted = [...pValues];
  let largest = 0;
  for (const [rank, { p, index }] of ascending.entries()) {
    largest = Math.max(largest, p * (pValues.length - rank));
    adjusted[index] = Math.min(1, largest);
  }
  return adjusted;
}
