import { MAX_DEPTH } from '../util/json.ts';

export type Path = readonly (string | number)[];

export const TOO_DEEP = `This is nested more than ${MAX_DEPTH} levels deep, which is the limit. Flatten it.`;

/** Where and how a value was written. The tree has the shape of the value. */
export interface Place {
  line: number;
  /** Of a number or boolean: `12.50` for 12.5. */
  spelling?: string;
  children?: Map<string, Place>;
}

export interface Placed {
  value: unknown;
  place: Place;
}

/** What `Max Turns`, `maxTurns` and `max-turns` have in common with `max_turns`. */
export function foldName(name: string): string {
  return name.toLowerCase().replace(/[\s_-]+/g, '');
}

/** The place of a path, or of the nearest thing that holds it. */
export function placeAt(root: Place, path: Path): Place {
  let place = root;
  for (const step of path) {
    const child = place.children?.get(String(step)) ?? childNamedLike(place, String(step));
    if (!child) break;
    place = child;
  }
  return place;
}

function childNamedLike(place: Place, name: string): Place | undefined {
  const folded = foldName(name);
  for (const [key, child] of place.children ?? []) if (foldName(key) === folded) return child;
  return undefined;
}

/** A path as messages show it: `constraints[0].checker`. */
export function fieldOf(path: Path): string | undefined {
  const steps = path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index ? `.${step}` : step));
  return steps.join('') || undefined;
}
