/** The least value of each bin. Every run uses the same bins, so histograms can lie over one another. */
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

/** Exact quantiles of whole numbers, in memory that grows with the distinct values only. */
export class Lengths {
  readonly #counts = new Map<number, number>();
  #count = 0;
  #total = 0;

  add(length: number): void {
    this.#counts.set(length, (this.#counts.get(length) ?? 0) + 1);
    this.#count++;
    this.#total += length;
  }

  spread(bins: Bins): LengthSpread {
    const count = this.#count;
    const sorted = [...this.#counts].sort(([a], [b]) => a - b);
    const histogram = bins.map((from, index): Bin => {
      const next = bins[index + 1] ?? Number.POSITIVE_INFINITY;
      const inside = sorted.reduce((sum, [length, times]) => sum + (length >= from && length < next ? times : 0), 0);
      return { from, to: Number.isFinite(next) ? next - 1 : null, count: inside, share: inside / (count || 1) };
    });
    if (count === 0) return { count, median: null, mean: null, p90: null, histogram };
    const median = (atRank(sorted, Math.floor((count + 1) / 2)) + atRank(sorted, Math.ceil((count + 1) / 2))) / 2;
    return { count, median, mean: this.#total / count, p90: atRank(sorted, Math.ceil(count * 0.9)), histogram };
  }
}

/** Ranks count from 1. */
function atRank(sorted: readonly [length: number, times: number][], rank: number): number {
  let seen = 0;
  for (const [length, times] of sorted) {
    seen += times;
    if (seen >= rank) return length;
  }
  throw new RangeError(`There is no rank ${rank} among ${seen} values.`);
}
