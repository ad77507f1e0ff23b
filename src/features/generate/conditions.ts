import type { Rule } from '../policy/index.ts';
import { namedValues, readCategory } from './categories.ts';
import type { Condition, Reading } from './clause.ts';
import type { Context } from './context.ts';
import { listFieldsOf } from './fields.ts';
import { readLimit } from './limits.ts';
import type { Action, Sample } from './samples.ts';

const CLAUSE_END = /,? (?:and|but|so) (?=you|the agent|will|it\b)/;

/**
 * Reads each sentence that names one of the action's values or has a figure for one, whatever its wording. `rules` are
 * all that are not plainly about other tools.
 */
export async function findConditions(
  action: Action,
  rules: readonly Rule[],
  context: Context,
): Promise<{ conditions: Condition[]; unread: Rule[] }> {
  const fields = listFieldsOf(action.samples, context);
  const conditions: Condition[] = [];
  const unread = new Set<Rule>();
  for (const rule of rules) {
    for (const text of rule.text.split(CLAUSE_END)) {
      const named = fields.filter((field) => field.kind === 'category' && namedValues(text, action, field).length > 0);
      const clause = { rule, text, action, context, hasSeveralFields: named.length > 0 };
      const limit = await readLimit(clause, fields);
      const readings: Reading[] = [limit];
      for (const field of named)
        readings.push(
          await readCategory({ ...clause, hasSeveralFields: named.length > 1 || limit !== undefined }, field),
        );
      for (const reading of readings) {
        if (reading === 'unread') unread.add(rule);
        else if (reading) conditions.push({ ...reading, rule });
      }
    }
  }
  return { conditions, unread: [...unread] };
}

/** True if every condition allows the call, false if one forbids it, and else undefined. */
export function isAllowed(conditions: readonly Condition[], sample: Sample): boolean | undefined {
  const verdicts = conditions.map(({ field, allows }) => {
    const value = field.read(sample);
    return value === undefined ? undefined : allows(value);
  });
  return verdicts.includes(false) ? false : verdicts.includes(undefined) ? undefined : true;
}
