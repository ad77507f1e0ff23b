/**
 * Gives as many wants as possible a candidate of their own (Kuhn's algorithm), and maps each taken candidate to the
 * index of its want. A greedy match could give a loose want the only candidate that fits a strict one.
 */
export function assign<Candidate>(fitting: readonly Iterable<Candidate>[]): Map<Candidate, number> {
  const owners = new Map<Candidate, number>();
  const place = (want: number, tried: Set<Candidate>): boolean => {
    for (const candidate of fitting[want] ?? []) {
      if (tried.has(candidate)) continue;
      tried.add(candidate);
      const owner = owners.get(candidate);
      if (owner !== undefined && !place(owner, tried)) continue;
      owners.set(candidate, want);
      return true;
    }
    return false;
  };
  for (const want of fitting.keys()) place(want, new Set());
  return owners;
}
