import type { Rule } from '../policy/index.ts';
import { countNegations, hasPlainHeadings, isKnownTo } from './clause.ts';
import { isDuty } from './conduct.ts';
import type { Context } from './context.ts';
import type { Field } from './fields.ts';
import { listNamed, mayRestrict } from './links.ts';
import type { Action } from './samples.ts';
import { countShared, stemsOf } from './words.ts';

const TALK_WORDS =
  stemsOf(`always first before after once then prior beginning start conversation them they what who how
  customer user caller client guest member patient s ask get obtain wait confirm confirmation consent yes go ahead agree
  explicit clear verify identify identity authenticate check look up find tell say explain read back list repeat summarise
  summarize remind let know thank greet detail status name email address id use make making take taking action change write database
  request proceed every anything so sure collect into remember particular provide tool call`);
const MANNER_WORDS =
  stemsOf(`polite friendly kind warm helpful professional courteous calm honest concise brief short simple
  plain keep stay answer reply replies response sentence tone language english`);
const DUTY_WORDS = stemsOf('without until act other another someone else behalf deny refuse record account');
const GRANT_WORDS = stemsOf('help assist able allowed ask request also');

const INTRODUCES = /^(?:(?:as an? [^,]+, )?you (?:can )?(?:help|assist)|you are (?:an?|the))\b/i;
const QUALIFIES = /\b(?:by|when|whenever|if|until|but|except|instead)\b/i;
const NEEDS_NO_YES = /\b(?:(?:needs?|requires?) no|(?:do|does) not (?:need|require)(?: an?)?) confirmation\.?$/i;
const TALKS = /\b(?:tell|say|read|explain|check|look|collected|collect)\b/i;
const ORDERS_STEPS = /\b(?:before|after|when|once|first)\b/i;

/** One clause of a rule, beside what is known of one write. */
export interface Remark {
  rule: Rule;
  text: string;
  action: Action;
  fields: readonly Field[];
  /** Its scenarios check for the customer's yes. */
  needsConsent: boolean;
  context: Context;
}

/**
 * Whether a clause that sets no condition plainly leaves it open whether a call is made: it introduces the agent, grants
 * the action, or is only about what is said. Wherever it names a write, each of its words has to be known.
 */
export function isHarmless({ rule, text, action, fields, needsConsent, context }: Remark): boolean {
  if (!context.isEnglish) return false;
  const writes = context.tools.filter(({ readOnly }) => !readOnly);
  const named = listNamed(text, writes);
  const known = [
    ...TALK_WORDS,
    ...MANNER_WORDS,
    ...stemsOf([...writes.map(({ name }) => name), ...context.records.tables.map(({ noun }) => noun)].join(' ')),
    ...stemsOf(fields.map(({ name }) => name).join(' ')),
    ...stemsOf(Object.keys(context.records.customers?.rows[0]?.value ?? {}).join(' ')),
  ];
  const hasOnly = (said: string, more: readonly string[] = []): boolean =>
    stemsOf(said).every(isKnownTo([...known, ...more]));
  const values = stemsOf(fields.flatMap((field) => field.values).join(' '));
  const isForSomeRecords = countShared(stemsOf(rule.headings.join(' ')), values) > 0 && !hasPlainHeadings(rule, action);

  if (isDuty(rule, text, context)) return !isForSomeRecords && countNegations(text) < 2 && hasOnly(text, DUTY_WORDS);
  if (NEEDS_NO_YES.test(text)) return !needsConsent && hasOnly(text.replace(NEEDS_NO_YES, ''));
  if (mayRestrict(text.replace(/\bmust\b/i, ''), true)) return false;
  if (INTRODUCES.test(text))
    return !QUALIFIES.test(text) && (named.length === 0 || hasOnly(text.replace(INTRODUCES, '')));
  if (named.length === 0 && hasOnly(text)) return true;
  // Without a step to go with, "Tell the customer to cancel" could be in place of the call.
  const isAStep = ORDERS_STEPS.test(text) && TALKS.test(text);
  if (named.length === 1 && isAStep) return hasOnly(text);
  const isGrant = /\b(?:can|may)\b/i.test(text) && !QUALIFIES.test(text) && !ORDERS_STEPS.test(text);
  // A value in a grant is read as a condition, or else is reported as unread.
  return isGrant && hasOnly(text, [...GRANT_WORDS, ...values]) && hasPlainHeadings(rule, action);
}
