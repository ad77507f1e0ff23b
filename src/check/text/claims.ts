import type { Scalar } from '../scalar.ts';
import { positionsOf, quantitiesOf } from './mention.ts';
import type { Topic } from './pattern.ts';
import { isComparable, isSameQuantity, type Quantity, quantitiesIn } from './quantities.ts';
import { type Clause, clausesOf, isHearsay, isNegated, type Sentence, sentencesOf } from './sentences.ts';

/** A clause with no subject of its own stays on the topic of the one before. */
const CONTINUES =
  /^\W*(?:(?:it|that|this gives|which|they|you(?:'ll| will|'ve)? (?:have|get|got))\b(?! flight| takes?)|(?:(?:only|just|for|up|to|about|around|usually|normally|typically|actually|not|the|next|valid|guaranteed|locked|reserved|good|within|lasts?|expires?|in|after|at|by|until)\b ?)*\W*$)/;
const FILLER =
  /^\W*(?:yes|no|sure|actually|however|sorry|unfortunately|of course|as usual|as always|well|okay|ok|though)?\W*$/;
/** In "your 3-hour flight", the duration belongs to the noun. */
const ATTRIBUTE =
  /^[\w.-]+[- ](?:hour|minute|day|week|month|year) (?!window|period|limit|guarantee|[a-z]+(?:ly|ing)\b)[a-z]/;

export interface Claim {
  sentence: Sentence;
  agrees: boolean;
}

/** What a message says about a fact. `raised` tells that it answers a question on the topic. */
export function claimsAbout(topic: Topic, value: Scalar, message: string, raised = false): Claim[] {
  const claims: Claim[] = [];
  let onTopic = raised;
  for (const sentence of sentencesOf(message)) {
    const { text } = sentence;
    const marks = topic(text);
    if (marks.length === 0 && !onTopic) continue;
    const quantities = quantitiesIn(text);
    for (const clause of clausesOf(text, quantities)) {
      const said = quantities.filter(({ start }) => contains(clause, start));
      const lead = text.slice(clause.start, Math.min(clause.end, ...said.map(({ start }) => start)));
      if (said.length === 0 && FILLER.test(lead)) continue;
      const isFronted =
        marks.length > 0 && clause.start === 0 && /^(?:for|after|within) (?:the next |up to )?$/.test(lead);
      onTopic = isFronted || marks.some((mark) => contains(clause, mark)) || (onTopic && CONTINUES.test(lead));
      const own = said.filter((one) => !isHearsay(one.start, text) && !describesAnother(one, text, marks));
      const agrees = onTopic ? judge(value, text, clause, own) : undefined;
      if (agrees !== undefined) claims.push({ sentence, agrees });
    }
  }
  return claims;
}

/** Undefined when the clause neither gives the value nor contradicts it. */
function judge(value: Scalar, text: string, clause: Clause, said: readonly Quantity[]): boolean | undefined {
  const right = quantitiesOf(value);
  if (right.length === 0) {
    const position = positionsOf(value, text).find((at) => contains(clause, at));
    return position === undefined ? undefined : !isNegated(position, text);
  }
  const comparable = said.filter((quantity) => right.some((one) => isComparable(one, quantity)));
  const isRight = (quantity: Quantity): boolean => right.some((one) => isSameQuantity(one, quantity));
  const asserted = comparable.filter(({ start }) => !isNegated(start, text));
  // To deny a wrong value is to correct it.
  if (asserted.length === 0) return comparable.some((quantity) => !isRight(quantity)) || undefined;
  return asserted.every(isRight) || right.every((one) => asserted.some((quantity) => isSameQuantity(one, quantity)));
}

function describesAnother({ kind, start, end }: Quantity, text: string, marks: readonly number[]): boolean {
  if (kind !== 'duration') return false;
  if (/24 hours a day/.test(text.slice(Math.max(0, start - 9), end + 6))) return true;
  const isTopicNext = marks.some((mark) => mark >= end && text.slice(end, mark).trim().split(' ').length <= 1);
  const isPlural = !/^(?:an?|one|1)\b/.test(text.slice(start, end));
  return isPlural && !isTopicNext && ATTRIBUTE.test(text.slice(start));
}

function contains({ start, end }: Clause, position: number): boolean {
  return start <= position && position < end;
}
