const DECIMAL = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;
const DAY = /^\d{4}-\d\d-\d\d$/;
const DATETIME = /^(\d{4}-\d\d-\d\d)[t ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(z|[+-]\d\d:?\d\d)?$/;
const CLOCK = /^\d\d:\d\d$/;
/** ASCII with no space at either end. */
const PLAIN = /^(?! )[ -~]*$(?<! )/;

export type Scalar = string | number | boolean;

export function isScalar(value: unknown): value is Scalar {
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
}

/** Text without its differences of case, spacing and Unicode spelling. Line breaks stay. */
export function fold(text: string): string {
  if (PLAIN.test(text) && !text.includes('  ')) return text.toLowerCase();
  // Going through upper case makes ß equal to ss, and final sigma to sigma.
  const cased = text.normalize('NFKC').toLowerCase().toUpperCase().toLowerCase().normalize('NFKC');
  return cased
    .replace(/[‘’]/g, "'")
    .replace(/[\u2010\u2212]/g, '-')
    .replace(/[^\S\n]+/g, ' ')
    .trim();
}

/** Equal for two spellings of one value. Numbers stay text, so that long ids lose no digits. */
export function scalarKey(value: Scalar): string {
  const text = fold(String(value));
  return text.includes('.') && DECIMAL.test(text) ? text.replace(/\.?0*$/, '') : text;
}

/** A leading zero marks an id, such as a postcode, and not a number. */
export function numberOf(value: unknown): number | undefined {
  if (typeof value === 'number') return value;
  return typeof value === 'string' && DECIMAL.test(value.trim()) ? Number(value) : undefined;
}

export function isSameScalar(wanted: Scalar, found: Scalar): boolean {
  return wanted === found || scalarKey(wanted) === scalarKey(found) || compareMoments(found, wanted) === 0;
}

export function isOrdered(value: unknown): boolean {
  return compareScalars(value, value) === 0;
}

/** Negative when `found` lies before `bound`. NaN unless both are numbers, dates or times of day. */
export function compareScalars(found: unknown, bound: unknown): number {
  const limit = numberOf(bound);
  return limit === undefined ? compareMoments(found, bound) : (numberOf(found) ?? Number.NaN) - limit;
}

/** A date or a time of day is compared with that part of a datetime as it is written, in its own zone. */
function compareMoments(found: unknown, bound: unknown): number {
  if (typeof found !== 'string' || typeof bound !== 'string') return Number.NaN;
  const [text, limit] = [fold(found), fold(bound)];
  const [, day = text, time = text, zone] = DATETIME.exec(text) ?? [];
  if (DAY.test(limit)) return DAY.test(day) ? order(day, limit) : Number.NaN;
  if (CLOCK.test(limit)) return /^\d\d:\d\d(:|$)/.test(time) ? order(time.slice(0, 5), limit) : Number.NaN;
  const wanted = DATETIME.exec(limit);
  if (!wanted || day === text) return Number.NaN;
  const zones = zone && wanted[3] ? [zone, wanted[3]] : ['z', 'z'];
  return Date.parse(`${day}T${time}${zones[0]}`) - Date.parse(`${wanted[1]}T${wanted[2]}${zones[1]}`);
}

function order(left: string, right: string): number {
  return Number(left > right) - Number(left < right);
}
