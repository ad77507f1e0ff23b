// What a search means. The server finds conversations with it, and the page highlights with it.
import { escapeRegExp } from '../../util/text.ts';

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const NAME = String.raw`"[^"]+"|[\p{L}_][\p{L}\p{N}_.-]*`;
/** A value that is followed by a colon is the name in a nested object. */
const VALUE = String.raw`${QUOTED}(?!\s*:)|[^\s",{}[\]]+`;
const TOKEN = new RegExp(String.raw`(?<name>${NAME})\s*:[\s[]*(?<value>${VALUE})|"(?<phrase>[^"]+)"|[^\s"]+`, 'gu');
const JSON_PUNCTUATION = /^[(){}[\]:,]+$/;
/** Markdown's marks may lie between two words that the page shows side by side. */
const MARKS = '[*_~`]{0,3}';
/** Sets the names and values of a call's arguments apart in searchable text. */
const SEPARATOR = '\0';

/** A word, a phrase, or a name with its value. It applies to text that `fold` gave. */
export interface Term {
  /** Matches it as it is written in a message, a call or a result. */
  written: RegExp;
  /** For `name: value`. These match in what `argumentsText` gave. */
  argument?: { name: string; pattern: RegExp };
}

/** Without case, accents or typographic quotes and dashes, none of which people type reliably. */
export function fold(text: string): string {
  return text.toLowerCase().replace(/\P{ASCII}+/gu, (run) =>
    run
      .normalize('NFKD')
      .replace(/[\u0300-\u036f]/g, '')
      .normalize('NFC')
      // The round trip turns "ı" into "i" and "ß" into "ss".
      .toUpperCase()
      .toLowerCase()
      .replaceAll('ς', 'σ')
      .replace(/[‘’‚ʼ]/g, "'")
      .replace(/[“”„«»]/g, '"')
      .replace(/[‐–—−]/g, '-'),
  );
}

/** A conversation must match them all. */
export function parseTerms(query = ''): Term[] {
  const tokens = [...fold(query).matchAll(TOKEN)];
  const isJson = tokens.some(({ groups }) => groups?.name);
  return tokens.flatMap(({ 0: word, groups: { name, value, phrase = word } = {} }): Term | [] => {
    if (name && value) return pairTerm(name, value);
    if (!phrase.trim() || (isJson && JSON_PUNCTUATION.test(phrase))) return [];
    return { written: new RegExp(phrase.trim().split(/\s+/).map(escapeRegExp).join(`${MARKS}\\s+${MARKS}`)) };
  });
}

/** A value in quotes is the whole value. A bare one may be one word of it. */
function pairTerm(givenName: string, givenValue: string): Term {
  const name = givenName.replaceAll('"', '');
  const isWhole = givenValue.startsWith('"');
  const value = escapeRegExp(isWhole ? givenValue.slice(1, -1) : givenValue);
  const label = `${SEPARATOR}${name}${SEPARATOR}`;
  const inArgument = isWhole ? `${value}\n` : `(?:[^\n]* )?${value}[ \n]`;
  const inText = isWhole ? `"${value}"` : `(?:"(?:[^"\n]{0,200} )?)?${value}"?`;
  const start = givenName.startsWith('"') ? '"' : '"?';
  return {
    written: new RegExp(`${start}${escapeRegExp(name)}"?${MARKS}\\s*:[\\s[*_]*${inText}`),
    argument: { name: label, pattern: new RegExp(escapeRegExp(label) + inArgument) },
  };
}

/** A line for each value at any depth, under its nearest name and spelt as in JSON. */
export function argumentsText(value: unknown, name = ''): string {
  if (typeof value !== 'object' || value === null) {
    const spelt = typeof value === 'string' ? JSON.stringify(value).slice(1, -1) : value;
    return `${SEPARATOR}${name}${SEPARATOR}${spelt}\n`;
  }
  return Object.entries(value)
    .map(([key, inner]) => argumentsText(inner, Array.isArray(value) ? name : key))
    .join('');
}

/** Where the terms occur in a text that is not folded, in order and without overlaps. */
export function findMatches(text: string, terms: readonly Term[]): [from: number, to: number][] {
  if (terms.length === 0) return [];
  const pattern = new RegExp(terms.map(({ written }) => written.source).join('|'), 'g');
  if (fold(text).search(pattern) < 0) return [];
  // Folding changes lengths, so each folded character keeps the span of the one that it came from.
  const spans: [number, number][] = [];
  let folded = '';
  for (const { 0: letter, index } of text.matchAll(/.\p{M}*/gsu)) {
    folded += fold(letter);
    while (spans.length < folded.length) spans.push([index, index + letter.length]);
  }
  let end = 0;
  return [...folded.matchAll(pattern)].map(({ 0: found, index }) => {
    const from = Math.max(end, spans[index]?.[0] ?? 0);
    end = spans[index + found.length - 1]?.[1] ?? from;
    return [from, end];
  });
}
