const UNIT_MS = { second: 1000, minute: 60_000, hour: 3_600_000, day: 86_400_000, week: 604_800_000 };
const DURATION = /^(\d{1,5}(?:\.\d+)?) ?(second|minute|hour|day|week)s?$/i;

/** Undefined unless the text is such as "1 day" or "90 minutes". */
export function durationMs(text: string): number | undefined {
  const [, amount, unit] = DURATION.exec(text) ?? [];
  return unit ? Math.round(Number(amount) * UNIT_MS[unit.toLowerCase() as keyof typeof UNIT_MS]) : undefined;
}
