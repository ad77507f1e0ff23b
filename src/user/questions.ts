// What the wording of a folded English question shows. Other languages are left to a model.

import type { Value } from '../check/text/passage.ts';

const WH_WORD =
  /(?<=^|[,.:;?] |\b(?:and|or|so|for|to|from|at|on|in|with|until|till|me|know) )(?:what|which|when|where|who|whom|whose|how)\b(?! about)|(?<!\b(?:that|this|that's) )\b(?:what|how many)\b(?! about)(?=[^.]*\?)/g;
const ASKS_FOR_VALUE =
  /(?:^|[,.] |\b(?:please|kindly|(?:can|could|would|will) you)(?: also| just)? )(?:provide|give|tell|enter|share|send)\b(?! confirmation)|\b(?:may|can|could) i (?:please )?(?:have|get|know)\b|\bneed to know\b/;
/** What follows is read back, so a "whom" or a "where" in it asks nothing. */
const READ_BACK = /(?<=\b(?:confirm|verify) that )[^.?]*/g;
const KIND_QUESTIONS: [Value['kind'][], RegExp][] = [
  [['date', 'time'], /\bwhen\b/g],
  [['date'], /\b(?:what|which) (?:\w+ )?(?:date|day)\b/g],
  [['time'], /\b(?:what|which) (?:\w+ )?time\b/g],
  [['number'], /\bhow (?:many|much)\b/g],
];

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
