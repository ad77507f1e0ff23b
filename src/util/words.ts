let segmenter: Intl.Segmenter | undefined;

const ASCII_ONLY = /^[\t\n\r -~]*$/;
const ASCII_WORD = /\w+(?:(?:(?<=[a-z])[.':](?=[a-z])|(?<=\d)[.,;'](?=\d))\w+)*/g;
/** The full stop of "3. Mai" or of an abbreviation such as "approx. 5" ends no sentence. */
const SENTENCE_END =
  /(?<=[.!?؟।])(?<!\b\d\d?\.(?= \p{Lu}\p{Ll}+(?: \d{4}|\.?$))|\b(?:approx|e\.g|i\.e|no|max|min)\.(?= [\da-z]))\s+|\n|(?<=[。!?！？])(?=\P{ASCII})/u;

export const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);

/** The lower-cased words of a text, also in scripts that are written without spaces. */
export function splitWords(text: string): string[] {
  const lower = text.toLowerCase();
  // The segmenter costs more than the rest of a turn, and for ASCII its rules reduce to this pattern.
  if (ASCII_ONLY.test(lower)) return lower.match(ASCII_WORD) ?? [];
  segmenter ??= new Intl.Segmenter('und', { granularity: 'word' });
  const words: string[] = [];
  for (const { segment, isWordLike } of segmenter.segment(lower)) if (isWordLike) words.push(segment);
  return words;
}

/** Each sentence or line, with its closing mark and without the space after it. */
export function splitSentences(text: string): string[] {
  return text.split(SENTENCE_END);
}

export function lastSentence(text: string): string {
  return text.split(/[.!?]\s+|\n/).at(-1) ?? '';
}
