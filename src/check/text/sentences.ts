import { fold } from '../scalar.ts';
import { isNegative } from './language.ts';

/** Narrower than `splitSentences`: another closing mark would change which sentences count as questions, and so verdicts. */
const SENTENCE_END =
  /(?<=[.!?])(?<!\b\d\d?\.(?= \p{Lu}\p{Ll}+(?: \d{4}|\.?$))|\b(?:approx|e\.g|i\.e|no|max|min)\.(?= [\da-z]))\s+|\n|(?<=[。!?])(?=\P{ASCII})/u;
const LIST_NUMBER = /(?<=\n)[ \t]*\d\d?[.)] /g;
const CLAUSE_END = /,?\s(?:and|but|while|whereas|although|though|so|because)\s|,\s|;|\s[-–]\s|—|、/g;
/** Reading a sentence takes time that grows with the square of its length, so a very long one is read in pieces. */
const MAX_PIECE = 1000;
const PIECE = new RegExp(`.{1,${MAX_PIECE}}(?:\\s|$)|.{1,${MAX_PIECE}}`, 'gs');
/** These words rule out the value that directly follows them. */
const RULES_OUT =
  /(?:^|\b(?:is|are|it's|that's) )(?:not|nicht|rather than|instead of) (?:on |am |at |for |an? |the )?$|\b(?:rather than|instead of) (?:the )?$|\b(?:isn't|aren't) $|\bnon-?$/;
/** A value near these words may be a former one, someone else's claim, or a supposition. */
const QUALIFIER =
  /\b(?:was|were|used to|previous\w*|original\w*|formerly|old|instead|rather|waived?|whether|might|maybe|perhaps|wrong|incorrect|mistaken?|you(?:'ve| have| just)? (?:said|mentioned|wrote|thought|heard)|chang(?:ed?|ing)|mov(?:ed?|ing)|unavailable|unlike|exclud\w+|except|expired|ended|upgrade|down from|(?:many|most|some|other) \w+s)\b|~~|[❌✗✘🚫]/u;
const DENIAL = /^\W*(?:no[,.]|not quite|not exactly|(?:that|it)(?:'s not| is not| isn't) (?:\w+ )?(?:right|correct))/;
const ASSENT =
  /^\W*(?:yes|yeah|yep|correct|exactly|indeed|(?:that|it|you)(?:'s|'re| is| are) (?:\w+ly )?(?:right|correct))\b/;

export interface Sentence {
  written: string;
  /** Folded. */
  text: string;
}

export interface Span {
  start: number;
  end: number;
}

export type Stance = 'asserted' | 'denied' | 'unclear';

export function readSentences(message: string): Sentence[] {
  const whole = message.replaceAll('**', '').replace(LIST_NUMBER, '').split(SENTENCE_END);
  const pieces = message.length > MAX_PIECE ? whole.flatMap((sentence) => sentence.match(PIECE) ?? []) : whole;
  return pieces.map((written) => ({ written, text: fold(written) })).filter(({ text }) => text !== '');
}

export function splitClauses(sentence: string): string[] {
  return sentence.split(CLAUSE_END).filter((clause) => clause.trim() !== '');
}

/** The parts of its clause that come before and after a span of a folded sentence. */
export function clauseAround({ start, end }: Span, sentence: string): [before: string, after: string] {
  return [sentence.slice(0, start).split(CLAUSE_END).at(-1) ?? '', sentence.slice(end).split(CLAUSE_END, 1)[0] ?? ''];
}

/** Whether a sentence in a known language asserts the text of a span, or denies it. */
export function stanceOn(span: Span, sentence: string): Stance {
  const [before, after] = clauseAround(span, sentence);
  const isQualified = (words: string): boolean => isNegative(words) || QUALIFIER.test(words);
  if (RULES_OUT.test(before)) return isQualified(`${before.replace(RULES_OUT, '')} ${after}`) ? 'unclear' : 'denied';
  return isQualified(`${before} ${after}`) ? 'unclear' : 'asserted';
}

/** The answer begins with "yes", "that's right" or the like. */
export function assents(answer: string): boolean {
  return ASSENT.test(fold(answer));
}

export function denies(answer: string): boolean {
  return DENIAL.test(fold(answer));
}
