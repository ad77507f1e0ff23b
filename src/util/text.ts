/** "12", "1,200". Small counts avoid `Intl`, whose first use takes 10 ms. */
export function grouped(count: number): string {
  return Number.isInteger(count) && Math.abs(count) < 1000 ? String(count) : count.toLocaleString('en');
}

/** "1 scenario", "2 scenarios". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(count)} ${count === 1 ? noun : plural}`;
}

export const REMOVED = '[secret]';
/** How far from a cut a secret that it divides may begin or end. */
const LONGEST_SECRET = 8192;

type FindSecrets = (text: string) => readonly { start: number; end: number }[];
let findSecrets: FindSecrets = () => [];

/** For `redact/`, which this file cannot import: the viewer's page runs it too, on text that is masked already. */
export function findSecretsWith(find: FindSecrets): void {
  findSecrets = find;
}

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

/** Orders the same on every machine, which `localeCompare` does not. */
export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** As one word of a POSIX shell's command. */
export function shellWord(text: string): string {
  return /^[\p{L}\p{N}_.,:/@+=-]+$/u.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
