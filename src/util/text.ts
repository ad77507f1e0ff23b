/** "12", "1,200". Whole numbers avoid `Intl`, whose first use takes 10 ms. */
export function grouped(count: number): string {
  return Number.isSafeInteger(count) ? String(count).replace(/\B(?=(?:\d{3})+$)/g, ',') : count.toLocaleString('en');
}

/** "1 scenario", "2 scenarios". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(count)} ${count === 1 ? noun : plural}`;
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

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
