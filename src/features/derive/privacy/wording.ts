import { wordSet } from '../../../check/text/language.ts';
import { isReference, REFERENCE_FIELD } from './fields.ts';
import { isEnglishWord, isNameWord, isPlainWord, MONTH_WORDS, NUMBER_WORDS, WEEKDAYS } from './vocabulary.ts';

/** Takes the place of a stretch of text that is already known to be harmless. */
export const CLEARED = '\ue000';

export interface Token {
  /** As written, without the punctuation around it. */
  text: string;
  word: string;
  startsSentence: boolean;
}

const DETERMINERS = wordSet(
  'a an the my your our this that any each every per next same what which too very so how as all',
);
const PRONOUNS = wordSet('i you we it that this they there he she');
const BEFORE_AMOUNT = wordSet('under below above over than most least max maximum budget exceed costs');
const AFTER_AMOUNT = wordSet('dollars dollar bucks euros euro pounds usd eur gbp');
/** Not "for", "from" or "to", after which May or June may be a person. */
const BEFORE_DATE = wordSet('on in of until by since early late mid');
const UNITS = wordSet(`
  adult bag bath bathroom bed bedroom checked child children day dollar euro eur gbp usd hour kid minute month night
  o'clock people percent person pm room seat star stop ticket total week year`);
const STREET_ENDINGS = wordSet('drive way court close square circle row gardens grove view walk plaza heights');
/** After these, a word may be a name whatever else it can mean. */
const INTRODUCTION = /(?:^| )(?:i am|i'm|im|this is|it's|it is|its)$/;
const SMALL_NUMBER = /^\d\d?(?:st|nd|rd|th)?$|^\d\.\d$/;
const TIME = /^\d\d?(?::\d\d)?(?:[ap]\.?m)?$|^[ap]\.m$|^o'clock$/;
const PRICE = /^\p{Sc}\d[\d,.]{0,9}$|^\d[\d,.]{0,9}[\p{Sc}%]$/u;
const MAX_NUMBERS_IN_A_ROW = 2;

export function tokenize(line: string): Token[] {
  const tokens: Token[] = [];
  let startsSentence = true;
  const spaced = line
    .replaceAll('’', "'")
    .replace(/(?<=\p{Ll}{2}[,.?])(?=\p{Lu}\p{Ll}* |I\b)|(?<=\p{Ll},)(?=\p{L})/gu, ' ');
  for (const chunk of spaced.split(/\s+|—/)) {
    const text = chunk.replace(/^[("'“‘[]+|(?:\ufe0f|[\p{Extended_Pictographic})"'”\].,;:!?…]){1,20}$/gu, '');
    if (text && !/^[-–&]$/.test(text)) tokens.push({ text, word: text.toLowerCase(), startsSentence });
    if (chunk) startsSentence = /[.!?]["')]?$/.test(chunk);
  }
  return tokens;
}

/** The test for an answer that may be personal, in which any word with a meaning of its own could be the value. */
export function hasOnlyPlainWords(tokens: readonly Token[]): boolean {
  return tokens.every((token) => token.text === CLEARED || (isPlainWord(token.word) && hasPlainCase(token)));
}

/** Whether each word is everyday English that is not used as a name, and each number is explained. */
export function hasOnlyEverydayWords(tokens: readonly Token[]): boolean {
  let numbers = 0;
  return tokens.every((token, index) => {
    numbers =
      /^\d/.test(token.word) || NUMBER_WORDS.has(token.word) ? numbers + 1 : MONTH_WORDS.has(token.word) ? numbers : 0;
    if (token.text.replace(/'s$/, '') === CLEARED) return true;
    if (numbers > MAX_NUMBERS_IN_A_ROW) return false;
    const [before, after] = [tokens.slice(Math.max(0, index - 3), index), tokens[index + 1]];
    if (/^\d+$/.test(token.word) && mayBeHouseNumber(tokens.slice(index + 1, index + 4))) return false;
    if (/\d/.test(token.word)) return isExplainedNumber(token, before, after);
    if (MONTH_WORDS.has(token.word) && isUsedAsMonth(before.at(-1), after)) return true;
    if (WEEKDAYS.has(token.word)) return true;
    const parts = token.word.split(/[-/]/);
    const isWord =
      isEnglishWord(token.word) ||
      (parts.length === 2 && parts.every((part) => isEnglishWord(part) && !isNameWord(part)));
    return isWord && hasPlainCase(token) && !mayBeName(token, before, after);
  });
}

function hasPlainCase({ text, word, startsSentence }: Token): boolean {
  if (text === word || /^(?:I(?:'\w+)?|OK|ID|PIN|AM|PM|TV|USD|EUR|GBP)$/.test(text)) return true;
  return text.slice(1) === word.slice(1) && (startsSentence || isPlainWord(word));
}

function mayBeName({ word }: Token, before: readonly Token[], after: Token | undefined): boolean {
  const previous = before.at(-1)?.word ?? '';
  const next = after?.word ?? '';
  if (!isNameWord(word)) {
    const isIntroduced = INTRODUCTION.test(joinWords(before)) && (!after || after.startsSentence);
    return !isPlainWord(word) && !/(?:ing|ed|ly|ent|ful)$/.test(word) && (isIntroduced || next === 'here');
  }
  if (after && !after.startsSentence && isNameWord(after.word) && after.word !== 'will') return true;
  if (['will', 'may', 'hope', 'love'].includes(word)) {
    const followsSubject = PRONOUNS.has(previous) || previous === 'would' || previous === "i'd";
    return !followsSubject && !PRONOUNS.has(next) && !/^(?:be|do|work|not|the)$/.test(next);
  }
  return !DETERMINERS.has(previous) && !/^(?:good|nice|great|\d\d?)$/.test(previous);
}

/** "6 May" and "in June" are dates. A year after one is a number that nothing explains. */
function isUsedAsMonth(before: Token | undefined, after: Token | undefined): boolean {
  const isDay = (token?: Token): boolean => SMALL_NUMBER.test(token?.word ?? '');
  if (isDay(before) && isDay(after)) return false;
  return isDay(before) || isDay(after) || BEFORE_DATE.has(before?.word ?? '');
}

/** A number that counts something is followed by a unit, a plural or a plain word, and by no kind of street. */
function mayBeHouseNumber(following: readonly Token[]): boolean {
  const [next] = following;
  if (!next || next.startsSentence) return false;
  if (following.some(({ word }) => STREET_ENDINGS.has(word))) return true;
  const isCounted = UNITS.has(next.word) || MONTH_WORDS.has(next.word) || /s$|^[\d\ue000]|^[ap]\.m/.test(next.word);
  return !isCounted && !isPlainWord(next.word);
}

function isExplainedNumber({ text, word }: Token, before: readonly Token[], after: Token | undefined): boolean {
  if (SMALL_NUMBER.test(word) || TIME.test(word) || PRICE.test(word)) return true;
  const isAmount = BEFORE_AMOUNT.has(before.at(-1)?.word ?? '') || AFTER_AMOUNT.has(after?.word ?? '');
  if (isAmount && /^\d[\d,]{0,6}(?:\.\d\d?)?$/.test(word)) return true;
  return REFERENCE_FIELD.test(joinWords(before).replace(/ (?:is|was)$/, '')) && isReference(text);
}

function joinWords(tokens: readonly Token[]): string {
  return tokens.map(({ word }) => word).join(' ');
}
