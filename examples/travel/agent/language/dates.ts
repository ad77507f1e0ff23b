import { addDays, type Day, dayOf } from '../calendar.ts';
import { COUNT, count } from './numbers.ts';

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const WEEKDAYS = 'monday tuesday wednesday thursday friday saturday sunday'.split(' ');
const MONTH = `(${MONTHS.flatMap((month) => [month, month.slice(0, 3)]).join('|')})`;
const WEEKDAY = `(${WEEKDAYS.join('|')})`;
const DATE = '(\\d{1,2})(?:st|nd|rd|th)?(?!:)';
const UNTIL = ' ?(?:-|–|to|until|till|and) ?(?:the )?';

/** `today` anchors "tomorrow". `after` anchors what names no month or week: "the 14th", "Friday", "two days later". */
interface Anchors {
  today: Day;
  after: Day;
}

function inMonth(date: string, month: string, { today }: Anchors): Day {
  const index = Number(month) ? Number(month) - 1 : MONTHS.findIndex((name) => name.startsWith(month));
  const year = new Date(today).getUTCFullYear();
  const thisYear = dayOf(Date.UTC(year, index, Number(date)));
  return thisYear >= today ? thisYear : dayOf(Date.UTC(year + 1, index, Number(date)));
}

function nextNumbered(date: string, after: Day): Day {
  const start = new Date(after);
  const month = start.getUTCMonth() + (Number(date) < start.getUTCDate() ? 1 : 0);
  return dayOf(Date.UTC(start.getUTCFullYear(), month, Number(date)));
}

function nextWeekday(name: string, after: Day): Day {
  return addDays(after, ((WEEKDAYS.indexOf(name) - new Date(after).getUTCDay() + 7) % 7) + 1);
}

function inNextWeek(name: string, { today }: Anchors): Day {
  return addDays(nextWeekday('monday', today), WEEKDAYS.indexOf(name));
}

function span(amount: string, unit: string): number {
  return count(amount) * (unit === 'week' ? 7 : 1);
}

type Reader = (anchors: Anchors, first: string, second: string, third: string) => Day | Day[];

// Where two forms overlap, the earlier one in this list wins.
const FORMS: [string, Reader][] = [
  ['(20\\d\\d)-(\\d\\d)-(\\d\\d)', (_, year, month, date) => dayOf(Date.UTC(+year, +month - 1, +date))],
  [`${MONTH} ${DATE}${UNTIL}${DATE}(?! (?:of )?${MONTH}\\b)`, (at, m, a, b) => [inMonth(a, m, at), inMonth(b, m, at)]],
  [`${DATE}${UNTIL}${DATE} (?:of )?${MONTH}`, (at, a, b, m) => [inMonth(a, m, at), inMonth(b, m, at)]],
  [`(?:${WEEKDAY},? )?(?:the )?${DATE} ?(?:of )?${MONTH}`, (at, _, date, month) => inMonth(date, month, at)],
  [`(?:${WEEKDAY},? )?${MONTH}\\.? (?:the )?${DATE}`, (at, _, month, date) => inMonth(date, month, at)],
  ['([0-3]?\\d)/([01]?\\d)', (at, date, month) => inMonth(date, month, at)],
  [`(?:${WEEKDAY},? )?the (\\d{1,2})(?:st|nd|rd|th)(?! one| option)`, (at, _, date) => nextNumbered(date, at.after)],
  ['day after tomorrow', (at) => addDays(at.today, 2)],
  [`${COUNT} (day|week)s? from (?:today|now)`, (at, amount, unit) => addDays(at.today, span(amount, unit))],
  [`in ${COUNT} (day|week)s?`, (at, amount, unit) => addDays(at.today, span(amount, unit))],
  [`${COUNT} (day|week)s? (?:later|after)`, (at, amount, unit) => addDays(at.after, span(amount, unit))],
  ['tomorrow', (at) => addDays(at.today, 1)],
  ['(?:the )?(?:next|following) day', (at) => addDays(at.after, 1)],
  [`next ${WEEKDAY}`, (at, name) => inNextWeek(name, at)],
  [`${WEEKDAY} (?:of )?next week`, (at, name) => inNextWeek(name, at)],
  [WEEKDAY, (at, name) => nextWeekday(name, at.after)],
];
const PATTERNS = FORMS.map(([form, read]) => ({ pattern: new RegExp(`\\b${form}\\b`, 'g'), read }));

export interface DateMention {
  day: Day;
  /** The words between the previous date and this one, in lower case. */
  lead: string;
}

/** The dates in a text, in order. `afterFor` says from when a first date with such a lead is counted. */
export function findDates(text: string, today: Day, afterFor: (lead: string) => Day): DateMention[] {
  const lower = text.toLowerCase();
  const found: { start: number; end: number; groups: string[]; read: Reader }[] = [];
  for (const { pattern, read } of PATTERNS) {
    for (const match of lower.matchAll(pattern)) {
      const [start, end] = [match.index, match.index + match[0].length];
      if (found.every((other) => end <= other.start || start >= other.end)) {
        found.push({ start, end, groups: match.slice(1), read });
      }
    }
  }
  const mentions: DateMention[] = [];
  let position = 0;
  for (const { start, end, groups, read } of found.sort((left, right) => left.start - right.start)) {
    const lead = lower.slice(position, start);
    position = end;
    if (/\b(not|instead of|rather than)( on)? $/.test(lead)) continue;
    const [first = '', second = '', third = ''] = groups;
    const days = read({ today, after: mentions.at(-1)?.day ?? afterFor(lead) }, first, second, third);
    mentions.push(...[days].flat().map((day) => ({ day, lead })));
  }
  return mentions;
}
