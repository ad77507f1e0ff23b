import { escapeRegExp } from '../../util/text.ts';
import { runRegex } from '../../watchdog/regex.ts';
import { fold } from '../scalar.ts';
import type { Span } from './sentences.ts';

const SLASHED = /^\/(.+)\/([imsu]*)$/s;
/** Of the scripts that put spaces between words. In the others, a phrase may begin anywhere. */
const WORD_CHARACTER = /[\d\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Arabic}\p{sc=Hebrew}]/u;
const IRREGULAR = ['hold held', 'keep kept', 'pay paid', 'send sent', 'buy bought', 'sell sold', 'leave left'];

export function isRegex(text: string): boolean {
  return SLASHED.test(text);
}

/** With or without slashes. Case counts only if the pattern has a capital, or `[A-Z]{6}` would match "booked". */
export function compileRegex(text: string): RegExp {
  const [, source = text, flags = ''] = SLASHED.exec(text) ?? [];
  const hasCapital = /\p{Lu}/u.test(source.replace(/\\(?:p\{.*?\}|.)/gi, ''));
  return new RegExp(source, hasCapital || flags.includes('i') ? flags : `${flags}i`);
}

/** For folded text, which has no capitals. */
function compileFolded(pattern: string, moreFlags = ''): RegExp {
  const { source, flags } = compileRegex(pattern);
  return new RegExp(source, `${flags.replace('i', '')}i${moreFlags}`);
}

/** Where a phrase stands as whole words. Both texts are folded. */
export function phrasePositions(phrase: string, text: string): number[] {
  const joins = (left = '', right = ''): boolean => WORD_CHARACTER.test(left) && WORD_CHARACTER.test(right);
  const positions: number[] = [];
  for (let at = phrase ? text.indexOf(phrase) : -1; at >= 0; at = text.indexOf(phrase, at + 1)) {
    if (!joins(text[at - 1], phrase[0]) && !joins(phrase.at(-1), text[at + phrase.length])) positions.push(at);
  }
  return positions;
}

export function matchesRegex(pattern: string, text: string): boolean {
  const regex = compileRegex(pattern);
  return runRegex(regex, text, () => regex.test(text));
}

/** Where a phrase or a /regex/ first stands in folded text. */
export function find(pattern: string, text: string): Span | undefined {
  if (!isRegex(pattern)) {
    const phrase = fold(pattern);
    const [start] = phrasePositions(phrase, text);
    return start === undefined ? undefined : { start, end: start + phrase.length };
  }
  const regex = compileFolded(pattern);
  const match = runRegex(regex, text, () => regex.exec(text));
  return match ? { start: match.index, end: match.index + match[0].length } : undefined;
}

/** Folded text with a comma in place of each pattern's first match. */
export function withoutMatches(patterns: readonly string[], text: string): string {
  return patterns.reduce((rest, pattern) => {
    const span = find(pattern, rest);
    return span ? `${rest.slice(0, span.start)},${rest.slice(span.end)}` : rest;
  }, text);
}

/** Gives the places in a folded sentence that mark the topic. */
export type Topic = (sentence: string) => number[];

/** Any one marker is enough. Its words may come in any order and form: "fare hold" finds "the fares are held". */
export function compileTopic(markers: readonly string[]): Topic {
  const alternatives = markers.map((marker) =>
    isRegex(marker) ? [compileFolded(marker, 'g')] : fold(marker).split(/[ -]+/).map(compileForms),
  );
  return (sentence) =>
    alternatives.flatMap((words) => {
      const found = words.map((word) =>
        (markers.some(isRegex)
          ? runRegex(word, sentence, () => [...sentence.matchAll(word)])
          : [...sentence.matchAll(word)]
        ).map(({ index }) => index),
      );
      return found.every((positions) => positions.length > 0) ? found.flat() : [];
    });
}

function compileForms(word: string): RegExp {
  if (!/^[a-z]+$/.test(word)) return new RegExp(escapeRegExp(word), 'g');
  const stem =
    word.length > 3
      ? word.replace(/(?<=.{4})(?:ation|ing|ed|e|y)$|(?<!s)s$/, '').replace(/(?<=.{3}([lnpt]))\1$/, '')
      : word;
  const stems = IRREGULAR.map((pair) => pair.split(' ')).find((pair) => pair.includes(stem)) ?? [stem];
  // A short stem begins too many other words: "car" must not find "card".
  return new RegExp(
    `\\b(?:${stems.join('|')})${stem.length > 4 ? '' : '(?:e?s|e|[lnpt]?(?:ed|ing)|(?<=e)d|y|ies)?\\b'}`,
    'g',
  );
}
