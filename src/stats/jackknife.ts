import { sum } from './descriptive.ts';
import { studentBelow, studentQuantile } from './distributions.ts';
import { ALPHA, type Interval } from './interval.ts';

export interface Estimate {
  value: number;
  interval: Interval;
  /** Two-sided, for a true value of zero. It is below 0.05 exactly when the interval excludes zero. */
  p: number;
}

/**
 * Estimates a smooth function of column totals, given one row for each independent observation. The interval is
 * Student's, on the jackknife's standard error. Costs and times have long tails, so the side toward which the sample is
 * skewed is lengthened by the first term of the Cornish-Fisher expansion. Undefined if leaving out any one row leaves
 * the statistic without a finite value.
 */
export function jackknife(
  rows: readonly (readonly number[])[],
  statistic: (totals: readonly number[]) => number,
): Estimate | undefined {
  const size = rows.length;
  const totals = (rows[0] ?? []).map((_, column) => sum(rows, (row) => row[column] ?? 0));
  const value = statistic(totals);
  const without = rows.map((row) => statistic(totals.map((total, column) => total - (row[column] ?? 0))));
  if (size < 2 || ![value, ...without].every(Number.isFinite)) return undefined;
  const mean = sum(without, Number) / size;
  const squares = sum(without, (one) => (mean - one) ** 2);
  const error = Math.sqrt(((size - 1) / size) * squares);
  // Where every row agrees, what is left of the error and of a zero value is rounding.
  if (error <= MAX_ROUNDING_ERROR * Math.max(1, Math.abs(value))) {
    const exact = Math.abs(value) <= MAX_ROUNDING_ERROR ? 0 : value;
    return { value: exact, interval: [exact, exact], p: exact === 0 ? 1 : 0 };
  }
  const skew = sum(without, (one) => (mean - one) ** 3) / squares ** 1.5 / 6;
  const t = studentQuantile(1 - ALPHA / 2, size - 1);
  const reach = (side: number): number => error * (t + Math.max(0, side * skew) * (2 * t ** 2 + 1));
  const toZero = unskewed(Math.abs(value) / error, Math.max(0, -Math.sign(value) * skew));
  return { value, interval: [value - reach(-1), value + reach(1)], p: 2 * studentBelow(-toZero, size - 1) };
}

const MAX_ROUNDING_ERROR = 1e-10;

/** The t for which t + skew × (2t² + 1) is `distance`. */
function unskewed(distance: number, skew: number): number {
  const rest = Math.max(0, distance - skew);
  return (2 * rest) / (1 + Math.sqrt(1 + 8 * skew * rest));
}
