import { sum } from './descriptive.ts';
import { type Posterior, ratePosterior } from './posterior.ts';
import type { Tally } from './rate.ts';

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
  const clusters = new Map<string, Tally>();
  for (const item of items) {
    const outcome = outcomeOf(item);
    if (outcome === undefined) continue;
    const { passed, of } = clusters.get(item.cluster) ?? { passed: 0, of: 0 };
    clusters.set(item.cluster, { passed: passed + Number(outcome), of: of + 1 });
  }
  const tallies = [...clusters.values()];
  const rate = tallies.length === 0 ? undefined : sum(tallies, ({ passed }) => passed) / sum(tallies, ({ of }) => of);
  return { rate, draw: ratePosterior(tallies) };
}
