import { type Passage, unitAfter } from '../check/text/passage.ts';
import { isMoney } from '../check/text/quantities.ts';
import { sum } from '../stats/descriptive.ts';
import { splitSentences } from '../util/words.ts';
import type { Brief, Detail } from './brief.ts';

const BEFORE_CEILING =
  /\b(?:under|below|less than|(?:no|not|never|n't)\b[^.]{0,20}\b(?:more than|over|above)|at most|up to|max(?:imum)?|budget)(?: of| is|:)? ?$/;
/** A goal with no intent is described so: "price at most 300". */
const MONEY_ARGUMENT = /\b(?:price|fare|cost|total|amount|rate|fee) at most $/;
const EXCEPTION = /\b(?:if|unless|otherwise|but|prefer\w*|ideally)\b/i;

const PER_UNIT = /^ ?(?:an?|per|each|\/) ?[a-z]/;
const ADDS_FEE =
  /\d\W* (?:plus|\+) (?:an? )?\W*\d[\d.,]*(?: \w+){0,2} (?:fee|tax|charge|shipping|delivery)(?![^.?]*\b(?:waive|includ|free))/;
const OVER_BUDGET = /(?<!\bnot |n't )\b(?:over|above|exceeds) your (?:\w+ )?(?:budget|limit)\b/;

interface Ceiling extends Detail {
  amount: number;
  /** It is for a night or a head, so a total may be above it. */
  isPerUnit: boolean;
}

/** The most that the intent lets the user pay. Of several, the highest, as code cannot tell what each is for. */
export function findCeiling(brief: Brief): Ceiling | undefined {
  const ceilings = splitSentences(brief.intent.text).flatMap((text) => {
    const sentence = brief.read(text);
    return sentence.values.flatMap((value) => {
      const [reading] = value.readings;
      if (reading?.kind !== 'number' || EXCEPTION.test(text)) return [];
      const before = sentence.folded.slice(0, reading.start).replace(/(?:\p{Sc}|[a-z]{3} (?<=eur |usd |gbp ))$/u, '');
      const isCeiling = isMoney(reading.unit) ? BEFORE_CEILING.test(before) : MONEY_ARGUMENT.test(before);
      const isPerUnit = PER_UNIT.test(sentence.folded.slice(reading.end));
      return isCeiling
        ? {
            name: 'at most',
            text: value.text,
            values: [value],
            source: 'prose' as const,
            amount: reading.value,
            isPerUnit,
          }
        : [];
    });
  });
  return ceilings.sort((a, b) => b.amount - a.amount)[0];
}

/** Only if every price in it is above the ceiling: one may be for a leg, and another for the whole. */
export function isAbove(passage: Passage, { amount, isPerUnit }: Ceiling): boolean {
  if (OVER_BUDGET.test(passage.folded)) return true;
  const prices = listPrices(passage);
  if (!isPerUnit && prices.length === 2 && ADDS_FEE.test(passage.folded)) return sum(prices, (price) => price) > amount;
  if (isPerUnit && prices.length === 1 && /\btotal\b/.test(passage.folded)) return false;
  // The ceiling itself may be quoted back, with the sum by which the price exceeds it.
  const others = prices.includes(amount)
    ? prices.filter((price) => price !== amount && !prices.includes(price + amount))
    : prices;
  return others.length > 0 && others.every((price) => price > amount);
}

export function listPrices({ values }: Passage): number[] {
  return values.flatMap((value) =>
    isMoney(unitAfter(value)) && value.readings[0]?.kind === 'number' ? value.readings[0].value : [],
  );
}
