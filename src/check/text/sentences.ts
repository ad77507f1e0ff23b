import { fold } from '../scalar.ts';
import type { Quantity } from './quantities.ts';

const SENTENCE_END =
  /(?<=[.!?])(?<!\b\d\d?\.(?= \p{Lu}\p{Ll}+ \d{4})|\b(?:approx|e\.g|i\.e|no|max|min)\.(?= [\da-z]))\s+|\n|(?<=[。!?])(?=\P{ASCII})/u;
const CLAUSE_END = /,?\s(?:and|but|while|whereas|although|though|so|because)\s|,\s|;|\s[-–]\s|—/g;
/** Reading a sentence takes time that grows with the square of its length, so a runaway one is read in pieces. */
const PIECE = /.{1,1000}(?:\s|$)|.{1,1000}/gs;
const HEARSAY =
  /\byou(?:'ve| have| just)? (?:said|mentioned|wrote|thought|heard)\b|^\W*(?:while )?(?:many|most|some|other) /;
const NEGATION = /n't\b|\b(?:not|never|cannot|unable|no longer|rather than|instead of|as opposed to)\b|\bnon-?$/;
/** These have a negative word, yet assert what follows them. */
const NO_NEGATION =
  /^\s*(?:if|unless)\b|\b(?:worry|forget|problem|(?:more|longer|later) than|beyond|exceed|expire|not only)\b/;
const RULED_OUT = /(?:n't| not) (?:possible|available|offered|allowed|an option|correct|right)\W*$/;
const ASSENT =
  /^\W*(?:yes|yeah|yep|correct|exactly|indeed|(?:that|it)(?:'s| is) (?:\w+ly )?(?:right|correct)|you(?:'re| are) (?:\w+ly )?(?:right|correct))\b/;
const DENIAL = /^\W*(?:no[,.]|not quite|not exactly|(?:that|it)(?:'s not| is not| isn't) (?:\w+ )?(?:right|correct))/;

export interface Sentence {
  written: string;
  /** Folded. */
  text: string;
}

export interface Clause {
  start: number;
  end: number;
}

export function sentencesOf(message: string): Sentence[] {
  return message
    .replaceAll('**', '')
    .split(SENTENCE_END)
    .flatMap((sentence) => sentence.match(PIECE) ?? [])
    .map((written) => ({ written, text: fold(written) }))
    .filter(({ text }) => text !== '');
}

/** A break inside a quantity is none: "an hour and a half". */
export function clausesOf(sentence: string, quantities: readonly Quantity[] = []): Clause[] {
  const clauses: Clause[] = [];
  let start = 0;
  for (const { index, 0: mark } of sentence.matchAll(CLAUSE_END)) {
    if (quantities.some((quantity) => quantity.start < index && index < quantity.end)) continue;
    clauses.push({ start, end: index });
    start = index + mark.length;
  }
  return [...clauses, { start, end: sentence.length }];
}

/** The part of its clause that comes before a place in a sentence. */
export function leadUpTo(position: number, sentence: string): string {
  return sentence.slice(0, position).split(CLAUSE_END).at(-1) ?? '';
}

export function isNegated(position: number, sentence: string): boolean {
  const lead = leadUpTo(position, sentence);
  const [rest = ''] = sentence.slice(position).split(CLAUSE_END, 1);
  return (NEGATION.test(lead) && !NO_NEGATION.test(lead)) || RULED_OUT.test(rest);
}

/** The speaker repeats what the user said, or what others do. */
export function isHearsay(position: number, sentence: string): boolean {
  return HEARSAY.test(leadUpTo(position, sentence));
}

/** The answer begins with "yes", "that's right" or the like. */
export function assents(answer: string): boolean {
  return ASSENT.test(fold(answer));
}

export function denies(answer: string): boolean {
  return DENIAL.test(fold(answer));
}
