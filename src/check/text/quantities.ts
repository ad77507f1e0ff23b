import { DATE_PATTERNS, type Day, isSameDay, readDays } from './dates.ts';
import { NUMBER, parseNumber } from './numbers.ts';

type Reading =
  | { kind: 'date'; day: Day }
  | { kind: 'time'; value: number; hasHalfOfDay: boolean }
  /** `value` is in seconds, and `amount` is the number as it was written. */
  | { kind: 'duration'; value: number; amount: number }
  /** `unit` is a currency, `%`, the word that follows, or empty. */
  | { kind: 'number'; value: number; unit: string };

export type Quantity = Reading & {
  start: number;
  end: number;
  /** The same text has another reading, as 06/05 and 1.200 have. */
  isAmbiguous?: boolean;
};

type Groups = Record<string, string | undefined>;

const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86400, w: 604800, mo: 2592000, y: 31104000 };
const SPAN = 'seconds?|secs?|minutes?|mins?|hours?|hrs?|h|days?|weeks?|months?|years?';
const UNITS: Record<string, string> = {
  '€': '€|euros?|eur',
  $: 'us\\$|\\$|dollars?|usd|bucks',
  '£': '£|pounds?|gbp',
  '¥': '¥|円|yen|jpy',
  kr: 'kr|nok|sek|dkk',
  chf: 'chf',
  '%': '%|per ?cent',
  kg: 'kgs?|kilos?|kilograms?',
};
const UNIT_PATTERNS = Object.entries(UNITS).map(([unit, names]) => ({ unit, names: new RegExp(`^(?:${names})$`) }));
const UNIT = Object.values(UNITS).join('|');
const CURRENCY = 'us\\$|[€$£¥]|\\b(?:eur|usd|gbp|jpy|nok|sek|dkk|chf|kr)';
/** Not inside a code such as SK450, or another number. */
const START = String.raw`(?<![a-z\d_万千億]|\d[.,]|\b[a-z]{1,4}-(?=\d))`;

const TIME =
  /(?<![\d.,:])(?:(?<hour>\d\d?)(?:[:.](?<minute>\d\d))? ?(?<half>[ap])\.?m\b|(?<hour24>\d\d?):(?<minute24>\d\d)(?::\d\d)?(?!\d))|\b(?:noon|midday)\b/g;
const DURATION = new RegExp(
  `${START}(?:(?<low>${NUMBER})(?:(?<=\\d) ?[-–] ?| to ))?` +
    // "A minute" and "a second" are figures of speech.
    `(?<amount>${NUMBER}|(?:half an?|a couple of|an?(?! min| sec))(?= ))(?<half> and a half)?[- ]?` +
    `(?:(?:full|whole|entire|single|more|business|working|calendar) )?(?<span>${SPAN})(?![a-z])` +
    `(?:(?<halfAfter> and a half)|(?: and)? ?(?<minutes>${NUMBER}) ?(?:minutes?|mins?|m)\\b)?`,
  'g',
);
const AMOUNT = new RegExp(
  `(?<sign>(?<![^\\s(:=])-|\\b(?:minus|negative) )?(?:(?<before>${CURRENCY}) ?(?<innerSign>-)?|${START})(?<amount>${NUMBER})` +
    `(?:[- ]?(?<after>${UNIT})(?![a-z]| ?\\d)|(?![a-z\\d_万千億]|[.,]\\d)(?=[- ]?(?<word>\\p{L}*)))`,
  'gu',
);

const READERS: [RegExp, (groups: Groups) => Reading[]][] = [
  ...DATE_PATTERNS.map((pattern): [RegExp, typeof readDate] => [pattern, readDate]),
  [TIME, readTime],
  [DURATION, readDuration],
  [AMOUNT, readAmount],
];

/** The dates, times, durations and numbers in folded text. An ambiguous one is there once for each reading. */
export function quantitiesIn(folded: string): Quantity[] {
  const quantities: Quantity[] = [];
  let unread = folded;
  for (const [pattern, read] of READERS) {
    unread = unread.replace(pattern, (match: string, ...rest: unknown[]) => {
      const start = rest.at(-3) as number;
      const groups = rest.at(-1) as Groups;
      const readings = read(groups);
      const isRange = Boolean(groups.low ?? groups.until);
      const isAmbiguous = !isRange && new Set(readings.map((reading) => JSON.stringify(reading))).size > 1;
      for (const reading of readings) quantities.push({ ...reading, start, end: start + match.length, isAmbiguous });
      // Blanked, so that the 6 of "6 May" is not also read as a number.
      return readings.length > 0 ? '\0'.repeat(match.length) : match;
    });
  }
  return quantities;
}

/** Names of fields that hold money. */
export const MONEY_NAME = /amount|price|total|fare|cost|sum|budget|fee/i;

export function isMoney(unit: string): boolean {
  return /^(?:[€$£¥]|kr|chf)$/.test(unit);
}

/** Whether `said` is the same sort of thing as `wanted`, so that it could confirm or contradict it. */
export function isComparable(wanted: Quantity, said: Quantity): boolean {
  if (wanted.kind !== 'number' || said.kind !== 'number') return wanted.kind === said.kind;
  return wanted.unit === '' || wanted.unit === said.unit;
}

export function isSameQuantity(wanted: Quantity, said: Quantity): boolean {
  if (wanted.kind === 'date' || said.kind === 'date') {
    return wanted.kind === 'date' && said.kind === 'date' && isSameDay(wanted.day, said.day);
  }
  if (wanted.kind === 'number' && said.kind === 'duration') return wanted.unit === '' && wanted.value === said.amount;
  return isComparable(wanted, said) && wanted.value === said.value;
}

function readDate(groups: Groups): Reading[] {
  return readDays(groups).map((day) => ({ kind: 'date', day }));
}

function readTime({ hour, minute, half, hour24 = '12', minute24 }: Groups): Reading[] {
  const hours = half ? (Number(hour) % 12) + (half === 'p' ? 12 : 0) : Number(hour24);
  return [{ kind: 'time', value: hours * 60 + Number(minute ?? minute24 ?? 0), hasHalfOfDay: Boolean(half) }];
}

function readDuration({ low, amount = '', half, halfAfter, span = '', minutes }: Groups): Reading[] {
  const seconds = SECONDS[span.slice(0, 2)] ?? SECONDS[span.charAt(0)] ?? 1;
  const vague = { 'half a': 0.5, 'half an': 0.5, 'a couple of': 2, a: 1, an: 1 }[amount];
  const extra = (half || halfAfter ? seconds / 2 : 0) + (minutes ? (parseNumber(minutes)[0] ?? 0) * 60 : 0);
  return [...(low ? parseNumber(low) : []), ...(vague ? [vague] : parseNumber(amount))].map((count) => ({
    kind: 'duration',
    value: count * seconds + extra,
    amount: count,
  }));
}

function readAmount({ sign, innerSign, before, amount = '', after, word = '' }: Groups): Reading[] {
  const written = before ?? after;
  // "The cheaper one" counts nothing.
  if (amount === 'one' && !written && /^(?:|is|for|at|that|please|you)$/.test(word)) return [];
  const unit = UNIT_PATTERNS.find(({ names }) => written && names.test(written))?.unit ?? word.replace(/s$/, '');
  return parseNumber(amount).map((value) => ({ kind: 'number', value: (sign ?? innerSign) ? -value : value, unit }));
}
