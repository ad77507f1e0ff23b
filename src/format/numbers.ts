import type { Interval } from '../stats/interval.ts';
import { grouped } from '../util/text.ts';

/** No more decimals than `of` trials can resolve. */
export function percent(share: number, of: number): string {
  return `${points(share, of)}%`;
}

/** A share or a difference of shares, in percentage points. */
export function points(share: number, of: number): string {
  const text = (share * 100).toFixed(of > 1000 ? 2 : of > 100 ? 1 : 0);
  return Number(text) === 0 ? text.replace('-', '') : text;
}

export function range([low, high]: Interval, of: number): string {
  return `${percent(low, of)} to ${percent(high, of)}`;
}

export function countOf({ passed, of }: { passed: number; of: number }): string {
  return `${grouped(passed)} of ${grouped(of)}`;
}
