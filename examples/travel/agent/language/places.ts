import { CITIES } from '../../backend/cities.ts';

const CODES = new Map(
  CITIES.flatMap(({ code, name, aliases }) => [code, name, ...aliases].map((word) => [word.toLowerCase(), code])),
);
const ORIGIN = /\b(from|out of|leaving|leave|departing|(live|based|i'm|i am|we're|we are) in|origin is)\s+(the )?$/i;
const DESTINATION = /\b(to|into|for|in|at|visit|visiting|destination is)\s+(the )?$/i;
const REJECTED = /\b(not|instead of|rather than|via|(back|return|returning|home) (from|to))\s+(from |to )?$/i;

export interface Places {
  from?: string;
  to?: string;
  /** Named with no hint of direction. */
  other?: string;
}

export function findPlaces(text: string): Places {
  const places: Places = {};
  const named = new Set<string>();
  for (const { 0: word, index } of text.matchAll(/\p{L}+/gu)) {
    const code = CODES.get(word.toLowerCase());
    // "man" and "mad" are words; only in capitals are they airports.
    if (!code || named.has(code) || (word.length === 3 && word !== code)) continue;
    named.add(code);
    const [before, after] = [text.slice(0, index), text.slice(index + word.length)];
    if (REJECTED.test(before)) continue;
    if (ORIGIN.test(before) || (!DESTINATION.test(before) && leadsToCity(after))) places.from ??= code;
    else if (DESTINATION.test(before) || places.from) places.to ??= code;
    else places.other ??= code;
  }
  return places;
}

function leadsToCity(text: string): boolean {
  return CODES.has(/^\s*(?:to\b|-|–|->)\s*(\p{L}+)/iu.exec(text)?.[1]?.toLowerCase() ?? '');
}
