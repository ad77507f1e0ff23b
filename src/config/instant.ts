import * as v from 'valibot';
import { MONTHS } from '../util/words.ts';

const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /;
const TIME =
  /(?:t|,? (?:at )?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(am|pm)? ?(?:z|utc|gmt)? ?(?:([+-])(\d\d?):?([0-5]\d)?)?$/;

/** A date, with or without a time, as an ISO 8601 instant in UTC. Without a zone it is UTC, never the machine's. */
export const instantSchema = v.pipe(
  v.string(),
  v.rawTransform(({ dataset, addIssue, NEVER }) => {
    const [instant, other] = parseInstants(dataset.value);
    if (instant && !other) return instant;
    const message = other
      ? `"${dataset.value}" can be read day first or month first. Write ${instant} or ${other}.`
      : `"${dataset.value}" is not a date. Write it like 2026-04-01 or 2026-04-01T09:00:00+02:00.`;
    addIssue({ message });
    return NEVER;
  }),
);

/** `17 May 2026` or `Sun, May 17th, 2026` as 2026-05-17. Undefined unless it is a day whose month is named. */
export function dayInWords(text: string): string | undefined {
  if (text.length > 40 || text.includes(':') || !/^(?=.*\d{4})(?=.*[a-z]{3})/i.test(text)) return undefined;
  return parseInstants(text)[0]?.slice(0, 10);
}

/** Every instant that the text can mean. */
function parseInstants(written: string): string[] {
  const text = written.trim().toLowerCase().replace(/\s+/g, ' ').replace(WEEKDAY, '');
  const time = TIME.exec(text);
  const sinceMidnight = time ? parseTime(time) : 0;
  if (sinceMidnight === undefined) return [];
  const instants = parseDates(text.slice(0, time?.index)).flatMap(([year, month, day]) => {
    const date = new Date(Date.UTC(year, month - 1, day));
    if (date.getUTCFullYear() !== year || date.getUTCMonth() !== month - 1 || date.getUTCDate() !== day) return [];
    return new Date(date.getTime() + sinceMidnight).toISOString().replace('.000', '');
  });
  return [...new Set(instants)];
}

function parseDates(text: string): [year: number, month: number, day: number][] {
  const parts = text
    .replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3')
    .replace(/(?<=\d)(?:st|nd|rd|th)\b/, '')
    .split(/[ ,./-]+/);
  if (parts.length !== 3) return [];
  const numbers = parts.map((part) => (/^\d+$/.test(part) ? Number(part) : monthNamed(part)));
  const [first = 0, second = 0, third = 0] = numbers;
  const named = parts.map((part) => (/^\d+$/.test(part) ? '9' : 'a')).join('');
  if (first > 999) return named === '999' || named === '9a9' ? [[first, second, third]] : [];
  if (named === '9a9') return [[third, second, first]];
  if (named === 'a99') return [[third, first, second]];
  if (named !== '999') return [];
  return [
    [third, second, first],
    [third, first, second],
  ];
}

/** 0 if the word names no month. */
function monthNamed(word: string): number {
  return word.length < 3 ? 0 : MONTHS.findIndex((month) => month.startsWith(word)) + 1;
}

function parseTime(time: RegExpExecArray): number | undefined {
  const [, hour, minute, second = 0, fraction = 0, half, sign, zoneHours = 0, zoneMinutes = 0] = time;
  if (Number(hour) > (half ? 12 : 23) || Number(minute) > 59 || Number(second) > 59 || Number(zoneHours) > 14) {
    return undefined;
  }
  const hours = half ? (Number(hour) % 12) + (half === 'pm' ? 12 : 0) : Number(hour);
  const offset = (sign === '-' ? -1 : 1) * (Number(zoneHours) * 60 + Number(zoneMinutes));
  return (hours * 60 + Number(minute) - offset) * 60_000 + Math.round(Number(`${second}.${fraction}`) * 1000);
}
