import type { Withheld } from '../record/record.ts';
import { mask } from '../redact/masking.ts';
import { nameOfSecret, secretNamed } from '../redact/secrets.ts';
import { digestText } from '../util/digest.ts';
import type { JsonObject } from '../util/json.ts';
import { seal, unseal } from './seal.ts';

/** Where a stored state has its `withheld`. Any plain name could be one of the state's own. */
export const WITHHELD_STATE = '⟦withheld⟧';
const NAMED_SECRET = /⟦env ([^⟦⟧]+)⟧/g;

/** `hasOthers` says that the original holds a credential that is not the value of a variable. */
export function withhold(original: object, hasOthers: boolean): Withheld {
  const replace = (found: string | number): string | number => {
    const name = nameOfSecret(String(found));
    return name ? `⟦env ${name}⟧` : found;
  };
  const kept = { text: JSON.stringify(mask(original, { replace })), check: checksum(JSON.stringify(original)) };
  // The checksum is sealed too, or guesses at a PIN could be tried against it.
  return hasOthers ? { sealed: seal(JSON.stringify(kept)) } : kept;
}

/** The original of a stored line. A line that cannot be restored is returned as it is, with its `withheld`. */
export function original<Line extends object>(line: Line & { withheld?: Withheld }): Line {
  if (!line.withheld) return line;
  const { sealed } = line.withheld;
  const { text, check }: Withheld = sealed ? JSON.parse(unseal(sealed) ?? '{}') : line.withheld;
  const json = text?.replace(NAMED_SECRET, (found, name) => JSON.stringify(secretNamed(name) ?? found).slice(1, -1));
  return json && checksum(json) === check ? JSON.parse(json) : line;
}

/** A state that cannot be restored is returned as it is, with its `WITHHELD_STATE`. */
export function originalState(stored: JsonObject): JsonObject {
  return original({ state: stored, withheld: stored[WITHHELD_STATE] as Withheld | undefined }).state;
}

function checksum(json: string): string {
  return digestText(json).slice(0, 4);
}
