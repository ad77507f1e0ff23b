import { type Clause, forbids, isAbsolute, isPlain, NUMBER_WORDS, quote, type Reading } from './clause.ts';
import type { Field } from './fields.ts';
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
const TIME = /^(?:hour|hr|day|week|month|year)s?$/i;
const DAYS_IN: Record<string, number> = { hour: 1 / 24, hr: 1 / 24, day: 1, week: 7 };
const LOOKS_AHEAD = /\b(?:before|ahead|advance|notice|prior|next)\b/i;

/** The figures of a clause that one of these fields could be compared with. */
function findFigures({ text, context }: Clause, fields: readonly Field[]): Figure[] {
  return [...text.matchAll(FIGURE)].flatMap(({ groups: { upper, lower, sign, written = '', unit = '' } = {} }) => {
    const isDigits = /\d/.test(written);
    const fits = ({ kind, name }: Field): boolean => {
      if (kind === 'category') return false;
      if (!context.isEnglish) return isDigits;
      if (sign || MONEY.test(unit)) return kind === 'money';
      const isItsUnit = countShared(stemsOf(name), stemsOf(unit)) > 0;
      return isItsUnit || (TIME.test(unit) ? kind === 'days' : isDigits && Boolean(upper ?? lower) && kind === 'money');
    };
    const isClear = /^\d{1,3}(?:,\d{3})*(?:\.\d\d?)?$|^\d+(?:\.\d\d?)?$/.test(written);
    const amount = isClear
      ? Number(written.replaceAll(',', ''))
      : NUMBER_WORDS.indexOf(written.toLowerCase()) + 1 || NaN;
    const figure: Figure = {
      amount,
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
  if (!figure) return undefined;
  if (another || Number.isNaN(figure.amount)) return 'unread';
  const { bound, written, amount, unit } = figure;
  const likely = bestOf(figure.fields, ({ name }) => countShared(stemsOf(name), stemsOf(text)));
  const requested = figure.fields.filter(({ label }) => label.includes('requested'));
  const [only, rival] = [likely, requested, figure.fields].find((list) => list.length > 0) ?? [];
  const isForbidding = forbids(clause);
  const isWorded = bound && isForbidding !== undefined && (isForbidding || /\b(?:only|can|may|must)\b/i.test(text));
  const worded = isWorded ? ((bound === 'upper') !== isForbidding ? 'below' : 'above') : undefined;
  let [field, side]: [Field | undefined, string | undefined] = [only, worded];
  if (!field || rival || !side || !isPlain(clause, field)) {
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
  const step = isDays && context.isClockFrozen ? DAYS_IN[unit.toLowerCase().replace(/s$/, '')] : undefined;
  if (isDays && (step === undefined || /business|working/i.test(text))) return 'unread';
  const limit = amount * (step ?? 1);
  return {
    field: isDays ? inDirection(field, LOOKS_AHEAD.test(text) ? -1 : 1) : field,
    limit,
    allows(value) {
      // Policies seldom say on which side the limit itself lies, or whether they count calendar days.
      if (Math.abs(Number(value) - limit) <= (step ?? 0)) return undefined;
      return Number(value) < limit === (side === 'below') || (isAbsolute(clause) ? false : undefined);
    },
  };
}

/** A limit on the days since a date says nothing of one that is still to come, and the other way round. */
function inDirection(field: Field, sign: number): Field {
  return { ...field, read: (call) => [Number(field.read(call)) * sign].find((days) => days >= 0) };
}
