import { findSecrets, REMOVED } from './secrets.ts';

/** How far from a cut a secret that it divides may begin or end. */
const LONGEST_SECRET = 8192;

/** `slice`, for text that may be shown. Half a secret would not be recognised later, so one that is cut is masked. */
export function sliceText(text: string, from: number, to = text.length): string {
  function secretAt(cut: number): { start: number; end: number } | undefined {
    if (cut <= 0 || cut >= text.length) return undefined;
    const offset = Math.max(0, cut - LONGEST_SECRET);
    return findSecrets(text.slice(offset, cut + LONGEST_SECRET))
      .map(({ start, end }) => ({ start: start + offset, end: end + offset }))
      .find(({ start, end }) => start < cut && cut < end);
  }
  const [first, last] = [secretAt(from), secretAt(to)];
  return (first ? REMOVED : '') + text.slice(first?.end ?? from, last?.start ?? to) + (last ? REMOVED : '');
}

/** The first `length` characters, and an ellipsis if there are more. */
export function truncate(text: string, length: number): string {
  return text.length > length ? `${sliceText(text, 0, length)}…` : text;
}

/** On one line, and no longer than `limit` but for the mask of a secret. */
export function shorten(text: string, limit = 120): string {
  const line = sliceText(text, 0, limit * 4).replace(/\s+/g, ' ');
  return line.length > limit ? truncate(line, limit - 1) : line;
}
