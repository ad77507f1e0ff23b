import { isLongInteger } from '../util/exact-json.ts';
import type { Placed } from './place.ts';

const BOOLEAN = /^(?:true|True|TRUE|false|False|FALSE)$/;
const PADDED_DECIMAL = /^-?(?:0|[1-9]\d*)\.\d*0$/;

/**
 * Unquoted text from YAML or a table. It is a number only if that loses nothing, so 01234, +4917 and 1e3 stay text.
 * 12.50 is a price and 1.10 is a version: both are numbers that keep their spelling, for wherever text is accepted.
 */
export function scalarOf(text: string, line: number): Placed {
  if (text === '' || text === '~' || text === 'null') return { value: null, place: { line } };
  if (BOOLEAN.test(text)) return { value: text.toLowerCase() === 'true', place: { line, spelling: text } };
  const number = Number(text);
  const digits = PADDED_DECIMAL.test(text) ? text.replace(/\.?0+$/, '') : text;
  const isNumber = Number.isFinite(number) && String(number) === digits && !isLongInteger(digits);
  return isNumber ? { value: number, place: { line, spelling: text } } : { value: text, place: { line } };
}
