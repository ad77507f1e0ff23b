import { MONTHS } from '../../util/words.ts';
/** A date as far as it was spelt out: "the 15th" has neither month nor year. */
export interface Day {
  day: number;
  month?: number;
  year?: number;
}

/** German, French, Spanish, Italian, Portuguese and Dutch, after the English abbreviations. */
const MONTH_NAMES = [
  'jan januar janvier enero gennaio janeiro januari',
  'feb februar février febrero febbraio fevereiro februari',
  'mar märz mars marzo março maart',
  'apr avril abril aprile',
  'mai mayo maggio maio mei',
  'jun juni juin junio giugno junho',
  'jul juli juillet julio luglio julho',
  'aug août agosto augustus',
  'sep sept septembre septiembre settembre setembro',
  'oct oktober octobre octubre ottobre outubro',
  'nov novembre noviembre novembro',
  'dec dezember décembre diciembre dicembre dezembro',
];
const MONTH_NUMBERS = new Map(
  MONTH_NAMES.flatMap((names, index) => `${MONTHS[index]} ${names}`.split(' ').map((name) => [name, index + 1])),
);

const MONTH = `(?<month>${[...MONTH_NUMBERS.keys()].join('|')})(?![a-z])`;
const ORDINAL = '(?:st|nd|rd|th|er)?';
const DAYS = String.raw`(?<day>\d\d?)${ORDINAL}(?:(?: ?[-–] ?| (?:to|until) (?:the )?)(?<until>\d\d?)${ORDINAL})?`;
const YEAR = String.raw`(?:(?:\.?,? | de |-)(?<year>(?:19|20)\d\d)\b)?`;

/** For folded text, the most specific first. */
export const DATE_PATTERNS: readonly RegExp[] = [
  /(?<!\d)(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)(?:t(?=\d)|(?!\d))/g,
  /(?:(?<year>\d{4})年)?(?<month>\d\d?)月(?<day>\d\d?)日/g,
  /(?<![\d.])(?<day>\d\d?)(?<mark>[-/.])(?<month>\d\d?)\k<mark>(?<year>\d{4}|\d\d)(?!\d)/g,
  new RegExp(String.raw`(?<![\w:€$£]|\d[.,])(?:the )?${DAYS}(?:\.? ?|-| of | de )${MONTH}${YEAR}`, 'g'),
  new RegExp(String.raw`\b${MONTH}\.? (?:the )?${DAYS}(?!\w|[:.]\d)${YEAR}`, 'g'),
  /(?<![\w/])(?<day>\d\d?)(?<mark>\/)(?<month>\d\d?)(?![\d/])/g,
  /\b(?:the )?(?<day>\d\d?)(?:st|nd|rd|th)\b/g,
];

/** What a match of a date pattern can mean: both ends of a range, or both orders of 06/05. */
export function readDays({ day, until, month, year, mark }: Record<string, string | undefined>): Day[] {
  const first: Day = {
    day: Number(day),
    ...(month && { month: MONTH_NUMBERS.get(month) ?? Number(month) }),
    ...(year && { year: Number(year.padStart(4, '20')) }),
  };
  const days = [first];
  if (until) days.push({ ...first, day: Number(until) });
  if (mark && mark !== '.') days.push({ ...first, day: Number(month), month: Number(day) });
  return days.filter(({ day, month = 1 }) => day >= 1 && day <= 31 && month >= 1 && month <= 12);
}

export function isSameDay(left: Day, right: Day): boolean {
  const agree = (a: number | undefined, b: number | undefined): boolean =>
    a === undefined || b === undefined || a === b;
  return left.day === right.day && agree(left.month, right.month) && agree(left.year, right.year);
}
