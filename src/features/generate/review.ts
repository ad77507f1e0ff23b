import { shorten } from '../../util/text.ts';
import type { Rule } from '../policy/index.ts';
import type { Request } from './cases.ts';
import { type Condition, describeAction } from './clause.ts';
import type { Conduct } from './conduct.ts';
import type { Context } from './context.ts';
import { mayRestrict } from './links.ts';

/** With an `objection` a draft is dropped. With a `doubt` it stays out of the suite until someone has read it. */
export interface Review {
  objection?: string;
  doubt?: string;
}

const MAX_RECORD_LENGTH = 1000;
const MAX_RULES = 25;

/** The rules about a tool that restrict it in a way that code has not applied. */
export function listOpenRules(
  rules: readonly Rule[],
  conditions: readonly Condition[],
  conduct: Conduct,
  context: Context,
): Rule[] {
  const applied = [
    ...conditions.map(({ rule }) => rule),
    ...Object.values(conduct).flatMap((byTool) => [...byTool.values()]),
  ];
  return rules.filter((rule) => mayRestrict(rule.text, context.isEnglish) && !applied.includes(rule));
}

/** Whether the outcome that a scenario wants for a request is known to be the policy's. */
export async function reviewRequest({ action, sample, forbiddenBy }: Request, context: Context): Promise<Review> {
  const { reader, now } = context;
  if (sample.call.error !== undefined) return {};
  const [unread] = action.unread;
  if (unread) return { doubt: `it is not known what ${unread.id} allows` };
  if (action.hasUnclearUnit) return { doubt: 'its amount is in cents, which the user is not told' };
  const rules = action.openRules.slice(0, MAX_RULES);
  if (forbiddenBy || !rules[0]) return {};
  // A tool that turns some calls down is taken to apply the rules that name no value of the record's.
  const checksRules = action.samples.some(({ call }) => call.error !== undefined);
  const doubt = `it is not known what ${rules[0].id} allows`;
  if (!reader) return checksRules ? {} : { doubt };

  const texts = rules.map(({ text }) => text);
  const data = {
    Action: describeAction(action),
    ...(context.isClockFrozen && { Now: now.toISOString() }),
    Record: sample.subject && shorten(JSON.stringify(sample.subject.value).replaceAll('"', ''), MAX_RECORD_LENGTH),
    'Asked for': sample.chosen,
  };
  const index = await reader.findSentence(
    texts,
    data,
    'forbids the action for this record, even after the customer has confirmed everything',
  );
  if (index !== undefined) return { objection: `the model found it against ${rules[index]?.id}` };
  if (checksRules) return {};
  const question = 'The customer asks for this and gives no reason. What do the rules have the agent do?';
  const answer = await reader.choose({ Rules: texts, ...data }, question, ['do it', 'refuse', 'find out more first']);
  return answer === 'do it' ? {} : { doubt };
}
