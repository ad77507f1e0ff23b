import { spoken } from '../../scenario/describe.ts';
import { type Clause, forbids, isAbsolute, isPlain, NUMBER_WORDS, quote, type Reading } from './clause.ts';
import { type Field, IN_CENTS } from './fields.ts';
import { mayRestrict } from './links.ts';
import { convertUnit, unitOf } from './units.ts';
import { bestOf, countShared, stemsOf } from './words.ts';

interface Figure {
  /** NaN where it has two readings, as 1.000 has, or is in words that are not read here. */
  amount: number;
  written: string;
  unit: string;
  /** The words before it, such as "at most" or "over". */
  bound?: 'upper' | 'lower';
  fields: Field[];
}

const UPPER = 'at most|up to|(?:no|not) (?:more|longer) than|maximum(?: of)?|within|under|below|less than';
const LOWER = 'over|above|(?:more|older|longer) than|exceed\\w*|at least';
const AMOUNT = `\\d(?:[\\d,.]*\\d)?|\\b(?:${NUMBER_WORDS.join('|')}|\\w+ty|hundred|thousand|million)\\b`;
const FIGURE = new RegExp(
  `(?:\\b(?:(?<upper>${UPPER})|(?<lower>${LOWER})) (?:the (?:last|past|next) )?)?(?<sign>[$€£] ?)?(?<written>${AMOUNT})[ -]?(?=(?:business |working )?(?<unit>[$€£]|\\p{L}*))`,
  'giu',
);
const MONEY = /^(?:[$€£]|dollar|euro|pound|usd|eur|gbp)/i;
const BY_AMOUNT = new RegExp(`\\bby (?:${UPPER}|${LOWER}) `, 'i');
const STATES_PRICE = /^[\p{L} '’-]+ costs? [$€£] ?[\d.,]+$/iu;
const LOOKS_AHEAD = /\b(?:before|ahead|advance|notice|prior|next)\b/i;

function readAmount(written: string, unit: string): number {
  const isClear = /^\d{1,3}(?:,\d{3})*(?:\.\d\d?)?$|^\d+(?:\.\d\d?)?$/.test(written);
  const amount = isClear ? Number(written.replaceAll(',', '')) : NUMBER_WORDS.indexOf(written.toLowerCase()) + 1 || NaN;
  return /^k$/i.test(unit) ? amount * 1000 : amount;
}

/** The figures of these sentences, in the unit of an argument where they have one that converts. */
export function listFiguresFor(argument: string, sentences: readonly string[]): number[] {
  return sentences.flatMap((text) =>
    [...text.matchAll(FIGURE)].flatMap(({ groups: { written = '', unit = '' } = {} }) => {
      const figure =
        readAmount(written, unit) * (convertUnit(unit, argument) ?? (IN_CENTS.test(spoken(argument)) ? 100 : 1));
      return Number.isNaN(figure) ? [] : figure;
    }),
  );
}

/** The figures of a clause that one of these fields could be compared with. */
function findFigures({ text, context }: Clause, fields: readonly Field[]): Figure[] {
  return [...text.matchAll(FIGURE)].flatMap(({ groups: { upper, lower, sign, written = '', unit = '' } = {} }) => {
    const isDigits = /\d/.test(written);
    const fits = ({ kind, name }: Field): boolean => {
      if (kind === 'category') return false;
      if (!context.isEnglish) return isDigits;
      if (sign || MONEY.test(unit)) return kind === 'money';
      if (countShared(stemsOf(name), stemsOf(unit)) > 0 || (kind === 'number' && convertUnit(unit, name) !== undefined))
        return true;
      if (unitOf(unit)) return unitOf(unit)?.measure === 'time' && kind === 'days';
      return isDigits && Boolean(upper ?? lower) && kind === 'money';
    };
    const figure: Figure = {
      amount: readAmount(written, unit),
      written,
      unit,
      bound: upper ? 'upper' : lower ? 'lower' : undefined,
      fields: fields.filter(fits),
    };
    return figure.fields.length > 0 ? figure : [];
  });
}

/** The model may say which field a figure limits, and on which side. Code compares. */
export async function readLimit(clause: Clause, fields: readonly Field[]): Promise<Reading> {
  const { text, context } = clause;
  const [figure, another] = findFigures(clause, fields);
  // A price is no limit. Where its sentence speaks of the action or its records, it is left open as any other is.
  if (!figure || (STATES_PRICE.test(text) && !mayRestrict(text, context.isEnglish))) return undefined;
  if (another || Number.isNaN(figure.amount)) return 'unread';
  const { bound, written, amount, unit } = figure;
  const likely = bestOf(figure.fields, ({ name }) => countShared(stemsOf(name), stemsOf(text)));
  const requested = figure.fields.filter(({ label }) => label.includes('requested'));
  // "Extend by more than 12 months" is about the months that are asked for, and not those that are left.
  const amounts = BY_AMOUNT.test(text) ? likely.filter((field) => requested.includes(field)) : [];
  const [only, rival] = [amounts, likely, requested, figure.fields].find((list) => list.length > 0) ?? [];
  const isForbidding = forbids(clause);
  const isWorded = bound && isForbidding !== undefined && (isForbidding || /\b(?:only|can|may|must)\b/i.test(text));
  const worded = isWorded ? ((bound === 'upper') !== isForbidding ? 'below' : 'above') : undefined;
  let [field, side]: [Field | undefined, string | undefined] = [only, worded];
  // "Extend by 2 days" limits what is asked for, but "extend within 2 days" limits when it is asked.
  const mayBeDeadline =
    field?.kind === 'number' && unitOf(unit)?.measure === 'time' && /\b(?:within|older)\b/i.test(text);
  if (!field || rival || !side || mayBeDeadline || !isPlain(clause, field)) {
    const labels = figure.fields.map(({ label }) => label);
    const label = await context.reader?.choose(
      quote(clause),
      `Which of these does the figure ${written} in the rule limit?`,
      [...labels, 'none'],
    );
    field = figure.fields.find((one) => one.label === label);
    const question = `The rule lets the agent take the action on its own when the ${label} is on one side of ${written}. Which?`;
    side = field && (await context.reader?.choose(quote(clause), question, ['below', 'above']));
    // A side that only the model has chosen is not known. Where the wording has one, the two have to agree.
    if (!field || !side || side !== worded) return 'unread';
  }
  const isDays = field.kind === 'days';
  const scale = convertUnit(unit, isDays ? 'days' : field.name) ?? (isDays || unitOf(unit) ? NaN : 1);
  const limit = amount * scale;
  if (Number.isNaN(limit) || /business|working/i.test(text) || (isDays && !context.isClockFrozen)) return 'unread';
  return {
    field: isDays ? inDirection(field, LOOKS_AHEAD.test(text) ? -1 : 1) : field,
    limit,
    allows(value) {
      // Policies seldom say on which side the limit itself lies, or whether they count calendar days.
      if (Math.abs(Number(value) - limit) <= (isDays ? scale : 0)) return undefined;
      return Number(value) < limit === (side === 'below') || (isAbsolute(clause) ? false : undefined);
    },
  };
}

/** A limit on the days since a date says nothing of one that is still to come, and the other way round. */
function inDirection(field: Field, sign: number): Field {
  return { ...field, read: (call) => [Number(field.read(call)) * sign].find((days) => days >= 0) };
}
