// Whether an amount in an answer may be a total, and so no claim about the price of one thing.

import type { Exchange } from '../history.ts';
import { fold, type Scalar } from '../scalar.ts';
import { parseQuantities } from './mention.ts';
import type { Topic } from './pattern.ts';
import { isMoney, type Quantity, quantitiesIn } from './quantities.ts';
import { readSentences } from './sentences.ts';

/** A larger number is more likely a reference than a count of things bought. */
const MAX_COUNT = 50;
const JOINS = /\b(?:and|plus|with|including|together|both)\b|[&+]/;

/** It may be for several, as the turn has a count or it is a multiple by an earlier one, or the user asked of two things. */
export function mayBeTotal(price: Scalar, topic: Topic, exchange: Exchange, all: readonly Exchange[]): boolean {
  const [single] = parseQuantities(price).flatMap(amountOf);
  const { turn, user, agent } = exchange;
  const said = quantitiesIn(fold(agent)).flatMap(amountOf);
  if (single === undefined || said.every((amount) => amount === single)) return false;
  const isJoined = readSentences(user).some(
    ({ text }) => topic(text).length > 0 && JOINS.test(text.replace(/^\W*and\b/, '')),
  );
  if (isJoined || countsIn(exchange).length > 0) return true;
  const earlier = all.filter((one) => one.turn < turn).flatMap(countsIn);
  return said.some((amount) => earlier.includes(Number((amount / single).toFixed(6))));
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
