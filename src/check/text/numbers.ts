const ONES = 'zero one two three four five six seven eight nine'.split(' ');
const TEENS = 'ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(' ');
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const WORD_VALUES = new Map([
  ...[...ONES, ...TEENS].map((word, index): [string, number] => [word, index]),
  ...TENS.map((word, index): [string, number] => [word, 20 + 10 * index]),
]);

const SMALL = `(?:(?:${TENS.join('|')})(?:[- ](?:${ONES.join('|')}))?|${[...TEENS, ...ONES].join('|')})\\b`;
const SPELT = `\\b(?:${SMALL}|a(?= hundred| thousand))(?: (?:hundred|thousand)(?: (?:and )?${SMALL})?){0,3}`;
// A space separates thousands only in a price, or "option 1 340" would be one number.
const SPACED = String.raw`\d{1,3}(?: \d{3}){1,4}(?:,\d\d)?(?= ?(?:€|kr|zł))`;
const DIGITS = String.raw`${SPACED}|\d{1,3}(?:[,.']\d{3}(?!\d)){1,4}(?:[.,]\d\d?(?!\d))?|\d+(?:[.,]\d+)?`;

/** The source of a pattern for a number in folded text, in digits or in English words. */
export const NUMBER = `(?:${DIGITS}|${SPELT})`;

/** What a match of `NUMBER` can mean. "1.200" has two readings, and "007" is an id with none. */
export function parseNumber(written: string): number[] {
  if (!/^\d/.test(written)) return [speltValue(written)];
  if (/^0\d/.test(written)) return [];
  const [, whole = '', mark, tail = ''] = /^(.*?)(?:([.,])(\d+))?$/.exec(written) ?? [];
  const digits = whole.replace(/\D/g, '');
  const decimal = Number(`${digits}.${tail}`);
  if (tail.length !== 3 || !/^[1-9]\d{0,2}(?!\d)/.test(whole)) return [decimal];
  const grouped = Number(digits + tail);
  return mark === '.' && digits === whole ? [decimal, grouped] : [grouped];
}

function speltValue(written: string): number {
  let [thousands, rest] = [0, 0];
  for (const word of written.split(/[- ]/)) {
    if (word === 'thousand') [thousands, rest] = [(rest || 1) * 1000, 0];
    else if (word === 'hundred') rest = (rest || 1) * 100;
    else rest += WORD_VALUES.get(word) ?? 0;
  }
  return thousands + rest;
}
