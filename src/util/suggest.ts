import { closest, distance } from 'fastest-levenshtein';

const MAX_LISTED = 12;

/** The end of a message about an unknown name: the nearest known one, or else the choices. */
export function suggest(unknown: string, known: readonly string[]): string {
  if (known.length === 0) return 'There are none.';
  const typed = unknown.toLowerCase();
  const nearest = known.find((name) => name.toLowerCase() === typed) ?? closest(typed, known);
  if (distance(typed, nearest.toLowerCase()) <= Math.max(2, typed.length / 3)) return `Did you mean "${nearest}"?`;
  return `Choose from: ${known.slice(0, MAX_LISTED).join(', ')}${known.length > MAX_LISTED ? ', …' : '.'}`;
}
