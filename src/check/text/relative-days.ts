import { DAY_MS } from '../../scenario/near-miss.ts';
import { fold, type Scalar } from '../scalar.ts';
import { parseQuantities } from './mention.ts';
import { type Quantity, quantitiesIn } from './quantities.ts';

const DATE_REACH = 30;

const NAMED_DAY = /\b(?:(?:the )?day after tomorrow|tomorrow|today|tonight)\b/gi;
const THIS_MONTH = /\bthis month\b/gi;
const WEEKDAY =
  /\b(?<lead>(?:next|this|last|every|each|previous|following) )?(?<name>(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b(?<week> (?:next|this) week)?/gi;
export const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];

/**
 * A message with "tomorrow" and "on Friday" written as dates by the frozen clock, when `values` are dates. "Next
 * Friday", said earlier in the same week, stays as it is, because people disagree on which day that is.
 */
export function withDaysResolved(message: string, values: readonly Scalar[], now: string | undefined): string {
  if (!values.every(isDate)) return message;
  const today = now === undefined ? undefined : new Date(now);
  const dayAfter = (days: number): string => new Date(Number(today) + days * DAY_MS).toISOString().slice(0, 10);
  const hasDate = quantitiesIn(fold(message)).some(({ kind }) => kind === 'date');
  const text = message.replace(WEEKDAY, (written, lead = '', name = '', week = '', start = 0) => {
    if (isBesideDate(message, start, start + written.length)) return '';
    // Beside a date elsewhere, a weekday is more likely that of something else.
    if (hasDate && !/next|this/i.test(lead)) return written;
    if (!today || !/^(?:next |this )?$/i.test(lead)) return written;
    const ahead = WEEKDAYS.indexOf(name.toLowerCase()) - ((today.getUTCDay() + 6) % 7);
    if (week) return dayAfter(/next/i.test(week) ? ahead + 7 : ahead);
    const isUnsure = /next/i.test(lead) ? ahead > 0 : ahead === 0;
    return isUnsure ? written : dayAfter(ahead > 0 ? ahead : ahead + 7);
  });
  if (!today) return text;
  return text
    .replace(NAMED_DAY, (word) => dayAfter(/after/i.test(word) ? 2 : Number(/tomorrow/i.test(word))))
    .replace(THIS_MONTH, today.toLocaleDateString('en', { month: 'long', timeZone: 'UTC' }));
}

function isDate(value: Scalar): boolean {
  return parseQuantities(value)[0]?.kind === 'date';
}

/** In "Tuesday, 12 May", the weekday adds nothing. */
function isBesideDate(message: string, start: number, end: number): boolean {
  const datesIn = (text: string): Quantity[] => quantitiesIn(text).filter(({ kind }) => kind === 'date');
  const before = fold(message.slice(Math.max(0, start - DATE_REACH), start));
  return (
    datesIn(fold(message.slice(end, end + DATE_REACH))).some((date) => date.start <= 2) ||
    datesIn(before).some((date) => date.end >= before.length - 4 && !/\.$/.test(before))
  );
}
