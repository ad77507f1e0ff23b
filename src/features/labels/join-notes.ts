/** Keeps the words of every note, without repeating one that another contains. */
export function joinNotes(...notes: (string | undefined)[]): string | undefined {
  const given = [...new Set(notes.flatMap((note) => note?.trim() || []))];
  return given.filter((note) => !given.some((other) => other !== note && other.includes(note))).join('\n') || undefined;
}
