import type { PairedResult } from '../../stats/differences.ts';
import { comparePairs, holm } from '../../stats/paired.ts';
import { compareText } from '../../util/text.ts';
import type { Pair } from './pair.ts';
import { type Decision, shows, withDoubts } from './verdict.ts';

export interface SliceComparison extends PairedResult, Pick<Decision, 'verdict'> {
  tag: string;
  /** By Holm's method over all tags, with unscored conversations counted against the difference. */
  adjustedP: number;
}

/** The tags that moved most surely come first. `clears` applies the noise floor to a slice. */
export function compareSlices(
  pairs: readonly Pair[],
  clears: (slice: readonly Pair[], difference: number) => boolean,
): SliceComparison[] {
  const byTag = new Map<string, Pair[]>();
  for (const both of pairs) {
    for (const tag of new Set(both.tags)) {
      const tagged = byTag.get(tag) ?? [];
      tagged.push(both);
      byTag.set(tag, tagged);
    }
  }
  const slices = [...byTag].map(([tag, tagged]) => {
    const { scored, doubted } = withDoubts(tagged, comparePairs);
    const direction = scored.difference > 0 ? ('better' as const) : ('worse' as const);
    return { tag, tagged, scored, direction, doubted: doubted[direction] };
  });
  const adjusted = holm(slices.map(({ scored, doubted }) => Math.max(scored.p, doubted.p)));
  return slices
    .map(({ tag, tagged, scored, direction, doubted }, index): SliceComparison => {
      const adjustedP = adjusted[index] ?? 1;
      const holds = shows(direction, { ...doubted, p: adjustedP }) && clears(tagged, doubted.difference);
      return { tag, ...scored, adjustedP, verdict: holds ? direction : 'undecided' };
    })
    .sort((a, b) => a.adjustedP - b.adjustedP || compareText(a.tag, b.tag));
}
