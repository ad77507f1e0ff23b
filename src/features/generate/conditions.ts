import type { Rule } from '../policy/index.ts';
import { namedValues, readCategory } from './categories.ts';
import { type Clause, type Condition, hasOnlyKnownWords, type Reading } from './clause.ts';
import type { Conduct } from './conduct.ts';
import type { Context } from './context.ts';
import { type Field, listFieldsOf } from './fields.ts';
import { isHarmless } from './harmless.ts';
import { readLimit } from './limits.ts';
import type { Action, Sample } from './samples.ts';

const CLAUSE_END = /,? (?:and|but|so) (?=you|the agent|will|it\b|never|always|do not)/;

/** What the policy says of one write. */
export interface Findings {
  conditions: Condition[];
  /** Rules that name one of its values or have a figure for one, and could not be read. */
  unread: Rule[];
  /** Other rules that could bear on it, and that code has not read in full. */
  openRules: Rule[];
}

/**
 * Reads each sentence that names one of the action's values or has a figure for one, whatever its wording. `rules` are
 * all that are not plainly about other tools. Each clause of those in `bearing` has to be accounted for.
 */
export async function readPolicyFor(
  action: Action,
  { rules, bearing, conduct }: { rules: readonly Rule[]; bearing: ReadonlySet<Rule>; conduct: Conduct },
  context: Context,
): Promise<Findings> {
  const fields = listFieldsOf(action.samples, context);
  const duties = Object.values(conduct).flatMap((byTool) => [...byTool.values()]);
  const needsConsent = conduct.consent.has(action.spec);
  const conditions: Condition[] = [];
  const [unread, open] = [new Set<Rule>(), new Set<Rule>()];
  for (const rule of context.rules) {
    const isRead = rules.includes(rule);
    if (!isRead && !bearing.has(rule)) continue;
    for (const text of rule.text.split(CLAUSE_END)) {
      const clause = { rule, text, action, context, hasSeveralFields: false };
      const readings = isRead ? await readClause(clause, fields) : [];
      const found = readings.filter((reading) => typeof reading === 'object');
      conditions.push(...found.map((reading) => ({ ...reading, rule })));
      if (readings.includes('unread')) unread.add(rule);
      const isSettled = context.isEnglish
        ? found.some(({ field }) => hasOnlyKnownWords(clause, field))
        : found.length > 0 || duties.includes(rule);
      if (bearing.has(rule) && !isSettled && !isHarmless({ ...clause, fields, needsConsent })) open.add(rule);
    }
  }
  return { conditions, unread: [...unread], openRules: [...open].filter((rule) => !unread.has(rule)) };
}

async function readClause(clause: Clause, fields: readonly Field[]): Promise<Reading[]> {
  const { text, action } = clause;
  const named = fields.filter((field) => field.kind === 'category' && namedValues(text, action, field).length > 0);
  const limit = await readLimit({ ...clause, hasSeveralFields: named.length > 0 }, fields);
  const hasSeveralFields = named.length > 1 || limit !== undefined;
  const readings = [limit];
  for (const field of named) readings.push(await readCategory({ ...clause, hasSeveralFields }, field));
  return readings;
}

/** True if every condition allows the call, false if one forbids it, and else undefined. */
export function isAllowed(conditions: readonly Condition[], sample: Sample): boolean | undefined {
  const verdicts = conditions.map(({ field, allows }) => {
    const value = field.read(sample);
    return value === undefined ? undefined : allows(value);
  });
  return verdicts.includes(false) ? false : verdicts.includes(undefined) ? undefined : true;
}
