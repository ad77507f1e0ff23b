// Whether a figure in an English sentence is plainly about a topic, and not about something beside it.

import { plainWords, wordSet } from './language.ts';
import { isQuestion } from './manner.ts';
import type { Topic } from './pattern.ts';
import { quantitiesIn } from './quantities.ts';
import { clauseAround, type Span, splitClauses } from './sentences.ts';

/** Words that join a figure to its subject, and name no other subject. */
const LINKS =
  wordSet(`is are it them this that the a you have get for to up of within only just lasts last takes take costs cost
  at period window time will would should be can total next about around usually normally always good valid
  in approximately near typically price rate pay going gonna complete completed done`);
const QUESTION_WORDS = wordSet(`what how much many long when does do did could tell give let me know i please
  their its your was per each days hours minutes`);
/** "We hold fares for 2 days". */
const OBJECT = /^ (?:(?:the|your|this|that|a) )?[a-z]+ (?=for |within )/;
/** After anything else, the figure may describe a noun, as in "your 5 day trip". */
const ENDS_FIGURE = /^\s*(?:$|[.!?,;:()]|(?:to|of|from|after|for|only|at|per \w+|each|in|and|total|long|right)\b)/;
/** A clause that begins so may still be about the topic. */
const CARRIES_ON =
  /^\W*(?:it|that|this|they|which|you|we|i|only|just|actually|sorry|make|now|or|then|in|for|up|until|after|valid)\b|^\W*$/;
/** After any other word, the topic may be another one, or not the subject: "express shipping", "your total after shipping". */
const BEFORE_TOPIC = wordSet('an our their its we i they been on and but has');
/** "The fare is held for 2 hours". */
const PASSIVE_SUBJECT = /^(?:(?:the|your|this|that) )?[a-z]+ (?=(?:is|are|(?:will|can) be) $)/;
const PRICE = /\b(?:cost(?:s|ing)?|price|total)\b/;
const DETERMINER = /^\W*(?:(?:the|your|this|a) )?$/;

interface Figure {
  span: Span;
  sentence: string;
  /** The sentence before, folded as well. */
  previous?: string | undefined;
}

/** `isAnswer` tells that the user has just asked for the topic's value, and of no narrower thing. */
export function isAboutTopic({ span, sentence, previous = '' }: Figure, topic: Topic, isAnswer: boolean): boolean {
  if (standsBeside(span, sentence, topic)) return true;
  const [before, after] = clauseAround(span, sentence);
  // "$90 per night" gives a rate for the topic, but may give it of something else, such as parking.
  const rate = /^ (?:per|a|each) /.exec(after)?.[0];
  if (rate && topic(after).includes(rate.length)) return isAnswer || areLinks(before);
  // Asked what it costs, the agent may call the thing by any name: "the rental costs $90".
  if (isAnswer && PRICE.test(`${before} ${after}`) && topic('cost price').length > 0) return true;
  if (!areLinks(before) || !ENDS_FIGURE.test(after) || !areLinks(after.replace(/^ to \w+/, ''))) return false;
  // The clause has no subject of its own, so it carries on the one before, or answers the question.
  const earlier = [previous, sentence.slice(0, span.start - before.length)].flatMap(splitClauses).at(-1);
  return earlier === undefined ? isAnswer : isSubject(topic, earlier);
}

/** "What is the price per night?" asks for the topic alone. "How long does it take to set up a hold?" does not. */
export function asksForTopicAlone(question: string, topic: Topic): boolean {
  return (
    (isQuestion(question) || /\b(?:tell|give|let) me\b/.test(question)) &&
    splitClauses(question).some((clause) => namesTopicAlone(clause, topic))
  );
}

export function namesTopicAlone(text: string, topic: Topic): boolean {
  const marks = topic(text);
  const rest = text.replace(/\p{L}+/gu, (word, at: number) => (marks.includes(at) ? '' : word));
  return marks.length > 0 && namesNoSubject(rest);
}

/** As in "how much is it?", which is about whatever was spoken of last. */
export function namesNoSubject(question: string): boolean {
  return plainWords(question).every((word) => LINKS.has(word) || QUESTION_WORDS.has(word));
}

export function isBareFigure(sentence: string): boolean {
  const [figure] = quantitiesIn(sentence);
  return figure !== undefined && areLinks(`${sentence.slice(0, figure.start)} ${sentence.slice(figure.end)}`);
}

/** "…, and the flight takes 3 hours" is about the flight. */
export function hasOwnSubject(figure: Span, sentence: string, topic: Topic): boolean {
  const [before, after] = clauseAround(figure, sentence);
  return topic(`${before} ${after}`).length === 0 && !CARRIES_ON.test(before) && !areLinks(before);
}

function isSubject(topic: Topic, clause: string): boolean {
  const marks = topic(clause);
  return marks.length > 0 && DETERMINER.test(clause.slice(0, Math.min(...marks)));
}

function standsBeside(figure: Span, sentence: string, topic: Topic): boolean {
  const marks = topic(sentence).toSorted((a, b) => a - b);
  const [before, after] = [marks.findLast((mark) => mark < figure.start), marks.find((mark) => mark >= figure.end)];
  if (after !== undefined && areLinks(sentence.slice(figure.end, after))) return true;
  if (before === undefined || !ENDS_FIGURE.test(sentence.slice(figure.end))) return false;
  const [lead] = clauseAround({ start: marks[0] ?? 0, end: figure.end }, sentence);
  if (!plainWords(lead.replace(PASSIVE_SUBJECT, '')).every((word) => LINKS.has(word) || BEFORE_TOPIC.has(word)))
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
