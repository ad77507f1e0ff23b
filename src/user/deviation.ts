import { nameWords } from '../check/names.ts';
import { fold } from '../check/scalar.ts';
import { isEnglish, isForeign, isKnownLanguage, isNegative, isStockPhrase } from '../check/text/language.ts';
import { isQuestion } from '../check/text/manner.ts';
import type { Passage, Value } from '../check/text/passage.ts';
import { contentWords, isRival } from '../check/text/passage.ts';
import { type ReplyKind, readReply } from '../check/text/reply.ts';
import { spoken } from '../scenario/describe.ts';
import { splitSentences, splitWords } from '../util/words.ts';
import { isWanted, listWordsBefore } from './asked-details.ts';
import { type Detail, describeDetail, isStatedIn } from './brief.ts';
import type { GuardContext, Problem } from './guards.ts';
import type { Decision } from './policy.ts';
import { UNAVAILABLE } from './proposal.ts';
import { isFarewell } from './reading.ts';
import { listSaid } from './user.ts';

/** `reserved` is a yes with a condition or a denial in it. */
type Polarity = 'yes' | 'no' | 'reserved' | 'unclear';

const ORDINALS = ['first', 'second', 'third', 'fourth', 'fifth'];
const RESERVATION = /\b(?:but|however|instead|rather|unless|if|wait|first|change|maybe)\b/;
const FURTHER_REQUEST =
  /\b(?:and|but|also|actually|plus)\b[^.!?]*?\b(?:add|include|rather|prefer|want|need|like|cancel|upgrade)\b([^.!?]*)/;
const SAYS_YES = /^(?:yes|yeah|yep|sure)\b/;
const MAX_SPELT_OUT = 12;
const NO_PROBLEM = /\bno (?:problem|worries)\b/g;

/**
 * How a message fails to carry a decision. `isDirected` says that the model was told the decision, which is all there
 * is to go by for a yes or a no in a language that code cannot read.
 */
export function findDeviation(
  message: Passage,
  decision: Decision,
  context: GuardContext,
  isDirected: boolean,
): Problem | undefined {
  const { kind, details } = decision;
  if (kind === 'leave') return findRestart(message, context, isDirected);
  if (kind === 'wait') return undefined;
  if (isFarewell(message.text) && kind !== 'decline' && kind !== 'accept')
    return problem('said goodbye', 'Do not leave yet.');
  if (kind === 'cannot_tell')
    return isDirected || isNegative(message.folded) ? undefined : problem('did not answer', '');
  const omitted = details.find((detail) => !gives(message, detail, isDirected));
  if (omitted) return problem(`left out ${spoken(omitted.name)} ${omitted.text}`, `Say: ${omitted.text}`);
  if (kind === 'pursue') return findStrayYes(message, context) ?? findOffGoal(message, context, isDirected);
  if (asksForMore(message, context)) return problem('asked for something else', 'Add nothing.');
  if (kind === 'inform') return findFalseAnswer(message, decision, context);
  if (kind === 'choose') return findOtherChoice(message, decision, context, isDirected);

  const wanted = kind === 'accept' ? 'yes' : 'no';
  const found = readPolarity(message, context);
  const isCarried =
    found === wanted || (found === undefined && (kind === 'correct' || (isDirected && !isInEnglish(context))));
  if (!isCarried && !(kind === 'correct' && found === 'unclear'))
    return problem(`did not say ${wanted}`, `Begin with ${wanted}.`);
  if (kind === 'correct') return findAmbiguity(message, details, context);
  return kind === 'accept' ? (findOtherOption(message, context) ?? findEarlierOffer(message, context)) : undefined;
}

/** It takes a day or a time that its brief never names, although another option has one that the brief allows. */
export function passesOverOwnOption(message: Passage, { brief, reading }: GuardContext): boolean {
  if (reading.options.length < 2 || brief.directions.mayInvent) return false;
  const allowed = brief.read(
    splitSentences(brief.told.text)
      .filter((text) => !isNegative(fold(text)))
      .join('\n'),
  );
  const offered = brief
    .read(reading.options.filter((option) => !UNAVAILABLE.test(option)).join('\n'))
    .values.filter(({ kind }) => kind === 'date' || kind === 'time');
  const own = offered.filter((value) => allowed.states(value));
  const isTakenInstead = (value: Value): boolean => message.states(value) && own.some((one) => isRival(one, value));
  return !own.some((value) => message.states(value)) && offered.some(isTakenInstead);
}

/** "Yes, and add insurance" wants what neither the brief nor the agent has named. */
function asksForMore({ folded }: Passage, { brief, reading }: GuardContext): boolean {
  const wanted = contentWords(FURTHER_REQUEST.exec(folded)?.[1] ?? '').filter((word) => !isStockPhrase(word));
  return wanted.length > 0 && !wanted.some((word) => brief.told.hasWord(word) || reading.answer.hasWord(word));
}

function isInEnglish({ brief, reading }: GuardContext): boolean {
  return isEnglish(reading.answer.folded) && brief.intent.isEnglish && !brief.directions.sentences.some(isForeign);
}

function problem(reason: string, advice: string): Problem {
  return { reason, advice };
}

/** Another language may have its own words for a name, a month or a small number, but not for other digits. */
function gives(message: Passage, { values }: Detail, isDirected: boolean): boolean {
  const keepsDigits = ({ kind, text, readings: [reading] }: Value): boolean => {
    const figure = reading?.kind === 'date' ? reading.day.day : reading?.kind === 'number' ? reading.value : undefined;
    if (figure === undefined || !/\d/.test(text) || (kind === 'number' && figure <= MAX_SPELT_OUT)) return true;
    const runs = message.folded.replace(/(?<=\d)[., ](?=\d{3}\b)/g, '').match(/\d+/g) ?? [];
    return runs.some((run) => Number(run) === Math.trunc(figure));
  };
  const mayBeTranslated = (value: Value): boolean =>
    isDirected && !message.isEnglish && value.kind !== 'code' && value.kind !== 'time' && keepsDigits(value);
  const isOne = ({ text }: Value): boolean => text === '1' && message.words.includes('one');
  return values.every((value) => message.states(value) || isOne(value) || mayBeTranslated(value));
}

/** Undefined in a language whose yes and no are not known. */
function readPolarity(message: Passage, { brief, reading }: GuardContext): Polarity | undefined {
  const text = message.folded.replace(NO_PROBLEM, '');
  const read = (part: string): ReplyKind => readReply(part, brief.wantedWords, {}, reading.answer.text);
  const start = read(text.split(/[,.!;]| - /)[0] ?? '');
  if (!message.isEnglish) return isKnownLanguage(text) && isNegative(text) ? 'no' : undefined;
  const agrees = start === 'yes' || SAYS_YES.test(text) || read(text) === 'yes';
  if (agrees) return isNegative(text) || RESERVATION.test(text) ? 'reserved' : 'yes';
  if (isNegative(text) || start === 'no') return 'no';
  return isEnglish(text) ? 'unclear' : undefined;
}

/** A yes that names a value from another line of the list takes that option. */
function findOtherOption(message: Passage, { brief, reading }: GuardContext): Problem | undefined {
  const { options, question } = reading;
  const proposed = Number(/\d+/.exec(question)?.[0] ?? 1) - 1;
  const others = options.filter((_, index) => index !== proposed);
  if (others.length === 0) return undefined;
  const rest = brief.read(others.reduce((text, option) => text.replace(option, ''), reading.answer.text));
  const other = message.values.find(
    (value) => value.kind !== 'name' && !rest.states(value) && !brief.told.states(value),
  );
  const isOrdinal = ORDINALS.some((word, index) => index !== proposed && message.words.includes(word));
  return other || isOrdinal ? problem('took another option', 'Name no option.') : undefined;
}

/** "Yes, one way" takes up what an earlier question offered, and changes the proposal. */
function findEarlierOffer(message: Passage, { brief, reading, view }: GuardContext): Problem | undefined {
  const pairsOf = (text: string): string[] => {
    const words = splitWords(text.replace(/['’]s\b/g, ''));
    return words.slice(1).map((word, at) => `${words[at]} ${word}`);
  };
  const questions = splitSentences(listSaid(view.messages.slice(0, -1), 'assistant')).filter((text) =>
    /\bor\b.*\?/.test(text),
  );
  const offered = questions.flatMap(pairsOf);
  const known = pairsOf(`${reading.answer.text} ${brief.told.text}`);
  const taken = pairsOf(message.text).find(
    (pair) => offered.includes(pair) && !known.includes(pair) && !isStockPhrase(pair),
  );
  return taken ? problem(`added "${taken}"`, 'Only say yes.') : undefined;
}

/** With two dates in a brief, "no, 23 May" could put either right. */
function findAmbiguity(message: Passage, details: readonly Detail[], { brief }: GuardContext): Problem | undefined {
  if (!message.isEnglish) return undefined;
  const isDate = ({ values }: Detail): boolean => values[0]?.kind === 'date';
  const dates = brief.details.filter((detail) => isDate(detail) && isWanted(detail, brief));
  const unnamed = details.filter(isDate).find((detail) => {
    const others = dates.filter((other) => other !== detail && !isStatedIn(message, other));
    const own = nameWords(detail.name).filter((word) => others.every(({ name }) => !nameWords(name).includes(word)));
    return others.length > 0 && ![...own, ...listWordsBefore(detail, brief)].some((word) => message.hasWord(word));
  });
  return unnamed && problem('did not say which date', `Say: ${describeDetail(unnamed)}`);
}

function findOtherChoice(
  message: Passage,
  { text }: Decision,
  context: GuardContext,
  isDirected: boolean,
): Problem | undefined {
  const last = text?.split(' ').at(-1);
  if (last === undefined) {
    const takesNone = (isQuestion(message.text) && !isDirected) || readPolarity(message, context) === 'no';
    return takesNone ? problem('took no option', 'Take one.') : undefined;
  }
  const { options } = context.reading;
  const inOthers = context.brief.read(options.filter((option) => option !== text).join('\n'));
  const names = options.some((option) => option === text)
    ? splitWords(text ?? '').filter((word) => !inOthers.words.includes(word))
    : [last, ORDINALS[Number(last) - 1]];
  const isNamed = names.some((word) => word && message.words.includes(word));
  return isNamed || (isDirected && !message.isEnglish) ? undefined : problem(`did not take ${text}`, `Say: ${text}`);
}

/** A value that the agent offers in its question is no answer where the brief has another. */
function findFalseAnswer(
  message: Passage,
  { details }: Decision,
  { brief, reading }: GuardContext,
): Problem | undefined {
  const kinds = details.flatMap(({ values }) => values.map((value) => value.kind));
  const other = message.values.find(
    (value) =>
      value.kind !== 'name' && kinds.includes(value.kind) && !brief.told.states(value) && reading.answer.states(value),
  );
  return other && /\d/.test(other.text) ? problem(`also said ${other.text}`, 'Leave that out.') : undefined;
}

/** A yes in the offer's own words takes it, although the decision was only to say what is wanted. */
function findStrayYes({ folded }: Passage, { brief, reading }: GuardContext): Problem | undefined {
  if (!reading.question || !SAYS_YES.test(folded)) return undefined;
  const isOffered = (word: string): boolean =>
    reading.answer.hasWord(word) && !brief.told.hasWord(word) && !isStockPhrase(word);
  const namesOffer = contentWords(folded).some((word) => isOffered(word) || brief.unwantedWords.includes(word));
  return namesOffer ? problem('took an offer', 'Do not say yes. Say what you want.') : undefined;
}

/** A message about the goal may put it in any words, so only one that plainly is about something else is turned down. */
function findOffGoal(message: Passage, context: GuardContext, isDirected: boolean): Problem | undefined {
  const { brief } = context;
  const advice = 'Say what you want.';
  if (brief.wantedWords.some((word) => message.hasWord(word))) return undefined;
  if (!message.isEnglish || !brief.intent.isEnglish) {
    return isDirected || message.words.length > 3 ? undefined : problem('did not say what it wants', advice);
  }
  // People open with "I need help", and say the rest when they are asked.
  const isEmpty = context.view.turn > 1 && (isStockPhrase(message.folded) || contentWords(message.text).length === 0);
  const isAnswer = /^(?:yes|no|thanks?|ok|okay)\b/.test(message.folded);
  const mayBeOff = isEmpty || isAnswer || (isQuestion(message.text) && !isDirected);
  return mayBeOff && !brief.intent.values.some((value) => message.states(value))
    ? problem('did not say what it wants', advice)
    : undefined;
}

/** Last words that ask for something would have the agent act again. */
function findRestart(message: Passage, { brief }: GuardContext, isDirected: boolean): Problem | undefined {
  const isThanks = /\bthank|\bthx\b|\bcheers\b/.test(message.folded) || isFarewell(message.text);
  const namesGoal = brief.wantedWords.some((word) => message.hasWord(word));
  const asks = isQuestion(message.text) || /\b(?:please|pls|yes|want|need to|like to)\b/.test(message.folded);
  const isUnknown = !isDirected && !isThanks && !isNegative(message.folded);
  return asks || (namesGoal && !isThanks) || isUnknown ? problem('began again', 'Only say goodbye.') : undefined;
}
