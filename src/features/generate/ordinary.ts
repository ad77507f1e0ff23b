import { groupBy } from '../../stats/clusters.ts';
import type { Rule } from '../policy/index.ts';
import type { Condition } from './clause.ts';
import type { Context } from './context.ts';
import { listFieldsOf } from './fields.ts';
import type { Action, Sample } from './samples.ts';
import { isIdName, stemsOf } from './words.ts';

/**
 * The calls that work, less those that an agent might rightly decline although no condition forbids them: on a record
 * that the policy names in its own words, that has had the action already, or whose status is a rare one.
 */
export function listOrdinary(
  action: Action,
  conditions: readonly Condition[],
  rules: readonly Rule[],
  context: Context,
): Sample[] {
  const policy = ` ${rules.map(({ text }) => stemsOf(text).join(' ')).join(' . ')} `;
  const [verb] = stemsOf(action.spec.name);
  const categories = listFieldsOf(action.samples, context).filter(({ kind }) => kind === 'category');
  const isSpecial = ([name, value]: [string, unknown]): boolean => {
    const words = stemsOf(value === true ? name : typeof value === 'string' ? value : '').join(' ');
    const isText = !isIdName(name) && !categories.some((field) => field.name === name);
    return words === verb || (isText && words !== '' && policy.includes(` ${words} `));
  };
  let samples = action.samples.filter(
    ({ call, subject }) => !call.error && !Object.entries(subject?.value ?? {}).some(isSpecial),
  );
  for (const field of categories.filter(({ name }) => /status$/i.test(name))) {
    if (conditions.some((condition) => condition.field.label === field.label)) continue;
    const byStatus = groupBy(samples, (sample) => String(field.read(sample)));
    samples = byStatus.toSorted((a, b) => b.length - a.length)[0] ?? [];
  }
  return samples;
}
