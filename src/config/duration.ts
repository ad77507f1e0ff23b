import * as v from 'valibot';

const UNIT_MS: Record<string, number> = {
  ms: 1,
  millisecond: 1,
  s: 1000,
  second: 1000,
  min: 60_000,
  minute: 60_000,
  h: 3_600_000,
  hour: 3_600_000,
  d: 86_400_000,
  day: 86_400_000,
  week: 604_800_000,
};
const DURATION = /^(\d+(?:\.\d+)?) ?(?:(ms|s|min|h|d)|(millisecond|second|minute|hour|day|week)s?)$/i;
/** A clock that is moved on by more could leave the range of dates. */
const MAX_MS = 100_000 * 604_800_000;
const ADVICE = 'Give a time with its unit, such as 4s, 800ms, 10 minutes or 1 day.';

/** A bare number is refused, because it could be seconds or milliseconds. */
export const durationText = v.pipe(
  v.string(ADVICE),
  v.check((text) => parseDuration(text) < MAX_MS, ADVICE),
);

/** In milliseconds. NaN for a text that is no duration. */
export function parseDuration(text: string): number {
  const [, amount, short, unit = short ?? ''] = DURATION.exec(text) ?? [];
  return Number((Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? Number.NaN)).toPrecision(12));
}
