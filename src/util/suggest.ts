import { closest, distance } from 'fastest-levenshtein';

const MAX_LISTED = 12;

/** The known name that `name` is probably a misspelling of. */
export function nearest(name: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const typed = name.toLowerCase();
  const best = known.find((other) => other.toLowerCase() === typed) ?? closest(typed, known);
  return distance(typed, best.toLowerCase()) <= Math.max(2, typed.length / 3) ? best : undefined;
}

/** The end of a message about an unknown name: the nearest known one, or else the choices. */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0) return 'There are none.';
  const meant = nearest(name, known);
  if (meant !== undefined) return `Did you mean "${meant}"?`;
  return `Choose from: ${known.slice(0, MAX_LISTED).join(', ')}${known.length > MAX_LISTED ? ', …' : '.'}`;
}
