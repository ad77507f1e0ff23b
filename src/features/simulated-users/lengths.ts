import { median, sum } from '../../stats/descriptive.ts';
import { observedQuantile } from '../../stats/quantile.ts';

/** The least value of each bin. Every run uses the same bins, so histograms can be overlaid. */
export type Bins = readonly number[];

export interface Bin {
  from: number;
  /** Inclusive. Null for the last bin, which is open. */
  to: number | null;
  count: number;
  share: number;
}

/** The figures are null when nothing was counted. */
export interface LengthSpread {
  count: number;
  median: number | null;
  mean: number | null;
  /** Nine in ten are no longer than this. */
  p90: number | null;
  histogram: Bin[];
}

export function binLengths(lengths: readonly number[], bins: Bins): LengthSpread {
  const count = lengths.length;
  const histogram = bins.map((from, index): Bin => {
    const to = (bins[index + 1] ?? Infinity) - 1;
    const inside = sum(lengths, (length) => Number(length >= from && length <= to));
    return { from, to: to === Infinity ? null : to, count: inside, share: inside / (count || 1) };
  });
  return {
    count,
    median: median(lengths) ?? null,
    mean: count > 0 ? sum(lengths, Number) / count : null,
    p90: count > 0 ? observedQuantile(lengths, 0.9) : null,
    histogram,
  };
}
