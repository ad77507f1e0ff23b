import { isLongInteger } from '../util/exact-json.ts';
import { MAX_DEPTH } from '../util/json.ts';

export type Path = readonly (string | number)[];

export const TOO_DEEP = `This is nested more than ${MAX_DEPTH} levels deep, which is the limit. Flatten it.`;

const BOOLEAN = /^(?:true|True|TRUE|false|False|FALSE)$/;
const PADDED_DECIMAL = /^-?(?:0|[1-9]\d*)\.\d*0$/;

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

/** The place of a path, or of the nearest parent that exists. */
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
  return [...(place.children ?? [])].find(([key]) => foldName(key) === foldName(name))?.[1];
}

/** A path as messages show it: `constraints[0].checker`. */
export function formatPath(path: Path): string | undefined {
  const steps = path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index ? `.${step}` : step));
  return steps.join('') || undefined;
}

/**
 * Unquoted text from YAML or a table. It is a number only if that loses nothing, so 01234, +4917 and 1e3 stay text.
 * 12.50 is a price and 1.10 is a version: both are numbers that keep their spelling, for wherever text is accepted.
 */
export function readScalar(text: string, line: number): Placed {
  if (text === '' || text === '~' || text === 'null') return { value: null, place: { line } };
  if (BOOLEAN.test(text)) return { value: text.toLowerCase() === 'true', place: { line, spelling: text } };
  const number = Number(text);
  const digits = PADDED_DECIMAL.test(text) ? text.replace(/\.?0+$/, '') : text;
  const isNumber = Number.isFinite(number) && String(number) === digits && !isLongInteger(digits);
  return isNumber ? { value: number, place: { line, spelling: text } } : { value: text, place: { line } };
}
