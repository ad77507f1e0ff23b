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
