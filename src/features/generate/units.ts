import { nameWords } from '../../check/names.ts';

export interface Unit {
  measure: 'time' | 'weight';
  /** In minutes or grams. NaN for a month or a year, whose length varies. */
  size: number;
}

const SIZES: Record<Unit['measure'], Record<string, number>> = {
  time: { 'minute mins': 1, 'hour hr hrs': 60, day: 1440, week: 10_080, 'month year': NaN },
  weight: { 'g gram': 1, 'kg kgs kilo kilogram': 1000, 'lb lbs': 453.592_37 },
};
const UNITS = new Map(
  Object.entries(SIZES).flatMap(([measure, sizes]) =>
    Object.entries(sizes).flatMap(([words, size]) => words.split(' ').map((word) => [word, { measure, size } as Unit])),
  ),
);

/** Of a word such as "weeks", or of a field such as `weight_g`. */
export function unitOf(name: string): Unit | undefined {
  const [unit, another] = nameWords(name).flatMap((word) => UNITS.get(word) ?? []);
  return another ? undefined : unit;
}

/** How many of a field's units one `written` unit is. Undefined unless both measure the same thing. */
export function convertUnit(written: string, field: string): number | undefined {
  const [from, to] = [unitOf(written), unitOf(field)];
  if (!from || from.measure !== to?.measure) return undefined;
  return nameWords(field).includes(nameWords(written)[0] ?? '') ? 1 : from.size / to.size;
}
