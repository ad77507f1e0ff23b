import type { PairedResult } from '../stats/differences.ts';
import { counted } from '../util/text.ts';
import { points } from './numbers.ts';

/** A paired difference with its interval, on one line. */
export function gapText({ pairs, difference, interval: [low, high] }: PairedResult): string {
  if (pairs === 0) return 'nothing to pair with';
  const signed = (share: number): string => points(share, pairs).replace(/^(?=.*[1-9])(?=\d)/, '+');
  return `${signed(difference)} points, 95% interval ${signed(low)} to ${signed(high)}, on ${counted(pairs, 'pair')}`;
}
