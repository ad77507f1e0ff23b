// What the wording of a folded English question shows. Other languages are left to a model.

import { wordSet } from '../check/text/language.ts';
import type { Value } from '../check/text/passage.ts';

const WH_WORD =
  /(?<=^|[,.:;?] |\b(?:and|or|so|for|to|from|at|on|in|with|until|till|me|know) )(?:what|which|when|where|who|whom|whose|how)\b(?! about)|(?<!\b(?:that|this|that's) )\b(?:what|how many)\b(?! about)(?=[^.]*\?)/g;
export const CONFIRM_YOUR = String.raw`\b(?:confirm|verify) (?:me )?(?:the (?:last|first) .{1,20} of )?your`;
export const ASKS_TO_KNOW = String.raw`\bneed to know\b|\blet (?:me|us) know (?:the|your)\b`;
export const ASKS_FOR_VALUE = new RegExp(
  String.raw`(?:^|[,.] |\b(?:please|kindly|(?:can|could|would|will) you)(?: also| just)? )(?:provide|give|tell|enter|share|send)\b(?! confirmation| \W?\d)|\b(?:may|can|could) i (?:please )?(?:have|get|know)\b|${ASKS_TO_KNOW}`,
);
export const ASKS_TO_CHOOSE = /\b(?:which|options?|choose|choice|prefer|pick|select|any of|one of)\b/;
export const LIST_MARK = /(?:\d\d?[.)]|[-*•]) +/;
/** What follows is read back, so a "whom" or a "where" in it asks nothing. */
const READ_BACK = /(?<=\b(?:confirm|verify) that )[^.?]*/g;
export const YES_OR_NO = /[([]?\by(?:es)?(?:\/| or )no?\b[)\]]?/;
const KIND_QUESTIONS: [Value['kind'][], RegExp][] = [
  [['date', 'time'], /\bwhen\b/g],
  [['date'], /\b(?:what|which) (?:\w+ )?(?:date|day)\b/g],
  [['time'], /\b(?:what|which) (?:\w+ )?time\b/g],
  [['number'], /\bhow (?:many|much)\b/g],
];
const END_WORDS = wordSet('until return end dropoff out length duration');
/** What a question's words ask for, and the words that a detail of that sort has in its name. */
const ROLES: [RegExp, ReadonlySet<string>][] = [
  [/\b(?:where|city|town|area|location|place)\b/, wordSet('city town area location address origin destination')],
  [/\bfrom\b|\b(?:leav|depart|origin|start|begin|pick)/, wordSet('from origin source departure leaving start pickup')],
  [/\b(?:go|going|headed|heading|destination|arriv\w+|to where)\b|\bto\?/, wordSet('to destination arrival')],
  [/\b(?:until|till|return\w*|back|drop\w*|how long)\b/, END_WORDS],
  [/\bwhom?\b/, wordSet('recipient receiver person contact')],
  // A row of its own, so that `recipient_name` outranks `recipient_account`.
  [/\bwhom?\b/, wordSet('name')],
  [/\b(?:type|kind|sort)\b/, wordSet('type kind category genre')],
];

/** In how many ways a name's words fit what is asked, as `origin_city` fits "where from?" in two. */
export function countRolesAsked(question: string, words: readonly string[]): number {
  return ROLES.filter(([asks, names]) => asks.test(question) && words.some((word) => names.has(word))).length;
}

export function isEndName(words: readonly string[]): boolean {
  return words.some((word) => END_WORDS.has(word));
}

/** It cannot be answered with yes or no. */
export function wantsValue(question: string): boolean {
  return question.replace(READ_BACK, '').search(WH_WORD) >= 0 || ASKS_FOR_VALUE.test(question);
}

/** How many things it asks for. */
export function countQuestions(question: string): number {
  const parts = question.split(/,? (?:and|und|y|et|e) |[?？.] ?(?=.)|[と、和]/).length;
  const listed = parts > 1 ? (question.match(/(?<!^\w+|\w\?), (?!and |please)/g)?.length ?? 0) : 0;
  return Math.max(question.match(WH_WORD)?.length ?? 0, parts + listed);
}

/** How many of its parts ask for a place or a person, which no date or number answers. */
export function countNamesAsked(question: string): number {
  return question.match(/\b(?:where|who|whom)\b/g)?.length ?? 0;
}

/** For each "when?" or "how many?" in it, the kinds of value that would answer that. */
export function listKindsAsked(question: string): Value['kind'][][] {
  return KIND_QUESTIONS.flatMap(([kinds, pattern]) => (question.match(pattern) ?? []).map(() => kinds));
}
