import * as v from 'valibot';

const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|min)$/;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, min: 60_000 };
const ADVICE = 'Give a time with its unit, such as 4s, 800ms or 2min.';

/** A bare number is refused, because it could be seconds or milliseconds. */
export const durationText = v.pipe(v.string(ADVICE), v.regex(DURATION, ADVICE));

/** The milliseconds in a text that `durationText` has accepted. */
export function parseDuration(text: string): number {
  const [, amount, unit = ''] = DURATION.exec(text) ?? [];
  return Number((Number(amount) * (UNIT_MS[unit] ?? Number.NaN)).toPrecision(12));
}
