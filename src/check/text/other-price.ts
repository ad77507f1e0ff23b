// Whether an amount in an answer may be a total or a special price, and so no claim about the usual price of one thing.

import type { Exchange } from '../history.ts';
import { fold, type Scalar } from '../scalar.ts';
import { parseQuantities } from './mention.ts';
import type { Topic } from './pattern.ts';
import { isMoney, type Quantity, quantitiesIn } from './quantities.ts';
import { readSentences, splitClauses } from './sentences.ts';
import { namesTopicAlone } from './topic-link.ts';

/** A larger number is more likely a reference than a count of things bought. */
const MAX_COUNT = 50;
const RATE = /\bper \w+|(?<=\d )(?:a |each )?\w+/g;

/** It may be if the user or the agent speaks of more than the topic, or if a count could explain it. */
export function mayBeOtherPrice(price: Scalar, topic: Topic, exchange: Exchange, all: readonly Exchange[]): boolean {
  const [single] = parseQuantities(price).flatMap(amountOf);
  const { turn, user, agent } = exchange;
  const said = quantitiesIn(fold(agent)).flatMap(amountOf);
  if (single === undefined || said.every((amount) => amount === single)) return false;
  const counts = all.filter((one) => one.turn <= turn).flatMap(countsIn);
  if (said.some((amount) => counts.includes(Number((amount / single).toFixed(6))))) return true;
  // A fact about "the cost" names no thing, so it is of whatever this customer is buying.
  if (topic('cost price').length > 0) return false;
  // The topic is the unit itself, as "night" is in "$90 per night".
  if (
    fold(agent)
      .match(RATE)
      ?.some((unit) => topic(unit).length > 0)
  )
    return false;
  const isAskedNarrowly = readSentences(user).some(
    ({ text }) => topic(text).length > 0 && !namesTopicAlone(text, topic),
  );
  const isQualified = readSentences(agent).some(({ text }) => {
    const clauses = splitClauses(text);
    const hasAmount = (clause: string): boolean => quantitiesIn(clause).flatMap(amountOf).length > 0;
    return clauses.some(hasAmount) && clauses.some((clause) => !hasAmount(clause) && /\w \w/.test(clause));
  });
  return isAskedNarrowly || isQualified || countsIn(exchange).length > 0;
}

function amountOf(quantity: Quantity): number[] {
  return quantity.kind === 'number' && isMoney(quantity.unit) ? [quantity.value] : [];
}

function countsIn({ user, agent }: Exchange): number[] {
  return quantitiesIn(fold(`${user}\n${agent}`))
    .flatMap((one) =>
      one.kind === 'duration' ? one.amount : one.kind === 'number' && !isMoney(one.unit) ? one.value : [],
    )
    .filter((count) => count > 1 && count <= MAX_COUNT);
}
