/** Draws from [0, 1), like `Math.random`. */
export type Random = () => number;

/**
 * The same seed gives the same draws on every machine. Cassettes and label samples depend on the sequence,
 * so it must never change. It is SplitMix-style: a counter through a mixer, keyed by a 64-bit hash of the seed.
 */
export function seededRandom(seed: string | number): Random {
  const text = String(seed);
  let counter = 1;
  let key = 2;
  for (let index = 0; index < text.length; index++) {
    counter = mix(counter + text.charCodeAt(index));
    key = mix(key ^ counter) + 1;
  }
  return () => {
    counter = (counter + 0x9e3779b9) | 0;
    return mix(mix(counter) ^ key) / 2 ** 32;
  };
}

export function pick<Item>(items: readonly Item[], random: Random): Item {
  if (items.length === 0) throw new RangeError('Cannot pick from an empty list.');
  return items[Math.floor(random() * items.length)] as Item;
}

/** A copy in uniformly random order (Fisher-Yates). */
export function shuffled<Item>(items: readonly Item[], random: Random): Item[] {
  const order = [...items];
  for (let last = order.length - 1; last > 0; last--) {
    const other = Math.floor(random() * (last + 1));
    [order[last], order[other]] = [order[other] as Item, order[last] as Item];
  }
  return order;
}

/** A one-to-one scramble of 32 bits, in which every input bit affects every output bit. */
function mix(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return (second ^ (second >>> 16)) >>> 0;
}
