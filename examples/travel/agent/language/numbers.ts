const UNITS = 'one two three four five six seven eight nine ten eleven twelve thirteen fourteen'.split(' ');
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const HUNDREDS = new RegExp(`\\b(a|${UNITS.join('|')}) hundred(?: and)?(?: (${TENS.join('|')}))?\\b`, 'gi');

/** A pattern for a small count, in digits or words. */
export const COUNT = `(\\d{1,2}|an?|a couple of|${UNITS.join('|')})`;

export function count(text: string): number {
  const word = text.toLowerCase();
  if (word === 'a couple of') return 2;
  if (word === 'a' || word === 'an') return 1;
  return UNITS.indexOf(word) + 1 || Number(word);
}

/** Rewrites "two hundred and fifty" as 250. */
export function withDigits(text: string): string {
  return text.replace(HUNDREDS, (_match, hundreds: string, tens?: string) =>
    String(count(hundreds) * 100 + (tens ? (TENS.indexOf(tens.toLowerCase()) + 2) * 10 : 0)),
  );
}
