/** Imitates a model's sampling. At 0 the agent always does the same; toward 1 it strays more often. */
export interface Variation {
  wording(wordings: readonly string[]): string;
  ranking<Item>(items: Item[]): Item[];
  /** Whether to overlook the user's limits in this answer. */
  slips(): boolean;
}

const SLIPS_PER_STRAY = 0.2;

export function varying(amount: number): Variation {
  const start = (length: number): number => (Math.random() < amount ? Math.floor(Math.random() * length) : 0);
  return {
    wording: (wordings) => wordings[start(wordings.length)] ?? '',
    ranking(items) {
      const first = start(items.length);
      return [...items.slice(first), ...items.slice(0, first)];
    },
    slips: () => Math.random() < amount * SLIPS_PER_STRAY,
  };
}
