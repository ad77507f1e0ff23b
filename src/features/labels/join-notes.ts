/** Keeps the words of every note. One is left out only where a line of another begins with the same whole words. */
export function joinNotes(...notes: (string | undefined)[]): string | undefined {
  const given = [...new Set(notes.flatMap((note) => note?.trim() || []))];
  return given.filter((note) => !given.some((other) => other !== note && repeats(other, note))).join('\n') || undefined;
}

function repeats(longer: string, note: string): boolean {
  const [, ...rests] = `\n${longer}`.split(`\n${note}`);
  return rests.some((rest) => !/^[\p{L}\p{N}]/u.test(rest));
}
