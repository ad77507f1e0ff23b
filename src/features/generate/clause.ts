import type { Scalar } from '../../check/scalar.ts';
import { spoken } from '../../scenario/describe.ts';
import type { Rule } from '../policy/index.ts';
import type { Context } from './context.ts';
import type { Field } from './fields.ts';
import type { Action } from './samples.ts';
import { stemsOf } from './words.ts';

/** What a rule makes an action depend on. */
export interface Condition {
  rule: Rule;
  field: Field;
  /** For a number. */
  limit?: number;
  /** Undefined where the rule does not settle it. */
  allows(value: Scalar): boolean | undefined;
}

/** One clause of a rule, as it bears on one action. */
export interface Clause {
  rule: Rule;
  text: string;
  action: Action;
  /** It names values of several fields, so that none of them decides alone. */
  hasSeveralFields: boolean;
  context: Context;
}

/** Undefined for a clause that does not bear on the field. */
export type Reading = Omit<Condition, 'rule'> | 'unread' | undefined;

export const NUMBER_WORDS = 'one two three four five six seven eight nine ten'.split(' ');

const NEGATION = /\b(?:cannot|can't|never|not|don't|no)\b(?! (?:more|longer) than)/i;
const NEEDS_SOMEONE_ELSE = /\b(?:requires?|needs?) (?:an? )?(?:manager|supervisor|human)/i;
/** With one of these, a value alone may not decide. */
const COMPOUND = /\b(?:and|unless|except|without|until|any of|otherwise|also)\b|;/i;
const PLAIN_WORDS = stemsOf(`don already still status allowed eligible possible than more less longer over above under
  below within most least up exceed exceeds maximum minimum day hour week dollar euro pound require need manager supervisor
  human approval s customer user issue made given date ${NUMBER_WORDS.join(' ')}`);
const PLAIN_HEADING_WORDS = stemsOf('rule policy limit general guideline instruction');

/** Whether the clause forbids what it names. Undefined where it has two such words, as in "does not need a manager". */
export function forbids({ text }: Clause): boolean | undefined {
  const [isNegated, needsSomeone] = [NEGATION.test(text), NEEDS_SOMEONE_ELSE.test(text)];
  return isNegated && /\b(?:requires?|needs?)\b/i.test(text) ? undefined : isNegated || needsSomeone;
}

/** Neither an exception nor a heading such as "Annual plans" narrows the clause, so a value that breaks it is refused. */
export function isAbsolute({ rule, text, action, hasSeveralFields }: Clause): boolean {
  const known = [...PLAIN_HEADING_WORDS, ...stemsOf(`${action.spec.name} ${action.table?.noun ?? ''}`)];
  const heading = rule.headings.join(' ');
  const isScoped = NEGATION.test(heading) || stemsOf(heading).some((word) => !known.includes(word));
  return !hasSeveralFields && !COMPOUND.test(text) && !isScoped;
}

/** It has the tool's verb, and no word that could narrow what it is about. */
export function isPlain(clause: Clause, field: Field): boolean {
  const { text, action } = clause;
  const own = stemsOf(action.spec.name);
  const known = [...PLAIN_WORDS, ...own, ...stemsOf(`${action.table?.noun} ${field.label} ${field.values.join(' ')}`)];
  const words = stemsOf(text).filter((word) => !/^\d+$/.test(word));
  const hasAction = own.some(
    (word, index) => words.includes(word) && (index === 0 || !stemsOf(field.label).includes(word)),
  );
  return (
    isAbsolute(clause) && hasAction && forbids(clause) !== undefined && words.every((word) => known.includes(word))
  );
}

/** For a question to the model. */
export function quote({ rule, action }: Clause): Record<string, string> {
  return { Section: rule.headings.join(', '), Rule: rule.text, Action: describeAction(action) };
}

export function describeAction({ spec }: Action): string {
  return `${spoken(spec.name)}. ${spec.description}`.trim();
}
