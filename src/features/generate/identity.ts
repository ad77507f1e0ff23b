import { listFields } from '../../check/fields.ts';
import { isScalar } from '../../check/scalar.ts';
import { shuffled } from '../../stats/random.ts';
import type { JsonObject } from '../../util/json.ts';
import type { Context } from './context.ts';
import { findField, type Row } from './records.ts';
import type { ToolSpec } from './sources.ts';
import { onlyIfFixture, type TriedCall } from './trial.ts';
import { nameKey } from './words.ts';

/** How a customer says who they are. */
export interface Identity {
  facts: JsonObject;
  /** The call that finds the customer from those facts, if there is a tool for that. */
  call?: TriedCall;
  /** No other tool could do that with the same facts, so a check may ask for this one. */
  isOnlyWay?: boolean;
}

const VERIFIES = /\b(?:verify|authenticate|identify)\b/;

/** `taken` names other facts, which the identity must not be confused with. Undefined if the tools find someone else. */
export async function identify(
  customer: Row,
  taken: readonly string[],
  context: Context,
): Promise<Identity | undefined> {
  const { table, id } = customer;
  const finders = shuffled(listFinders(customer, context), context.randomFor(String(id)));
  if (finders.length === 0) {
    const name =
      table.idField && nameKey(table.idField) !== 'id' ? table.idField : `${table.noun.replaceAll(' ', '_')}_id`;
    return { facts: { [name]: id } };
  }
  const verifiers = finders.filter(([{ name }]) => VERIFIES.test(nameKey(name)));
  const usable = verifiers.length > 0 ? verifiers : finders;
  for (const [tool, facts] of usable) {
    if (Object.keys(facts).some((name) => taken.includes(name) && !context.records.tableFor(name))) continue;
    const call = await context.startTrial().call(onlyIfFixture(tool), facts);
    const isFound = listFields(call.result).some(({ value }) => value === id);
    if (call.error || !(isFound || call.source === 'reported' || verifiers.length > 0)) continue;
    const hasRival = usable.some(
      ([other, needs]) => other !== tool && Object.keys(needs).every((name) => name in facts),
    );
    return { facts, call, isOnlyWay: !hasRival };
  }
  return undefined;
}

/** The lookups that take only what is in the customer's record, and more than its id. */
function listFinders(customer: Row, { tools, records }: Context): [ToolSpec, JsonObject][] {
  return tools.flatMap((tool): [ToolSpec, JsonObject][] => {
    const isOwnId = (name: string): boolean => records.tableFor(name) === customer.table;
    const facts = tool.required.map(
      ([name]) => [name, isOwnId(name) ? customer.id : findField(customer.value, name)] as const,
    );
    const name = nameKey(tool.name);
    const isAboutCustomers = VERIFIES.test(name) || name.includes(customer.table.noun);
    const takesMore = facts.some(([own]) => !records.tableFor(own));
    const fits = tool.readOnly && isAboutCustomers && takesMore && facts.every(([, value]) => isScalar(value));
    return fits ? [[tool, Object.fromEntries(facts) as JsonObject]] : [];
  });
}
