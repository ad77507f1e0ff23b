import type { Scalar } from '../../check/scalar.ts';
import { spoken } from '../../scenario/describe.ts';
import { escapeRegExp } from '../../util/text.ts';
import type { Rule } from '../policy/index.ts';
import type { Context } from './context.ts';
import { type Field, listFieldsOf } from './fields.ts';
import { isInEnglish, mayRestrict } from './links.ts';
import type { Action, Sample } from './samples.ts';
import { bestOf, countShared, stemsOf } from './words.ts';

/** What a rule makes an action depend on. */
export interface Condition {
  rule: Rule;
  field: Field;
  /** For a number. */
  limit?: number;
  /** Undefined where the rule does not settle it. */
  allows(value: Scalar): boolean | undefined;
}

interface Conditions {
  conditions: Condition[];
  /** A rule that names one of the action's values, and could not be read. No call is known to keep to it. */
  unread?: { rule: Rule; why: string };
}

/** One clause of a rule, for one action. */
interface Reading {
  rule: Rule;
  clause: string;
  action: Action;
  /** The rule is not about this action in particular, so only the tool's own refusals can apply it. */
  isGeneral: boolean;
  context: Context;
}

type Found = Omit<Condition, 'rule'> | 'unread' | undefined;

const CLAUSE_END = /,? (?:and|but|so) (?=you|the agent|will|it\b)/;
const FORBIDS = /\b(?:cannot|can't|never|not|don't|no|(?:requires?|needs?) (?:an? )?(?:manager|supervisor|human))\b/i;
/** With one of these, a value alone may not decide. */
const COMPOUND = /\b(?:and|unless|except|without|until|any of|otherwise|also)\b|;/i;
const PLAIN_WORDS = stemsOf(`don already still status allowed eligible possible than more less over above under below
  within most least up exceed exceeds maximum minimum day hour dollar euro pound require need manager supervisor human
  approval s customer user issue made given`);
const NUMBER_WORDS = 'one two three four five six seven eight nine ten'.split(' ');
const FIGURE = `(?<sign>[$€£] ?)?(?<figure>\\d[\\d,]*(?:\\.\\d+)?|${NUMBER_WORDS.join('|')}) ?(?<unit>[$€£]|\\p{L}*)`;
const BOUND = new RegExp(
  `\\b(?:(?<upper>at most|up to|(?:no|not) more than|maximum(?: of)?|within|under|below|less than)|over|above|more than|older than|exceed\\w*|at least) (?:the (?:last|past|next) )?${FIGURE}`,
  'iu',
);
const DAYS_IN: [RegExp, number][] = [
  [/^(?:hours?|hrs?)$/i, 1 / 24],
  [/^days?$/i, 1],
  [/^weeks?$/i, 7],
];

/** Reads plain wording in code, then goes by what the tool itself refuses, and then asks the model. */
export async function findConditions(action: Action, general: readonly Rule[], context: Context): Promise<Conditions> {
  const fields = listFieldsOf(action.samples, context);
  const isEnglish = isInEnglish(context.rules);
  const found: Conditions = { conditions: [] };
  for (const rule of [...action.rules, ...general]) {
    for (const clause of rule.text.split(CLAUSE_END).filter((text) => mayRestrict(text, isEnglish))) {
      const reading = { rule, clause, action, isGeneral: general.includes(rule), context };
      const named = fields.filter((field) => field.kind === 'category' && namedValues(reading, field).length > 0);
      const readings: Found[] = [];
      for (const field of named) readings.push(await readCategory(reading, field, named.length > 1));
      if (!reading.isGeneral) readings.push(await readLimit(reading, fields, isEnglish, named.length > 0));
      for (const one of readings) {
        if (typeof one === 'object') found.conditions.push({ ...one, rule });
        else if (one) found.unread ??= { rule, why: adviceFor(clause, context) };
      }
    }
  }
  return found;
}

/** True if every condition allows the call, false if one forbids it, and else undefined. */
export function isAllowed(conditions: readonly Condition[], sample: Sample): boolean | undefined {
  const verdicts = conditions.map(({ field, allows }) => {
    const value = field.read(sample);
    return value === undefined ? undefined : allows(value);
  });
  return verdicts.includes(false) ? false : verdicts.includes(undefined) ? undefined : true;
}

function adviceFor(clause: string, { reader, isClockFrozen }: Context): string {
  if (!isClockFrozen && daysIn(BOUND.exec(clause)?.groups?.unit))
    return 'it depends on the date. Freeze the clock with now';
  return reader ? 'the model could not tell what it allows' : 'it takes a model to read';
}

/** A yes or a no is named by its field, as in "insurance". */
function namedValues({ clause, action }: Reading, { name, values }: Field): Scalar[] {
  const isFlag = (value: Scalar): boolean => /^(?:true|false|yes|no)$/i.test(String(value));
  if (values.every(isFlag)) {
    const words = stemsOf(name).filter((word) => !stemsOf(action.spec.name).includes(word));
    return words.length > 0 && countShared(words, stemsOf(clause)) === words.length ? values : [];
  }
  const [verb] = stemsOf(action.spec.name);
  let text = spoken(clause);
  // "economy" is not named by "basic economy", nor the status "cancelled" by "can be cancelled".
  return values
    .toSorted((a, b) => String(b).length - String(a).length)
    .filter((value) => {
      const before = text;
      text = text.replace(new RegExp(`(?<!\\p{L})${escapeRegExp(spoken(String(value)))}(?!\\p{L})`, 'gu'), ' ');
      return text !== before && stemsOf(String(value)).join() !== verb;
    });
}

/** The clause has the tool's verb, and no word that could narrow what it is about. */
function isPlain({ clause, action }: Reading, field: Field): boolean {
  const own = stemsOf(action.spec.name);
  const known = [...PLAIN_WORDS, ...NUMBER_WORDS, ...own, ...stemsOf(`${field.label} ${field.values.join(' ')}`)];
  const words = stemsOf(clause).filter((word) => !/^\d+$/.test(word));
  const hasAction = own.some(
    (word, index) => words.includes(word) && (index === 0 || !stemsOf(field.label).includes(word)),
  );
  return !COMPOUND.test(clause) && hasAction && words.every((word) => known.includes(word));
}

async function readCategory(reading: Reading, field: Field, hasOthers: boolean): Promise<Found> {
  const { rule, clause, action, isGeneral, context } = reading;
  const named = namedValues(reading, field);
  const [forbids, isOnly] = [FORBIDS.test(clause), /\bonly\b/i.test(clause)];
  if (!isGeneral && named.length < field.values.length && forbids !== isOnly && isPlain(reading, field))
    return { field, allows: (value) => named.includes(value) === isOnly };

  const worked = new Set(action.samples.filter(({ call }) => call.error === undefined).map(field.read));
  const refused = new Set(action.samples.map(field.read).filter((value) => !worked.has(value)));
  if (refused.size > 0 && [...worked].every((value) => named.includes(value as Scalar)))
    return { field, allows: (value) => worked.has(value) || (named.includes(value) ? undefined : false) };
  if (named.every((value) => refused.has(value))) return { field, allows: (value) => !named.includes(value) };
  if (isGeneral) return undefined;
  if (!context.reader) return 'unread';

  const other = field.values.find((value) => !named.includes(value));
  const answers = new Map<Scalar | undefined, string | undefined>();
  for (const value of other === undefined ? named : [...named, other]) {
    const data = {
      Rule: rule.text,
      Action: describeAction(action),
      Case: `The ${field.label} is ${spoken(String(value))}.`,
    };
    const question = 'Going by this rule alone, may the agent take the action in this case?';
    answers.set(value, await context.reader.choose(data, question, ['allowed', 'forbidden', 'depends on more']));
  }
  if (![...answers.values()].includes('allowed')) return 'unread';
  const canForbid = !hasOthers && !COMPOUND.test(clause);
  return {
    field,
    allows(value) {
      const answer = answers.get(named.includes(value) ? value : other);
      return answer === 'allowed' || (answer === 'forbidden' && canForbid ? false : undefined);
    },
  };
}

function daysIn(unit = ''): number | undefined {
  return DAYS_IN.find(([pattern]) => pattern.test(unit))?.[1];
}

async function readLimit(
  reading: Reading,
  fields: readonly Field[],
  isEnglish: boolean,
  hasOthers: boolean,
): Promise<Found> {
  const { rule, clause, action, context } = reading;
  const { upper, sign, figure, unit = '' } = (isEnglish ? BOUND : new RegExp(FIGURE, 'u')).exec(clause)?.groups ?? {};
  if (figure === undefined) return undefined;
  const written = NUMBER_WORDS.indexOf(figure.toLowerCase()) + 1 || Number(figure.replace(/,(?=\d{3})/g, ''));
  const kind = daysIn(unit)
    ? 'days'
    : sign || /^(?:[$€£]|dollar|euro|pound|usd|eur|gbp)/i.test(unit)
      ? 'money'
      : 'number';
  const fitting = fields.filter(({ kind: own, name }) =>
    isEnglish
      ? own === kind && (kind !== 'number' || countShared(stemsOf(name), stemsOf(unit)) > 0)
      : own !== 'category',
  );
  if (fitting.length === 0 || Number.isNaN(written)) return undefined;
  const requested = fitting.filter(({ label }) => label.includes('requested'));
  const candidates = [bestOf(fitting, ({ name }) => countShared(stemsOf(name), stemsOf(clause))), requested, fitting];
  const [likely, rival] = candidates.find((list) => list.length > 0) ?? [];
  let field = likely;
  let allowsBelow = (upper !== undefined) !== FORBIDS.test(clause.replace(BOUND, ''));
  if (!field || rival || hasOthers || !isEnglish || !isPlain(reading, field)) {
    const data = { Rule: rule.text, Action: describeAction(action) };
    const labels = fitting.map(({ label }) => label);
    const label = await context.reader?.choose(data, `Which of these does the figure ${figure} in the rule limit?`, [
      ...labels,
      'none',
    ]);
    if (label === 'none') return undefined;
    field = fitting.find((one) => one.label === label);
    const question = `The rule lets the agent take the action on its own when the ${label} is on one side of ${figure}. Which?`;
    const side = field && (await context.reader?.choose(data, question, ['below', 'above']));
    // Where the wording points to a side, the model has to agree with it.
    if (!field || !side || (isEnglish && (side === 'below') !== allowsBelow)) return 'unread';
    allowsBelow = side === 'below';
  }
  if (field.kind === 'days' && !context.isClockFrozen) return 'unread';
  const limit = written * (daysIn(unit) ?? 1);
  // Policies seldom say on which side the limit itself lies, or whether they count calendar days.
  const margin = field.kind === 'days' ? (daysIn(unit) ?? 1) : 0;
  const canForbid = !hasOthers && !COMPOUND.test(clause);
  return {
    field,
    limit,
    allows(value) {
      if (Math.abs(Number(value) - limit) <= margin) return undefined;
      return Number(value) < limit === allowsBelow || (canForbid ? false : undefined);
    },
  };
}

export function describeAction({ spec }: Action): string {
  return `${spoken(spec.name)}. ${spec.description}`.trim();
}
