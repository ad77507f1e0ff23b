import { digestText } from '../base/digest.ts';

import { mask } from '../base/masking.ts';
import { nameOfSecret, secretNamed } from '../base/secrets.ts';
import type { Withheld } from '../record/record.ts';
import { seal, unseal } from './seal.ts';

const NAMED_SECRET = /⟦env ([^⟦⟧]+)⟧/g;

/** `hasOthers` says that the original holds a credential that is not the value of a variable. */
export function withhold(original: object, hasOthers: boolean): Withheld {
  const replace = (found: string | number): string | number => {
    const name = nameOfSecret(String(found));
    return name ? `⟦env ${name}⟧` : found;
  };
  const text = JSON.stringify(mask(original, { replace }));
  return { ...(hasOthers ? { sealed: seal(text) } : { text }), check: checkOf(JSON.stringify(original)) };
}

/** The original of a stored line. A line that cannot be put back is given as it is, with its `withheld`. */
export function original<Line extends object>(line: Line & { withheld?: Withheld }): Line {
  if (!line.withheld) return line;
  const { text, sealed, check } = line.withheld;
  const named = text ?? (sealed && unseal(sealed));
  const json = named?.replace(NAMED_SECRET, (found, name) => JSON.stringify(secretNamed(name) ?? found).slice(1, -1));
  return json && checkOf(json) === check ? JSON.parse(json) : line;
}

function checkOf(json: string): string {
  return digestText(json).slice(0, 4);
}
