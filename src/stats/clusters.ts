import { sum } from './descriptive.ts';
import { type Moments, summariseDifferences } from './differences.ts';

/** An observation that may depend on others with the same `cluster`. Without one, it stands alone. */
export interface Clustered {
  cluster?: string;
}

/** In the order in which each key first appears. */
export function groupBy<Item>(items: readonly Item[], keyOf: (item: Item, index: number) => string | number): Item[][] {
  const groups = new Map<string | number, Item[]>();
  items.forEach((item, index) => {
    const key = keyOf(item, index);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  });
  return [...groups.values()];
}

export function groupByCluster<Item extends Clustered>(items: readonly Item[]): Item[][] {
  return groupBy(items, ({ cluster }, index) => cluster ?? index);
}

export function countClusters(items: readonly Clustered[]): number {
  return groupByCluster(items).length;
}

/**
 * The independent pairs that clusters of differences are worth (Kish's count), with the discordance that gives
 * their mean the variance of the clusters' totals. For clusters of one size, these are the clusters' own means.
 */
export function effectiveMoments(clusters: readonly (readonly number[])[]): Moments {
  const { pairs, difference } = summariseDifferences(clusters.flat());
  const squaredSizes = sum(clusters, ({ length }) => length ** 2);
  const discordance = sum(clusters, (differences) => sum(differences, Number) ** 2) / squaredSizes;
  return { pairs: pairs ** 2 / squaredSizes, difference, discordance: Math.max(discordance, difference ** 2) };
}
