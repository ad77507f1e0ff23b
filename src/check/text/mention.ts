import { fold, type Scalar } from '../scalar.ts';
import { phrasePositions } from './pattern.ts';
import { isSameQuantity, type Quantity, quantitiesIn } from './quantities.ts';

/** What a value reads as when all of it is one quantity or range, such as "2 hours" or "3-5 days". Else empty. */
export function quantitiesOf(value: Scalar): Quantity[] {
  if (typeof value === 'number') return [{ kind: 'number', value: Math.abs(value), unit: '', start: 0, end: 0 }];
  // A datetime is spoken of by its day.
  const text = fold(String(value)).replace(/^(\d{4}-\d\d-\d\d)[t ]\d\d:\S+$/, '$1');
  // Past 15 digits it is an id, and two of them can round to one number.
  if (/\d{16}/.test(text)) return [];
  return quantitiesIn(text).filter((quantity) => {
    const rest = text.slice(quantity.end).trim().replace(/s$/, '');
    return quantity.start === 0 && (rest === '' || (quantity.kind === 'number' && rest === quantity.unit));
  });
}

/** Where folded text names a value, in any usual spelling. With `dayAlone`, "the 6th" names 6 May. */
export function positionsOf(value: Scalar, text: string, dayAlone = false): number[] {
  const wanted = quantitiesOf(value);
  if (wanted.length === 0) return phrasePositions(fold(String(value)).replaceAll('_', ' '), text.replaceAll('_', ' '));
  const said = quantitiesIn(text);
  const isVaguer = (want: Quantity, other: Quantity): boolean =>
    want.kind === 'date' && other.kind === 'date' && want.day.month !== undefined && other.day.month === undefined;
  const found = wanted.map((want) =>
    said.filter((other) => isSameQuantity(want, other) && (dayAlone || !isVaguer(want, other))),
  );
  const lacksAnEnd = wanted[0]?.kind === 'duration' && found.some((matches) => matches.length === 0);
  return lacksAnEnd ? [] : found.flat().map(({ start }) => start);
}

export function mentions(text: string, value: Scalar, dayAlone = false): boolean {
  return positionsOf(value, fold(text), dayAlone).length > 0;
}
