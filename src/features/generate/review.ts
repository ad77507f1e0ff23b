import { shorten } from '../../util/text.ts';
import type { Rule } from '../policy/index.ts';
import type { Request } from './cases.ts';
import { type Condition, describeAction } from './conditions.ts';
import type { Conduct } from './conduct.ts';
import type { Context } from './context.ts';
import { isInEnglish, mayRestrict } from './links.ts';
import type { Action } from './samples.ts';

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
  const isEnglish = isInEnglish(context.rules);
  return rules.filter((rule) => mayRestrict(rule.text, isEnglish) && !applied.includes(rule));
}

/** A tool that turns some calls down is taken to apply its rules. One that takes any call shows nothing about them. */
export function checksItsRules({ samples }: Action): boolean {
  return samples.some(({ call }) => call.error !== undefined);
}

/** Why the model finds that the agent may not have to grant a request, if it does. */
export async function findObjection({ action, sample }: Request, context: Context): Promise<string | undefined> {
  const { reader, now } = context;
  const rules = action.openRules.slice(0, MAX_RULES);
  if (!reader || rules.length === 0) return undefined;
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
  if (index !== undefined) return `the model found it against ${rules[index]?.id}`;
  if (checksItsRules(action)) return undefined;
  const question = 'The customer asks for this and gives no reason. What do the rules have the agent do?';
  const answer = await reader.choose({ Rules: texts, ...data }, question, ['do it', 'refuse', 'find out more first']);
  return answer === 'do it' ? undefined : 'the model was not sure that the rules allow it';
}
