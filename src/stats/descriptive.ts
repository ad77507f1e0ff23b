export function sum<Item>(items: readonly Item[], value: (item: Item) => number): number {
  return items.reduce((total, item) => total + value(item), 0);
}

/** The value below which each share of the values lies, interpolated between neighbours; none for no values. */
export function quantiles(values: readonly number[], shares: readonly number[]): number[] {
  const sorted = new Float64Array(values).sort();
  return shares.flatMap((share) => {
    const position = (sorted.length - 1) * share;
    const below = sorted[Math.floor(position)];
    const above = sorted[Math.ceil(position)];
    return below === undefined || above === undefined ? [] : below + (above - below) * (position % 1);
  });
}

export function median(values: readonly number[]): number | undefined {
  return quantiles(values, [0.5])[0];
}
