const DAY = /^\d{4}-\d\d-\d\d/;
export const DAY_MS = 86_400_000;

/** An ISO date, with or without a time after it. */
export function isDay(value: unknown): boolean {
  return typeof value === 'string' && DAY.test(value) && !Number.isNaN(Date.parse(value.slice(0, 10)));
}

/** A wrong value of the same shape: `step` days later, `step` more, or with its last digit or letter changed. */
export function nearMiss(value: string | number | boolean, step = 1): string | number | boolean {
  if (typeof value === 'boolean') return !value;
  if (typeof value === 'number') return Number((value + step).toPrecision(15));
  if (isDay(value)) {
    return new Date(Date.parse(value.slice(0, 10)) + step * DAY_MS).toISOString().slice(0, 10) + value.slice(10);
  }
  if (/\d/.test(value)) return value.replace(/\d(?=\D*$)/, (digit) => String((Number(digit) + step + 10) % 10));
  const letter = /x$/i.test(value) ? 'z' : 'x';
  return [...value].slice(0, -1).join('') + (value === value.toUpperCase() ? letter.toUpperCase() : letter);
}
