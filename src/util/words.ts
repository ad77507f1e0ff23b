let segmenter: Intl.Segmenter | undefined;

const ASCII_ONLY = /^[\t\n\r -~]*$/;
const ASCII_WORD = /\w+(?:(?:(?<=[a-z])[.':](?=[a-z])|(?<=\d)[.,;'](?=\d))\w+)*/g;

/** The lower-cased words of a text, also in scripts that are written without spaces. */
export function wordsOf(text: string): string[] {
  const lower = text.toLowerCase();
  // The segmenter costs more than the rest of a turn, and for ASCII its rules reduce to this pattern.
  if (ASCII_ONLY.test(lower)) return lower.match(ASCII_WORD) ?? [];
  segmenter ??= new Intl.Segmenter('und', { granularity: 'word' });
  const words: string[] = [];
  for (const { segment, isWordLike } of segmenter.segment(lower)) if (isWordLike) words.push(segment);
  return words;
}

export function lastSentence(text: string): string {
  return text.split(/[.!?]\s+|\n/).at(-1) ?? '';
}
