import { nameWords } from '../check/names.ts';
import { isNegative, wordSet } from '../check/text/language.ts';
import type { Passage, Value } from '../check/text/passage.ts';
import type { Message } from '../record/messages.ts';
import { describeValue, spoken } from '../scenario/describe.ts';
import type { Json, JsonObject } from '../util/json.ts';
import { escapeRegExp } from '../util/text.ts';
import { splitSentences, splitWords } from '../util/words.ts';
import { type Brief, type Detail, isStatedIn } from './brief.ts';
import {
  CONFIRM_YOUR,
  countNamesAsked,
  countQuestions,
  countRolesAsked,
  isEndName,
  listKindsAsked,
  wantsValue,
  YES_OR_NO,
} from './questions.ts';
import type { Reading } from './reading.ts';

const PLAINLY_ASKS = /[?？]|\b(please|need|provide|tell me|give me|enter)\b/i;

/** Other scripts' question marks, and the colon of a form's label. */
const ASKING_MARK = /[¿؟՞፧]|:\s*$/;
const ENGLISH =
  /\b(?:the|is|was|are|my|your|you|our|this|that|have|has|and|with|for|not|thanks|found|got|noted|received)\b|\bi(?:'\w+| am| will)\b/;
const ENGLISH_ASKS =
  /(?:^|[,:;] )(?:(?:and|so|now|first|just|also) )?(?:what|which|(?:can|could|may|would|will|do) (?:you|i|we)|share|send|confirm|type|state)\b|\b(?:let (?:me|us) know|tell us|give us|kindly|(?:i|we) require)\b/;
/** Japanese, Chinese and Korean ask with an ending or a particle, and often with no question mark. */
const EAST_ASIAN = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u;
const EAST_ASIAN_ASKS =
  /ください|下さい|教え|お願い|おねがい|伺|うかが|必要|どうぞ|何|[かは]。?$|[请請吗嗎呢哪]|多少|什[么麼]|告[诉訴]|提供|需要|麻[烦煩]|[输輸]入|[给給]我|세요|십시오|필요|부탁|무엇|뭐|[까나가]요|니까|어떻게|바랍니다/;

/** Words in a name that a question leaves out: "which restaurant?" asks for `restaurant_name`. */
const GENERIC = wordSet('name number num no id of the type code my');
const IDENTIFIERS = wordSet('id number code reference');
const NEEDS = new RegExp(
  String.raw`(?:n't|\bcannot|\bunable|\bnot able)\b.*\b(?:without|until|unless)\b|\b(?:is|are) (?:required|needed)\b|(?<!\bto |\bi can |'ll |\bwill )${CONFIRM_YOUR}\b`,
);
const PREPOSITIONS = wordSet('from to at on in for with by');

/** The facts by which agents most often identify a customer go by several names. */
const SYNONYMS = [
  /\b(?:date of birth|dob|birth ?date|birthday|you born)\b/,
  /\b(?:post(?:al)? ?code|zip)\b/,
  /\byour (?:\w+ )?(?:(?:tele)?phone|mobile|cell)\b|\b(?:phone|mobile|contact) number\b/,
  /\byour (?:full )?name\b/,
];
const QUESTION_START = /^(?:(?:is (?:it|that|this)|(?:do|would) you (?:want|like|prefer|need)|an?|the|your) )+/;

/** The details that the agent's last answer asks for by name. `question` is the part of it that asks, folded. */
export function findAskedByName(brief: Brief, messages: readonly Message[], question: string): Detail[] {
  const facts = askedFacts(brief.facts, messages).map(([name]) => name);
  if (!question && facts.length === 0) return [];
  const isNamed = ({ name, source }: Detail): boolean => {
    const phrase = escapeRegExp(spoken(name));
    // "The reference on your confirmation email" does not ask for the email.
    if (new RegExp(`^(?:what|which)\\b(?:(?!${phrase}).)* (?:on|in|from) your (?:\\w+ )?${phrase}\\?$`).test(question))
      return false;
    if (source === 'fact' && facts.includes(name) && !PREPOSITIONS.has(name)) return true;
    if (SYNONYMS.some((words) => words.test(`your ${spoken(name)}`) && words.test(question))) return true;
    if (PREPOSITIONS.has(name)) return new RegExp(`^${phrase} wh|^wh.* ${phrase}\\?`).test(question);
    const core = escapeRegExp(
      nameWords(name)
        .filter((word) => !GENERIC.has(word))
        .join(' '),
    );
    const isAskedAbout = core !== '' && new RegExp(`\\b(?:what|which|how many) (?:\\w+ )?${core}s?\\b`).test(question);
    return isAskedAbout || (source === 'goal' && mentions(spoken(question), spoken(name)));
  };
  return brief.details.filter(isNamed);
}

/** Facts that the agent says it cannot do without, and that nobody has said yet. The sentences are folded. */
export function findNeeded(brief: Brief, messages: readonly Message[], sentences: readonly string[]): Detail[] {
  const needing = sentences.filter((text) => NEEDS.test(text));
  if (needing.length === 0) return [];
  const names = ({ name }: Detail, text: string): boolean => {
    const words = nameWords(name);
    const core = words
      .filter((word) => !GENERIC.has(word))
      .map(escapeRegExp)
      .join(' ');
    // "Your membership number" is the `member_id`.
    const phrase =
      core && IDENTIFIERS.has(words.at(-1) ?? '')
        ? `${core}\\w* (?:${[...IDENTIFIERS].join('|')})`
        : escapeRegExp(spoken(name));
    return new RegExp(`\\b(?:your|an?) (?:\\w+ )?${phrase}\\b`).test(text);
  };
  const named = brief.details.filter((one) => one.source === 'fact' && needing.some((text) => names(one, text)));
  if (named.length === 0) return [];
  const said = brief.read(messages.map(({ content }) => content).join('\n'));
  return named.filter((detail) => detail.values.length > 0 && !isStatedIn(said, detail));
}

/** For "when?", "how many?", "where from?" and "this or that?", where just one detail of the brief can be meant. */
export function findAskedByKind(brief: Brief, question: string, named: readonly Detail[]): Detail[] {
  if (/\bor\b/.test(question)) return named.length === 0 ? findAlternative(brief, question) : [];
  const byKind = listKindsAsked(question).flatMap((kinds) => {
    const all = brief.details.filter((detail) => isOfKind(detail, kinds));
    return all.length === 1 ? all.filter((detail) => isWanted(detail, brief) && !named.includes(detail)) : [];
  });
  const lead = /^where\b[^?]* (from|to)\?$/.exec(question)?.[1];
  const places = lead ? brief.intent.values.filter((value) => value.kind === 'name' && value.lead === lead) : [];
  const known = places.length === 1 && named.length === 0 ? brief.allDetails : [];
  return [...new Set(byKind), ...known.filter(({ text }) => text === places[0]?.text).slice(0, 1)];
}

/**
 * The details that a question asks for, where its wording leaves doubt. Each sign is a vote: a word of the detail's
 * name, the kind of value that is asked for, and whatever `votesFor` adds. The best fill the question's parts.
 */
export function rankAsked(
  { question, asked: named }: Pick<Reading, 'question' | 'asked'>,
  brief: Brief,
  said: Passage,
  votesFor: (detail: Detail) => number,
): Detail[] {
  const asked = brief.read(question);
  const kinds = listKindsAsked(question);
  const parts = countQuestions(question);
  const names = countNamesAsked(question);
  const score = (detail: Detail): number => {
    const isOfAskedKind = kinds.some((one) => isOfKind(detail, one));
    const mayBeName = names > 0 && isOfKind(detail, ['name', 'code']);
    if (named.includes(detail) || (kinds.length + names >= parts && !isOfAskedKind && !mayBeName)) return 0;
    const words = nameWords(detail.name).filter(
      (word) => !GENERIC.has(word) && !PREPOSITIONS.has(word) && (asked.hasWord(word) || beginsCompound(word, asked)),
    );
    const isNew = !isStatedIn(said, detail);
    const isLedUpTo =
      isOfAskedKind && listWordsBefore(detail, brief).some((word) => word !== 'want' && asked.hasWord(word));
    const fitsKind =
      isOfAskedKind ||
      isOfKind(detail, ['name']) ||
      detail.values.length > 1 ||
      asked.hasWord(detail.values[0]?.kind ?? '');
    const roles = isNew && fitsKind ? countRolesAsked(question, nameWords(detail.name)) : 0;
    const own = isWanted(detail, brief)
      ? words.length + roles + Number(isOfAskedKind && isNew && !/\bor\b/.test(question))
      : 0;
    // "When?" asks for a day sooner than for a time.
    const dayFirst = isOfAskedKind && isOfKind(detail, ['date']) ? 0.25 : 0;
    return own + dayFirst + 2 * Number(isLedUpTo) + votesFor(detail) + (isNew ? 0.5 : -0.5);
  };
  // The answer to "this, or when …?" may be no detail at all.
  const least = /\bor\b/.test(question) ? 2 : 1;
  const scored = brief.details.map((detail) => ({ detail, score: score(detail) })).filter((one) => one.score >= least);
  // Of two that fit as well, the start is meant sooner than the end.
  const endsLast = ({ name }: Detail): number => Number(isEndName(nameWords(name)));
  scored.sort((a, b) => b.score - a.score || endsLast(a.detail) - endsLast(b.detail));
  const ranked = [...named, ...scored.map(({ detail }) => detail)];
  // "When?" asks for a day and its time at once.
  const isDayAndTime =
    kinds.some(({ length }) => length > 1) && ranked[parts]?.values[0]?.kind !== ranked[0]?.values[0]?.kind;
  return ranked.slice(0, Math.max(named.length, parts + Number(isDayAndTime && kinds.length >= parts)));
}

/** As "bed" begins "bedrooms". */
function beginsCompound(word: string, { words }: Passage): boolean {
  return word.length > 2 && words.some((other) => other.startsWith(word) && other.length >= word.length + 4);
}

/** The one side of "this or that?" which a detail or the intent names. */
export function findAlternative(brief: Brief, question: string): Detail[] {
  const choice =
    question
      .replace(YES_OR_NO, '')
      .replace(/\bor not\b/, '')
      .split(/ [-–—] /)
      .at(-1) ?? '';
  if (!/\bor\b/.test(choice)) return [];
  const sides = choice.split(/,? or |, /).filter((side) => !wantsValue(side));
  const offered = sides.flatMap((side): Detail[] => {
    const passage = brief.read(side);
    const known = brief.details.filter((detail) => isOfKind(detail, ['name']) && isStatedIn(passage, detail));
    const text = passage.words.join(' ').replace(QUESTION_START, '');
    const isWished = text.length > 3 && ` ${brief.intent.words.join(' ')} `.includes(` ${text} `);
    if (known.length > 0 || !isWished || brief.isFreeForm || isNegative(brief.intent.folded)) return known;
    return [{ name: '', text, values: [{ kind: 'name', text, lead: '', readings: [] }], source: 'prose' }];
  });
  return offered.length === 1 ? offered : [];
}

/** The intent's last few words before a detail, such as "come back on". */
export function listWordsBefore({ text }: Detail, { intent }: Brief): string[] {
  const before = intent.text.slice(0, Math.max(0, intent.text.indexOf(text)));
  return contentWordsOf(before.split(/,| and |\d/).at(-1) ?? '').slice(-2);
}

function contentWordsOf(text: string): string[] {
  return splitWords(text).filter((word) => word.length > 3);
}

function isOfKind({ values }: Detail, kinds: readonly Value['kind'][]): boolean {
  return values.length > 0 && values.every(({ kind }) => kinds.includes(kind));
}

/** A fact that the goal does not use, such as a date of birth, is given only when it is asked for by name. */
export function isWanted(detail: Detail, brief: Brief): boolean {
  return isStatedIn(brief.intent, detail) || brief.tasks.some(({ details }) => details.includes(detail));
}

function askedFacts(facts: JsonObject, messages: readonly Message[]): [string, Json][] {
  const entries = Object.entries(facts);
  if (entries.length === 0) return [];
  // "Your pet's name" is the `pet_name`.
  const answer = spoken(messages.at(-1)?.content ?? '').replace(/(?<=your \w+)['’]s\b/g, '');
  const questions = splitSentences(answer).filter((sentence) => PLAINLY_ASKS.test(sentence));
  const plain = entries.filter(([name]) => questions.some((text) => mentions(text, spoken(name))));
  if (plain.length > 0) return plain;

  const sentences = splitSentences(answer.normalize('NFKC'));
  return entries.filter(([name, value]) => {
    const naming = sentences.filter((sentence) => mentions(sentence, spoken(name).normalize('NFKC')));
    const isIn = (text: string): boolean => mentions(text, spoken(describeValue(value)).normalize('NFKC'));
    const wasSaid = (): boolean => messages.some(({ content }) => isIn(spoken(content).normalize('NFKC')));
    // A sentence that holds the value reads it back.
    return naming.some((sentence) => !isIn(sentence) && (asks(sentence.trim()) ?? !wasSaid()));
  });
}

/** Undefined in other languages. There a fact counts as asked for when it is named before anyone has said its value. */
function asks(sentence: string): boolean | undefined {
  if (ASKING_MARK.test(sentence) || ENGLISH_ASKS.test(sentence)) return true;
  if (EAST_ASIAN.test(sentence)) return EAST_ASIAN_ASKS.test(sentence);
  return ENGLISH.test(sentence) ? false : undefined;
}

function mentions(text: string, phrase: string): boolean {
  // Scripts that are written without spaces have no word boundary to look for.
  if (!/^[a-z\d ]+$/.test(phrase)) return text.includes(phrase);
  return new RegExp(`\\b${phrase}\\b`).test(text);
}
