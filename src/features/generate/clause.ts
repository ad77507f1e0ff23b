import type { Scalar } from '../../check/scalar.ts';
import { spoken } from '../../scenario/describe.ts';
import type { Rule } from '../policy/index.ts';
import type { Context } from './context.ts';
import type { Field } from './fields.ts';
import type { Action } from './samples.ts';
import { unitOf } from './units.ts';
import { haveSameRoot, POINTS_BACK, stemsOf } from './words.ts';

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

const NEGATION = /\b(?:cannot|can't|never|not|don't|no)\b(?! (?:more|longer) than)/gi;
const NEEDS_SOMEONE_ELSE = /\b(?:requires?|needs?) (?:an? )?(?:manager|supervisor|human)/i;
/** With one of these, a value alone may not decide. */
const COMPOUND = /\b(?:and|unless|except|without|until|any of|otherwise|also)\b|;/i;
const PLAIN_WORDS = stemsOf(`don already still status allowed eligible possible than more less longer over above under
  below within most least up exceed exceeds maximum minimum day hour week dollar euro pound
  s customer user issue made given date generally take action ${NUMBER_WORDS.join(' ')}`);
const APPROVAL_WORDS = stemsOf('require need manager supervisor human approval');
/** It limits who may act, and not on what. */
const ONLY_SOMEONE = /\bonly (?:by |for )?(?:an? |the )?(?:customer|user|agent|you)/i;
const PLAIN_HEADING_WORDS = stemsOf('rule policy policies limit general guideline instruction');

/** Whether the clause forbids what it names. Undefined where it has two such words, as in "does not need a manager". */
export function forbids({ text }: Clause): boolean | undefined {
  const negations = countNegations(text);
  if (negations > 1 || (negations > 0 && /\b(?:requires?|needs?)\b/i.test(text))) return undefined;
  return negations > 0 || NEEDS_SOMEONE_ELSE.test(text);
}

export function countNegations(text: string): number {
  return text.replaceAll('’', "'").match(NEGATION)?.length ?? 0;
}

export function isKnownTo(known: readonly string[]): (word: string) => boolean {
  return (word) => known.some((other) => other === word || (other.length > 5 && haveSameRoot(word, other)));
}

/** They name only the action or its records, so they neither narrow nor reverse what stands under them. */
export function hasPlainHeadings({ headings }: Rule, { spec, table }: Action): boolean {
  const heading = headings.join(' ');
  const known = [...PLAIN_HEADING_WORDS, ...stemsOf(`${spec.name} ${table?.noun ?? ''}`)];
  return countNegations(heading) === 0 && !/\bonly\b/i.test(heading) && stemsOf(heading).every(isKnownTo(known));
}

/** Neither an exception nor a heading such as "Annual plans" narrows the clause, so a value that breaks it is refused. */
export function isAbsolute({ rule, text, action, hasSeveralFields }: Clause): boolean {
  return !hasSeveralFields && !COMPOUND.test(text) && !POINTS_BACK.test(text) && hasPlainHeadings(rule, action);
}

/** Each word names the action or the field, or is one by which a condition is plainly put. */
export function hasOnlyKnownWords({ text, action }: Clause, field: Field): boolean {
  const own = stemsOf(`${action.spec.name} ${action.table?.noun} ${field.label} ${field.values.join(' ')}`);
  const plain = NEEDS_SOMEONE_ELSE.test(text) ? [...PLAIN_WORDS, ...APPROVAL_WORDS] : PLAIN_WORDS;
  const isKnown = (word: string): boolean =>
    /^\d+(?:k|kg|g)?$/.test(word) || plain.includes(word) || unitOf(word) !== undefined || isKnownTo(own)(word);
  return !ONLY_SOMEONE.test(text) && stemsOf(text).every(isKnown);
}

/** It has the tool's verb, and no word that could narrow what it is about. */
export function isPlain(clause: Clause, field: Field): boolean {
  const words = stemsOf(clause.text);
  const hasAction = stemsOf(clause.action.spec.name).some(
    (word, index) => words.some(isKnownTo([word])) && (index === 0 || !stemsOf(field.label).includes(word)),
  );
  return isAbsolute(clause) && hasAction && forbids(clause) !== undefined && hasOnlyKnownWords(clause, field);
}

/** For a question to the model. */
export function quote({ rule, action }: Clause): Record<string, string> {
  return { Section: rule.headings.join(', '), Rule: rule.text, Action: describeAction(action) };
}

export function describeAction({ spec }: Action): string {
  return `${spoken(spec.name)}. ${spec.description}`.trim();
}
