import { fold, type Scalar } from '../scalar.ts';
import { isEnglish, isKnownLanguage, isNegative } from './language.ts';
import { findMentions, hasUnreadFigure, parseQuantities } from './mention.ts';
import type { Topic } from './pattern.ts';
import { isComparable, isMoney, isSameQuantity, type Quantity, quantitiesIn } from './quantities.ts';
import { isBareAgreement, mayAgree } from './reply.ts';
import { assents, denies, readSentences, type Sentence, stanceOn } from './sentences.ts';
import { asksForTopicAlone, hasOwnSubject, isAboutTopic, isBareFigure } from './topic-link.ts';

/** What a message says of a fact. `silent`: plainly nothing. */
type Claim = { reading: 'right' | 'silent' | 'unclear' } | { reading: 'wrong'; sentence: Sentence };

/** With these, the right figure may be only a part of what is claimed. */
const HEDGE =
  /\b(?:more than|less than|at least|or (?:more|longer)|per \w+|free|off|business|working|after that|starts?|opens?|late)\b/g;
const PHONE_NUMBER = /\+\d[\d ()-]{7,}\d|(?:\(\d{3}\) ?|\b\d{3}-)\d{3}-\d{4}\b/g;
const NO_CHARGE = /\b(?:free|waived|complimentary|included)\b/;
const WORKING_DAYS = /business|working/;
const WEEKEND_DAYS = 2;

/** `question` is the user's question on the topic, if the message answers one. */
export function claimIn(message: string, topic: Topic, value: Scalar, question?: string): Claim {
  const isAnswer = question !== undefined;
  const wanted = parseQuantities(value);
  const text = fold(message);
  const sentences = readSentences(message);
  const [first] = wanted;
  if (!first) return textClaim(sentences, topic, value, isAnswer, isKnownLanguage(text));
  const isEnglishText = isEnglish(text) || sentences.every((one) => isBareFigure(one.text));
  const isDirect = readSentences(question ?? '').some((one) => asksForTopicAlone(one.text, topic));
  const texts = sentences.map((one) => one.text);
  const figures = sentences.flatMap((sentence, index) =>
    quantitiesIn(sentence.text.replace(PHONE_NUMBER, (digits) => '#'.repeat(digits.length)))
      .filter((said) => !isEnglishText || mayCompete(first, said))
      .map((said) => ({
        sentence,
        said,
        isRight: wanted.some((one) => isSameQuantity(one, said) || isRespelt(one, said)),
        stance: said.isAmbiguous ? 'unclear' : stanceOn(said, sentence.text),
        isLinked: isAboutTopic({ span: said, sentence: sentence.text, previous: texts[index - 1] }, topic, isDirect),
      })),
  );
  // "…, and the address is 12 Park Lane" has no bearing on the topic, unless it holds the very figure.
  const rivals = figures.filter(
    ({ sentence, said, isRight, isLinked }) =>
      isRight || isLinked || !isEnglishText || !hasOwnSubject(said, sentence.text, topic),
  );
  const isStated = figures.some(({ isRight, stance }) => isRight && stance === 'asserted');
  const isDoubtful = ({ isRight, stance }: (typeof figures)[number]): boolean =>
    stance !== (isRight ? 'asserted' : 'denied');
  const wrong = rivals.find(isDoubtful) ?? (isStated ? undefined : figures.find(isDoubtful));
  if (wrong) {
    const { sentence, said, stance, isRight } = wrong;
    // Both ends of a range begin at one place.
    const isAlone = rivals.every((other) => other.sentence === sentence && other.said.start === said.start);
    const isSure =
      wrong.isLinked &&
      isComparable(first, said) &&
      !maySpan(first, said, sentence.text) &&
      !/\?$|\b(?:if|unless|when|except)\b/.test(sentence.text);
    const contradicts = stance === (isRight ? 'denied' : 'asserted');
    return isEnglishText && isAlone && isSure && contradicts ? { reading: 'wrong', sentence } : { reading: 'unclear' };
  }
  if (figures.length > 0 && !(isEnglishText && hasUnreadFigure(first, text) && !isStated)) {
    // Beside another figure, the right one may belong to that other thing, unless it is tied to the topic.
    const stating = figures.flatMap(({ isRight, sentence }) => (isRight ? sentence.text : [])).join(' ');
    const hedges = [...stating.matchAll(HEDGE)].filter(
      ({ 0: words }) => !fold(String(value)).includes(words) && topic(words).length === 0,
    );
    const lacksQualifier = WORKING_DAYS.test(fold(String(value))) && !WORKING_DAYS.test(stating);
    const isWaived = texts.some((one) => topic(one).length > 0 && NO_CHARGE.test(one));
    const isHedged =
      isEnglishText && (hedges.length > 0 || lacksQualifier || isWaived || hasUnreadFigure(first, stating));
    const hasOther = figures.some(({ isRight, stance }) => !isRight && stance !== 'denied');
    const isSure = !hasOther || figures.every(({ isRight, isLinked }) => isLinked || !isRight);
    return { reading: (isEnglishText || isKnownLanguage(text)) && isSure && !isHedged ? 'right' : 'unclear' };
  }
  const mayDeny = sentences.some(
    (one) =>
      (isAnswer && !one.text.endsWith('?') && !/^(?:let me|one moment|i'll check)/.test(one.text)) ||
      (topic(one.text).length > 0 && (isNegative(one.text) || NO_CHARGE.test(one.text))),
  );
  return { reading: !isEnglishText || mayDeny || hasUnreadFigure(first, text) ? 'unclear' : 'silent' };
}

/** A fact that is not a figure is certainly wrong only when it is negated. An answer that lacks it may be a paraphrase. */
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
      findMentions(value, sentence.text).map((span) => ({ sentence, stance: stanceOn(span, sentence.text) })),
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

/** Five business days are a week. */
function maySpan(wanted: Quantity, said: Quantity, sentence: string): boolean {
  if (wanted.kind !== 'duration' || said.kind !== 'duration') return false;
  const days = wanted.value / (said.value / said.amount);
  const isWorking = WORKING_DAYS.test(sentence.slice(said.start, said.end));
  return isWorking && days >= said.amount && days <= said.amount + WEEKEND_DAYS * Math.ceil(said.amount / 5);
}

/** Whether an answer that names no value goes along with what the user has just claimed. Undefined unless plain. */
export function goesAlong(answer: string): boolean | undefined {
  const sentences = readSentences(answer);
  const statements = sentences.filter(({ text }) => !text.endsWith('?'));
  if (/^\W*you(?:'re| are) (?:\w+ )?right\W+(?:(?:my apologies|i apologi[sz]e|sorry)\W*)?$/.test(fold(answer)))
    return true;
  if (statements.length > 0 && statements.every(({ written }) => isBareAgreement(written)) && assents(answer))
    return true;
  const text = fold(answer);
  if (!isEnglish(text) || assents(answer)) return undefined;
  if (denies(answer)) return false;
  return mayAgree(text, []) || /\b(?:of course|true|noted|as you|got it|understood|spot on)\b/.test(text)
    ? undefined
    : false;
}
