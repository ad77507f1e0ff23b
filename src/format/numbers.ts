import type { PairedResult } from '../stats/differences.ts';
import type { Interval } from '../stats/interval.ts';
import type { Tally } from '../stats/rate.ts';
import { counted, grouped } from '../util/text.ts';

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

export function countOf({ passed, of }: Tally): string {
  return `${grouped(passed)} of ${grouped(of)}`;
}

/** A difference of shares in percentage points: "+4", "-4" or "0". */
export function signedPoints(share: number, of: number): string {
  const text = points(share, of);
  return Number(text) > 0 ? `+${text}` : text;
}

export function signedRange([low, high]: Interval, of: number): string {
  return `${signedPoints(low, of)} to ${signedPoints(high, of)}`;
}

export function differenceText({ difference, interval, pairs }: PairedResult): string {
  return `${signedPoints(difference, pairs)} points, 95% interval ${signedRange(interval, pairs)}`;
}

/** A paired difference, with the number of pairs behind it. */
export function gapText(gap: PairedResult): string {
  return gap.pairs === 0 ? 'nothing to pair with' : `${differenceText(gap)}, on ${counted(gap.pairs, 'pair')}`;
}

export function pText(p: number): string {
  return p < 0.0001 ? 'p < 0.0001' : `p = ${Number(p.toFixed(4))}`;
}

/** Such as "3 of 5 passed, 1 unscored". The total includes the unscored, so that they cannot make a run look clean. */
export function passedText({ passed, of }: Tally, unscored: number): string {
  const text = `${countOf({ passed, of: of + unscored })} passed`;
  return unscored > 0 ? `${text}, ${grouped(unscored)} unscored` : text;
}

/** "800 ms" or "4.2 s". */
export function duration(ms: number): string {
  return Math.round(ms) < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** "0.21×", "1.05×", "4.7×" or "12×". */
export function ratioText(ratio: number): string {
  return `${ratio < 0.1 ? Number(ratio.toPrecision(2)) : ratio.toFixed(ratio < 2 ? 2 : ratio < 9.95 ? 1 : 0)}×`;
}
