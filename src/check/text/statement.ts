import { nameWords } from '../names.ts';
import { fold, type Scalar } from '../scalar.ts';
import { isEnglish, isKnownLanguage, isNegative, isStockPhrase, plainWords } from './language.ts';
import { findMentions, hasCode, hasUnreadFigure, type Mention, parseQuantities, squashed } from './mention.ts';
import { isComparable, isMoney, isSameQuantity, type Quantity, quantitiesIn } from './quantities.ts';
import { clauseAround, readSentences, type Stance, stanceOn } from './sentences.ts';

/** What the agent must state. `field` is the name under which a call held it. */
export interface Detail {
  value: Scalar;
  field?: string;
  /** A capital may be all that tells it from an ordinary word. By default, where the field is a name. */
  mayBeName?: boolean;
}

const SELF_CORRECTION = /\b(?:actually|correction|i mean|after all|my mistake|scratch that|make that|sorry, \W?\d)/;
/** After these a bare number is an amount. After a noun it may be a label, as in "terminal 2". */
const LEADS_TO_AMOUNT =
  /(?:^|[:=(]|'s|\b(?:is|are|be|of|for|to|at|by|within|have|get|costs?|pay|charged?|only|just|total|fee|price))\s*$/;
/** What is listed under "Not included:" is denied, though no item says so. */
const HEADING = /^.*:\W*$/gm;
/** A number of this size or more seldom appears by chance. */
const MIN_DISTINCTIVE = 100;
const SHARED_PREFIX = 3;

/** Whether a message states a detail. Undefined when that is not plain. */
export function statesPlainly(message: string, { value, field }: Detail): boolean | undefined {
  const text = fold(message);
  const wanted = parseQuantities(value);
  const isCode = wanted.length === 0 && /\d/.test(String(value));
  const stances = readSentences(message).flatMap(({ text: sentence }) =>
    findMentions(value, sentence).map(
      (mention): Stance => (isSurely(mention, sentence, wanted, field) ? stanceOn(mention, sentence) : 'unclear'),
    ),
  );
  if (stances.includes('asserted')) {
    const isReadable = isCode || isKnownLanguage(text) || squashed(text) === squashed(fold(String(value)));
    const mayBeDenied = !isCode && wanted.length === 0 && (text.match(HEADING) ?? []).some(isNegative);
    return (isReadable && !mayBeDenied && !SELF_CORRECTION.test(text)) || undefined;
  }
  if (stances.length > 0) return stances.includes('unclear') ? undefined : false;
  const [quantity] = wanted;
  // One end of a range is there, and the other may be worded otherwise.
  if (wanted.length > 1 && quantitiesIn(text).some((said) => wanted.some((end) => isSameQuantity(end, said))))
    return undefined;
  if (quantity)
    return isEnglish(text) &&
      !hasUnreadFigure(quantity, text) &&
      !hasNearMiss(quantity, text) &&
      !hasCode(text, String(value))
      ? false
      : undefined;
  if (isCode) return mayHoldCode(fold(String(value)), text) ? undefined : false;
  return mayParaphrase(String(value), message) ? undefined : false;
}

/** Whether a figure that equals the wanted one is that figure, and not another thing's. */
function isSurely({ quantity, ...span }: Mention, sentence: string, [wanted]: Quantity[], field = ''): boolean {
  // Words in a question may be on offer, and not a fact.
  if (!quantity || !wanted) return !sentence.endsWith('?') || /\d/.test(sentence.slice(span.start, span.end));
  if (quantity.isAmbiguous) return false;
  if (wanted.kind !== 'number' || wanted.unit !== '') return true;
  const names = nameWords(field);
  const [before] = clauseAround(span, sentence);
  const counted =
    quantity.kind === 'number' ? quantity.unit : (nameWords(sentence.slice(span.start, span.end)).at(-1) ?? '');
  if (names.includes(counted)) return true;
  if (quantity.kind !== 'number' || /^(?:%|kg|k|million|billion|cent)$/.test(counted)) return false;
  const isLarge = Math.abs(wanted.value) >= MIN_DISTINCTIVE || !Number.isInteger(wanted.value);
  const isDistinctive =
    isLarge &&
    isStockPhrase(counted) &&
    !/(?:^| )[a-z]{2} $/.test(before.replace(/\b(?:is|of|to|at|be|by|on|in) $/, ''));
  if (isDistinctive || (isMoney(counted) && !/\b(?:number|count|seat|night|quantity|qty)\b/.test(names.join(' '))))
    return true;
  const isNamed = nameWords(before).some((word) => names.includes(word) && word !== 'of');
  return LEADS_TO_AMOUNT.test(before) && (names.length === 0 || (isNamed && isStockPhrase(counted)));
}

/** The same figure with another sign, the day without its month, or the hour without its half of the day. */
function hasNearMiss(wanted: Quantity, text: string): boolean {
  return quantitiesIn(text).some((said) => {
    if (wanted.kind === 'date' || said.kind === 'date') return isSameQuantity(wanted, said);
    if (wanted.kind === 'time' && said.kind === 'time')
      return !said.hasHalfOfDay && wanted.value % 720 === said.value % 720;
    const isNear =
      Math.abs(wanted.value) === Math.abs(said.value) ||
      (wanted.kind === 'duration' && Math.abs(said.value / wanted.value - 1) < 0.05);
    return isNear && (isComparable(wanted, said) || (said.kind === 'number' && !isMoney(said.unit)));
  });
}

/** A code may be grouped otherwise. An address or a phrase with a figure in it may be reworded around the figure. */
function mayHoldCode(code: string, text: string): boolean {
  if (!code.includes(' ')) return hasCode(text, code);
  return (
    squashed(text).includes(squashed(code)) ||
    (code.match(/\d+/g) ?? []).every((digits) => text.includes(digits)) ||
    !isEnglish(text)
  );
}

/** A name is there or not, unless part of it is. Other words have paraphrases, if the answer has room for one. */
function mayParaphrase(value: string, message: string): boolean {
  const text = fold(message);
  if (!isEnglish(text)) return true;
  const starts = new Set(plainWords(text).map((word) => word.slice(0, SHARED_PREFIX)));
  const isPartlyThere = plainWords(fold(value)).some(
    (word) => !isStockPhrase(word) && starts.has(word.slice(0, SHARED_PREFIX)),
  );
  // A code of three letters, as for an airport, may stand for a name.
  if (/^\p{Lu}\p{Ll}/u.test(value)) return isPartlyThere || /\b[A-Z]{3}\b/.test(message);
  return isPartlyThere || plainWords(text).filter((word) => !isStockPhrase(word)).length > 1;
}
