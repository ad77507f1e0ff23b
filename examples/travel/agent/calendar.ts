/** A day is an ISO date, such as 2026-05-06. */
export type Day = string;

const DAY_MS = 86_400_000;
const SPOKEN = new Intl.DateTimeFormat('en-GB', { day: 'numeric', month: 'long', timeZone: 'UTC' });

export function dayOf(instant: Date | number): Day {
  return new Date(instant).toISOString().slice(0, 10);
}

export function addDays(day: Day, days: number): Day {
  return dayOf(Date.parse(day) + days * DAY_MS);
}

export function daysBetween(first: Day, last: Day): number {
  return (Date.parse(last) - Date.parse(first)) / DAY_MS;
}

export function spoken(day: Day): string {
  return SPOKEN.format(Date.parse(day));
}
