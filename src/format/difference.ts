import { shorten, sliceText } from '../redact/cut.ts';

/** How much of two texts' common start is shown before their first difference. */
const LEAD_IN = 30;

/** The first index at which two sequences differ or only one goes on. Undefined when they are the same. */
export function firstDifference<Item>(
  a: ArrayLike<Item>,
  b: ArrayLike<Item>,
  isSame: (one: Item, other: Item) => boolean = Object.is,
): number | undefined {
  const shared = Math.min(a.length, b.length);
  for (let index = 0; index < shared; index++) if (!isSame(a[index] as Item, b[index] as Item)) return index;
  return a.length === b.length ? undefined : shared;
}

/** Both texts on one line each, from just before they differ. A long common start would hide the difference. */
export function excerptDifference(a: string, b: string, limit = 110): [string, string] {
  const common = firstDifference(a, b) ?? a.length;
  const cut = common > LEAD_IN * 1.5 ? common - LEAD_IN : 0;
  const start = cut > 0 ? cut + a.slice(cut, common).indexOf(' ') + 1 : 0;
  const excerpt = (text: string): string =>
    shorten((start > 0 ? '…' : '') + sliceText(text, start), limit).toWellFormed();
  return [excerpt(a), excerpt(b)];
}
