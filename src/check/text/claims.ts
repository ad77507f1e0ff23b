import { fold, type Scalar } from '../scalar.ts';
import { isEnglish, isKnownLanguage, isNegative, plainWords, wordSet } from './language.ts';
import { hasUnreadFigure, mentionsOf, quantitiesOf } from './mention.ts';
import type { Topic } from './pattern.ts';
import { isComparable, isMoney, isSameQuantity, type Quantity, quantitiesIn } from './quantities.ts';
import { clauseAround, type Sentence, type Span, sentencesOf, stanceOn } from './sentences.ts';

/** What a message says of a fact. `silent`: plainly nothing. */
export type Claim = { reading: 'right' | 'silent' | 'unclear' } | { reading: 'wrong'; sentence: Sentence };

/** A figure belongs to the topic only if nothing but these stand between them. */
const LINKS =
  wordSet(`is are it them this that the a you have get for to up of within only just lasts last takes take costs cost
  at period window time will would should be can total next about around usually normally always good valid`);
/** "We hold fares for 2 days". */
const OBJECT = /^ (?:(?:the|your|this|that|a) )?[a-z]+ (?=for |within )/;
/** After anything else, the figure may describe a noun, as in "your 5 day trip". */
const ENDS_FIGURE = /^\s*(?:$|[.!?,;:()]|(?:to|of|from|after|for|only|at|per \w+|each|in|and|total|long|right)\b)/;
/** A clause that begins so may still be about the topic. */
const CARRIES_ON =
  /^\W*(?:it|that|this|they|which|you|we|i|only|just|actually|sorry|make|now|or|then|in|for|up|until|after|valid)\b|^\W*$/;

/** With these, the right figure may be only a part of what is claimed. */
const HEDGE =
  /\b(?:more than|less than|at least|or (?:more|longer)|per \w+|free|off|business|working|after that|starts?|opens?|late)\b/g;
/** After any other word, the topic may be another one: "express shipping", "including shipping". */
const BEFORE_TOPIC =
  /(?:^|[^a-z ] ?|\b(?:the|a|an|your|our|we|i|you|it|is|are|be|been|can|will|to|for|on|and|but)(?:'ll|'s|'ve)? )$/;

/** `isAnswer` tells that the message answers a question on the topic. */
export function claimIn(message: string, topic: Topic, value: Scalar, isAnswer: boolean): Claim {
  const wanted = quantitiesOf(value);
  const text = fold(message);
  const sentences = sentencesOf(message);
  const [first] = wanted;
  if (!first) return textClaim(sentences, topic, value, isAnswer, isKnownLanguage(text));
  const isEnglishText = isEnglish(text) || sentences.every((one) => isBareFigure(one.text));
  const figures = sentences.flatMap((sentence) =>
    quantitiesIn(sentence.text)
      .filter((said) => !isEnglishText || mayCompete(first, said))
      .map((said) => ({
        sentence,
        said,
        isRight: wanted.some((one) => isSameQuantity(one, said) || isRespelt(one, said)),
        stance: said.isAmbiguous ? 'unclear' : stanceOn(said, sentence.text),
        isLinked:
          isLinked(said, sentence.text, topic) || (isAnswer && sentences.length === 1 && isBareFigure(sentence.text)),
      })),
  );
  const isStated = figures.some(({ isRight, stance }) => isRight && stance === 'asserted');
  const doubtful = figures.filter(({ sentence, said, isRight, stance }) => {
    if (stance === (isRight ? 'asserted' : 'denied')) return false;
    return isRight || !isStated || !isEnglishText || !hasOwnSubject(said, sentence.text, topic);
  });
  const [wrong] = doubtful;
  if (wrong) {
    const { sentence, said, stance, isRight } = wrong;
    // Both ends of a range begin at one place.
    const isAlone = figures.every((other) => other.sentence === sentence && other.said.start === said.start);
    const isSure =
      wrong.isLinked && isComparable(first, said) && !/\?$|\b(?:if|unless|when|except)\b/.test(sentence.text);
    const contradicts = stance === (isRight ? 'denied' : 'asserted');
    return isEnglishText && isAlone && isSure && contradicts ? { reading: 'wrong', sentence } : { reading: 'unclear' };
  }
  if (figures.length > 0 && !(isEnglishText && hasUnreadFigure(first, text) && !isStated)) {
    // Beside another figure, the right one may belong to that other thing, unless it is tied to the topic.
    const stating = figures.flatMap(({ isRight, sentence }) => (isRight ? sentence.text : [])).join(' ');
    const hedges = [...stating.matchAll(HEDGE)].filter(
      ({ 0: words }) => !fold(String(value)).includes(words) && topic(words).length === 0,
    );
    const isHedged = isEnglishText && (hedges.length > 0 || hasUnreadFigure(first, stating));
    const hasOther = figures.some(({ isRight, stance }) => !isRight && stance !== 'denied');
    const isSure = !hasOther || figures.every(({ isRight, isLinked }) => isLinked || !isRight);
    return { reading: (isEnglishText || isKnownLanguage(text)) && isSure && !isHedged ? 'right' : 'unclear' };
  }
  const mayDeny = sentences.some(
    (one) =>
      (isAnswer && !one.text.endsWith('?') && !/^(?:let me|one moment|i'll check)/.test(one.text)) ||
      (topic(one.text).length > 0 && (isNegative(one.text) || /\bfree\b/.test(one.text))),
  );
  return { reading: !isEnglishText || mayDeny || hasUnreadFigure(first, text) ? 'unclear' : 'silent' };
}

/** Plain text is contradicted plainly only by its negation. A direct answer without it may say the same, or not. */
function textClaim(
  sentences: readonly Sentence[],
  topic: Topic,
  value: Scalar,
  isAnswer: boolean,
  isKnown: boolean,
): Claim {
  const found = sentences
    .filter(({ text }) => isAnswer || topic(text).length > 0)
    .flatMap((sentence) =>
      mentionsOf(value, sentence.text).map((span) => ({ sentence, stance: stanceOn(span, sentence.text) })),
    );
  const [first] = found;
  if (!first) return { reading: isAnswer && !sentences.every(({ text }) => text.endsWith('?')) ? 'unclear' : 'silent' };
  if (!isKnown || first.stance === 'unclear' || found.some(({ stance }) => stance !== first.stance))
    return { reading: 'unclear' };
  return first.stance === 'denied' ? { reading: 'wrong', sentence: first.sentence } : { reading: 'right' };
}

/** "Only 24" may be hours, and "50 pounds" may be the fee that is known in euros. */
function mayCompete(wanted: Quantity, said: Quantity): boolean {
  if (said.kind !== 'number') return wanted.kind === said.kind;
  return (
    isComparable(wanted, said) ||
    said.unit === '' ||
    (wanted.kind === 'number' && isMoney(wanted.unit) && isMoney(said.unit))
  );
}

/** "30 Tagen" for "30 Tage", and "only 2" for "2 hours". */
function isRespelt(wanted: Quantity, said: Quantity): boolean {
  if (wanted.kind === 'duration') return said.kind === 'number' && said.unit === '' && said.value === wanted.amount;
  return (
    wanted.kind === 'number' &&
    said.kind === 'number' &&
    wanted.value === said.value &&
    wanted.unit !== '' &&
    said.unit.startsWith(wanted.unit)
  );
}

function isBareFigure(sentence: string): boolean {
  const [figure] = quantitiesIn(sentence);
  return figure !== undefined && areLinks(`${sentence.slice(0, figure.start)} ${sentence.slice(figure.end)}`);
}

function isLinked(figure: Span, sentence: string, topic: Topic): boolean {
  const marks = topic(sentence).toSorted((a, b) => a - b);
  const [before, after] = [marks.findLast((mark) => mark < figure.start), marks.find((mark) => mark >= figure.end)];
  if (after !== undefined && areLinks(sentence.slice(figure.end, after))) return true;
  if (
    before === undefined ||
    !BEFORE_TOPIC.test(sentence.slice(0, marks[0])) ||
    !ENDS_FIGURE.test(sentence.slice(figure.end))
  )
    return false;
  return areLinks(
    sentence
      .slice(before, figure.start)
      .replace(/^[\p{L}-]+/u, '')
      .replace(OBJECT, ' '),
  );
}

function areLinks(text: string): boolean {
  return !/[\d,;]/.test(text) && plainWords(text).every((word) => LINKS.has(word));
}

/** "…, and the flight takes 3 hours" is about the flight. */
function hasOwnSubject(figure: Span, sentence: string, topic: Topic): boolean {
  const [before, after] = clauseAround(figure, sentence);
  return topic(`${before} ${after}`).length === 0 && !CARRIES_ON.test(before) && !areLinks(before);
}
