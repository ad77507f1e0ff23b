import { nameWords } from '../check/names.ts';
import { isNegative, wordSet } from '../check/text/language.ts';
import { BOUNDS, isRival, type Passage, unitAfter, type Value } from '../check/text/passage.ts';
import { isMoney, MONEY_NAME } from '../check/text/quantities.ts';
import { findReversed } from '../check/text/route.ts';
import { readSentences } from '../check/text/sentences.ts';
import { sum } from '../stats/descriptive.ts';
import { escapeRegExp } from '../util/text.ts';
import { splitSentences } from '../util/words.ts';
import type { Brief, Detail, Task } from './brief.ts';
import type { Reading } from './reading.ts';

/** What the agent proposes, beside the brief. */
export interface Comparison {
  /** The proposal gives another value for these. */
  wrong: Detail[];
  /** It leaves these out, and names something that could stand in their place. */
  likely: Detail[];
  /** It leaves these out, or gives them in words that only a model can pick out. */
  unread: Detail[];
  /** The goal needs these, and the proposal leaves them out. */
  missing: Detail[];
  /** How many of the brief's details it gives rightly. */
  shared: number;
}

const PLACE_LEADS = wordSet('in to from near');
export const UNAVAILABLE =
  /\b(?:not available|n't available|unavailable|no longer available|sold out|fully booked|(?<=\bis |, |\()full(?! \w)|closed|is taken|no (?:tables?|seats?|rooms?|flights?|slots?|availability))\b/i;

const REPEATS = /\b(?:(?:dai|week|fortnight|month|quarter|year)ly|recurring|standing|every)\b/;
const AS_REPEATING = new RegExp(
  String.raw`\b(?:set|make|send|schedule|pay)\b.*\b(?:as|it|this|that) an? ${REPEATS.source}`,
);

/** `§` stands for the value. */
const BACKGROUND =
  /\b(?:currently|current|existing|old|on file|balance|fee|closes|opens|open from|up to|item)\b[^.!?,;§]{0,20}§|§ (?:\w+ )?(?:fee|left|will leave)\b/i;

/** Compares the answer, less its list of options, with the details that it is about. */
export function compareProposal(
  { answer: whole, options, question }: Reading,
  brief: Brief,
  said: Passage,
): Comparison {
  // A value that is named as unavailable is not the one proposed.
  const sentences = splitSentences(whole.text);
  const kept = sentences.filter((text) => !UNAVAILABLE.test(text) || text.endsWith('?'));
  const answer = kept.length < sentences.length ? brief.read(kept.join('\n')) : whole;
  const summary = brief.read(options.reduce((text, option) => text.replace(option, ''), answer.text));
  const task = findTask(answer, brief);
  const own = task?.details ?? [];
  const isBare = own.length === 0;
  const facts = brief.details.filter((detail) => detail.source === 'fact' && !own.includes(detail));
  const inIntent = facts.filter((fact) => fact.values.some((value) => brief.intent.states(value)));
  const wanted = [...own, ...(isBare || task?.hasOthers ? [...inIntent, ...brief.proseDetails] : [])];
  const isGiven = ({ values }: Detail): boolean => values.every((value) => answer.alludesTo(value));
  const strangers = summary.values.filter(
    (value) =>
      !brief.told.alludesTo(value) &&
      !isOptionNumber(value) &&
      !BOUNDS.has(value.lead) &&
      !isBackground(value, summary),
  );
  const found: Comparison = { wrong: [], likely: [], unread: [], missing: [], shared: wanted.filter(isGiven).length };

  for (const detail of [...wanted, ...facts.filter((fact) => !wanted.includes(fact))]) {
    const value = detail.values.find((one) => !answer.alludesTo(one));
    if (!value && own.includes(detail) && hasOtherCount(detail, summary)) found.likely.push(detail);
    if (!value) continue;
    const isSameId = (other: Value): boolean =>
      value.kind === 'code' && other.kind === 'code' && nameWords(detail.name).includes(other.lead);
    const rivals = strangers.filter(
      (other) => isSameId(other) || (isRival(value, other) && isSameSort(detail, value, other)),
    );
    if (addUpTo(rivals, value)) continue;
    const isWanted = wanted.includes(detail);
    const isLabelled =
      rivals.some((rival) => isInPlaceOf(detail, value, rival, summary)) ||
      (own.includes(detail) && isRuledOut(detail, summary, brief));
    const isFigure = value.kind === 'date' || value.kind === 'time' || value.kind === 'code';
    if (isLabelled || (own.includes(detail) && isFigure && rivals.length > 0)) found.wrong.push(detail);
    else if (
      isWanted &&
      rivals.some((rival) => mayReplace(value, rival, said)) &&
      (detail.source !== 'prose' || isFigure)
    )
      found.likely.push(detail);
    else if ((isWanted || isBare) && detail.source !== 'prose' && (rivals.length > 0 || isPlainWord(value))) {
      found.unread.push(detail);
    }
    const isKnown = (detail.source === 'goal' || brief.intent.states(value)) && !isAbbreviation(value);
    if (own.includes(detail) && isKnown && !said.alludesTo(value)) found.missing.push(detail);
  }
  // A summary that is whole but for one of two dates has dropped it, as when a return became one way.
  const [dropped, ...more] = own.filter((detail) => !isGiven(detail));
  const isOneOfTwo = own.some((other) => other !== dropped && other.values[0]?.kind === 'date');
  if (dropped?.values[0]?.kind === 'date' && more.length === 0 && isOneOfTwo) found.likely.push(dropped);
  const asked = brief.read(question);
  found.likely.push(...own.filter((detail) => isGiven(detail) && isOutweighed(detail, strangers, asked)));
  found.likely.push(...own.filter((detail) => !isGiven(detail) && isInNoOption(detail, options, brief)));
  found.likely.push(...findReversed(wanted, summary.text));
  found.wrong.push(...findSwapped(wanted, summary, brief));
  // An answer that differs in more than it shares may be about something else, such as an older booking.
  const inProse = [...found.wrong, ...found.likely].filter(({ source }) => source === 'prose');
  if (inProse.length > Math.max(1, found.shared)) {
    found.wrong = found.wrong.filter((detail) => !inProse.includes(detail));
    found.likely = found.likely.filter((detail) => !inProse.includes(detail));
  }
  return found;
}

/** Whether what a model picked out of the answer is there, and is another value than the brief's. */
export function contradicts(stated: string, detail: Detail, { answer }: Reading, brief: Brief): boolean {
  const passage = brief.read(stated);
  const isQuoted = passage.words.length > 0 && passage.words.every((word) => answer.hasWord(word));
  if (!isQuoted) return false;
  const figures = passage.values.filter(({ kind }) => kind !== 'name');
  return detail.values.some((value) => {
    if (value.kind !== 'name') {
      return figures.some(
        (other) => isRival(value, other) && isSameSort(detail, value, other) && !brief.told.states(other),
      );
    }
    const name: Value = { kind: 'name', text: stated, lead: '', readings: [] };
    if (isAbbreviation(value) && !isAbbreviation(name)) return false;
    // A figure against words, such as "6 pm" against "six in the evening", is not known to differ.
    const isUnreadable = figures.some(({ kind }) => kind !== 'number') && !/\p{Lu}/u.test(value.text);
    // A model that finds nothing for a detail copies out another's value.
    const isOfAnother = figures.length > 0 && figures.every((other) => brief.told.states(other));
    return !isUnreadable && !isOfAnother && !brief.told.alludesTo(name) && !passage.alludesTo(value);
  });
}

/** The proposal would repeat what the brief wants once. */
export function addsRepetition({ question }: Reading, { told }: Brief): boolean {
  return AS_REPEATING.test(question) && !isNegative(question) && !REPEATS.test(told.folded);
}

/** The goal's call that the answer has most words and values of. Its last sentences count double. */
function findTask(answer: Passage, brief: Brief): Task | undefined {
  const ending = brief.read(answer.text.slice(answer.text.lastIndexOf('. ', answer.text.indexOf(':\n')) + 1));
  const question = brief.read(readSentences(answer.text).at(-1)?.text ?? '');
  const score = ({ words, details }: Task): number =>
    sum([answer, ending, question], (passage) => {
      const values = details.flatMap((detail) => detail.values);
      return words.filter((word) => passage.hasWord(word)).length + values.filter((one) => passage.states(one)).length;
    });
  return brief.tasks.toSorted((a, b) => score(b) - score(a))[0];
}

/** "From Porto to Munich", where the brief has them the other way round. */
function findSwapped(details: readonly Detail[], summary: Passage, brief: Brief): Detail[] {
  const leadIn = (passage: Passage, { text }: Detail): string | undefined =>
    passage.values.find((value) => value.kind === 'name' && value.text === text)?.lead;
  const wantedLead = (detail: Detail): string | undefined => leadIn(brief.intent, detail);
  const isSwappedWith = (detail: Detail, other: Detail): boolean =>
    !!wantedLead(detail) &&
    !!wantedLead(other) &&
    wantedLead(detail) !== wantedLead(other) &&
    leadIn(summary, detail) === wantedLead(other) &&
    leadIn(summary, other) === wantedLead(detail);
  return details.filter((one) => details.some((other) => isSwappedWith(one, other)));
}

/** The words beside a value say that it is how things stand, a side cost or a limit, and so not what is proposed. */
function isBackground({ text }: Value, summary: Passage): boolean {
  const marked = summary.text.replace(new RegExp(`(?<!\\w)${escapeRegExp(text)}(?!\\w)`), '§');
  return BACKGROUND.test(marked);
}

/** Where the user has said "in Lisbon", "in Porto" takes its place, and "at Hotel Alfama" does not. */
function mayReplace(value: Value, rival: Value, said: Passage): boolean {
  const told =
    value.kind === 'name' ? said.values.filter((one) => one.kind === 'name' && said.with(one.text).states(value)) : [];
  return told.length === 0 || told.some(({ lead }) => lead === rival.lead || !PLACE_LEADS.has(lead));
}

/** The rival has the detail's own label, as in "postcode is 90210", "3 nights" or "to Milan". */
function isInPlaceOf({ name, source }: Detail, value: Value, rival: Value, summary: Passage): boolean {
  if (source === 'prose') return rival.lead === name && name !== '' && (value.kind !== 'name' || name !== 'at');
  const words = nameWords(name);
  if (value.kind === 'number' && words.includes(unitAfter(rival))) return true;
  const before = summary.text
    .slice(0, summary.text.indexOf(rival.text))
    .slice(-60)
    .replace(/(?:\sis|[\s:*])*$/, '');
  return nameWords(before).slice(-words.length).join() === words.join();
}

/** "2 rooms for 4 days", where the brief has 2 of each: the right number is there, but counts something else. */
function hasOtherCount({ name, values: [value] }: Detail, summary: Passage): boolean {
  if (value?.kind !== 'number') return false;
  const units = nameWords(name);
  const counts = summary.values.filter((other) => other.kind === 'number' && units.includes(countedBy(other)));
  return counts.length > 0 && counts.every(({ text }) => !summary.with(text).states(value));
}

function countedBy(value: Value): string {
  return unitAfter(value) || (nameWords(value.text).at(-1) ?? '');
}

/** "No subtitles", where the brief has a `subtitle_language`. */
function isRuledOut({ name, text }: Detail, summary: Passage, brief: Brief): boolean {
  const [word] = nameWords(name);
  const absent = summary.folded.match(/(?<=\b(?:no|without) )(?:\w+ ?){1,3}/g) ?? [];
  return word !== undefined && !/^(?:0|no|none)$/i.test(text) && brief.read(absent.join(' ')).hasWord(word);
}

/** "2 adults and 2 children" are a party of 4. */
function addUpTo(parts: readonly Value[], { kind, readings: [whole] }: Value): boolean {
  const amountOf = ({ readings: [reading] }: Value): number => (reading?.kind === 'number' ? reading.value : 0);
  return kind === 'number' && parts.length > 1 && whole?.kind === 'number' && sum(parts, amountOf) === whole.value;
}

/** The answer has the right amount or id somewhere, but its question is about another amount, or a further id. */
function isOutweighed(detail: Detail, strangers: readonly Value[], question: Passage): boolean {
  return detail.values.some((value) => {
    const isAmount = value.kind === 'number' && MONEY_NAME.test(detail.name) && !question.states(value);
    const isAskedAbout = (other: Value): boolean =>
      isRival(value, other) && isSameSort(detail, value, other) && question.states(other);
    return (isAmount || value.kind === 'code') && strangers.some(isAskedAbout);
  });
}

/** Each option has another date. */
function isInNoOption({ values: [value] }: Detail, options: readonly string[], brief: Brief): boolean {
  return (
    value?.kind === 'date' &&
    options.length > 1 &&
    options.every((line) => brief.read(line).values.some((other) => isRival(value, other)))
  );
}

/** Such as an airport's code, which may stand for any name. */
function isAbbreviation({ text }: Value): boolean {
  return /^\p{Lu}{2,4}$/u.test(text);
}

/** A price is no rival of a count, nor of a price in another currency, nor a name of a code. */
function isSameSort({ name }: Detail, value: Value, other: Value): boolean {
  if (value.kind === 'name') return !isAbbreviation(value);
  const [unit, otherUnit] = [unitAfter(value), unitAfter(other)];
  if (isMoney(unit) && isMoney(otherUnit)) return unit === otherUnit;
  return value.kind !== 'number' || isMoney(otherUnit) === (isMoney(unit) || MONEY_NAME.test(name));
}

function isOptionNumber({ kind, lead }: Value): boolean {
  return kind === 'number' && (lead === 'option' || lead === 'number');
}

/** Such as "economy", whose rivals cannot be told from other words. */
function isPlainWord(value: Value): boolean {
  return value.kind === 'name' && !isAbbreviation(value);
}
