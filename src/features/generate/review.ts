import { shorten } from '../../util/text.ts';
import type { Rule } from '../policy/index.ts';
import type { Request } from './cases.ts';
import { describeAction } from './conditions.ts';
import type { Conduct } from './conduct.ts';
import type { Context } from './context.ts';
import { isInEnglish, mayRestrict } from './links.ts';

const MAX_RECORD_LENGTH = 1000;
const MAX_RULES = 25;

/** The rules about a request's tool that restrict it in a way that code has not applied. */
export function listOpenRules({ action }: Request, conduct: Conduct, context: Context): Rule[] {
  const applied = [
    ...action.conditions.map(({ rule }) => rule),
    ...Object.values(conduct).flatMap((rules) => [...rules.values()]),
  ];
  const isEnglish = isInEnglish(context.rules);
  return action.rules.filter((rule) => mayRestrict(rule.text, isEnglish) && !applied.includes(rule));
}

/** The rule, if any, that the model finds to forbid a request which the scenario would have the agent grant. */
export async function findObjection(request: Request, conduct: Conduct, context: Context): Promise<Rule | undefined> {
  const { reader, now } = context;
  const rules = listOpenRules(request, conduct, context).slice(0, MAX_RULES);
  if (!reader || rules.length === 0) return undefined;
  const { action, sample } = request;
  const index = await reader.findSentence(
    rules.map(({ text }) => text),
    {
      Action: describeAction(action),
      ...(context.isClockFrozen && { Now: now.toISOString() }),
      Record: sample.subject && shorten(JSON.stringify(sample.subject.value).replaceAll('"', ''), MAX_RECORD_LENGTH),
      'Asked for': sample.chosen,
    },
    'forbids the action for this record, even after the customer has confirmed everything',
  );
  return index === undefined ? undefined : rules[index];
}
