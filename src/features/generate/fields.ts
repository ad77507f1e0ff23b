import { isScalar, type Scalar } from '../../check/scalar.ts';
import { spoken } from '../../scenario/describe.ts';
import { DAY_MS } from '../../scenario/near-miss.ts';
import type { JsonObject } from '../../util/json.ts';
import type { Context } from './context.ts';
import type { Row, Table } from './records.ts';
import { isIdName, isMoneyName } from './words.ts';

/** What of a call a rule can be about. */
interface Described {
  subject?: Row;
  chosen: JsonObject;
}

export interface Field {
  /** As in "order status" or "number of passengers". */
  label: string;
  /** The key in the record or among the arguments. */
  name: string;
  kind: 'category' | 'money' | 'number' | 'days';
  /** Of a category. */
  values: Scalar[];
  read(call: Described): Scalar | undefined;
}

export const IN_CENTS = /\b(?:cents|pence|minor units?)\b/i;
export const ISO_DATE = /^\d{4}-\d\d-\d\d/;

/** Of the arguments, of the record that the call acts on, and of that record's customer. */
export function listFieldsOf(samples: readonly Described[], { records, now }: Context): Field[] {
  const [{ subject, chosen } = { chosen: {} }] = samples;
  const ownerOf = (row?: Row): Row | undefined => row && records.ownerOf(row);
  const holders: [noun: string, table: Table | undefined, read: (call: Described) => JsonObject | undefined][] = [
    ['requested', undefined, (call) => call.chosen],
    [subject?.table.noun ?? '', subject?.table, (call) => call.subject?.value],
  ];
  const owner = ownerOf(subject);
  if (owner && owner !== subject) holders.push([owner.table.noun, owner.table, (call) => ownerOf(call.subject)?.value]);

  return holders.flatMap(([noun, table, holderOf]) => {
    const categories = table?.categories ?? [];
    const examples = table ? Object.assign({}, ...samples.map(holderOf)) : chosen;
    return Object.entries(examples).flatMap(([name, example]): Field[] => {
      const label = `${noun} ${spoken(name)}`;
      const raw = (call: Described): unknown => holderOf(call)?.[name];
      const plain = (call: Described): Scalar | undefined => [raw(call)].find(isScalar);
      const { values = [] } = categories.find((category) => category.name === name) ?? {};
      const field = { label, name, values, read: plain };
      if (values.length > 0) return [{ ...field, kind: 'category' }];
      if (typeof example === 'number' && IN_CENTS.test(spoken(name)))
        return [{ ...field, kind: 'money', read: (call) => Number(raw(call)) / 100 }];
      if (typeof example === 'number' && !isIdName(name))
        return [{ ...field, kind: isMoneyName(name) ? 'money' : 'number' }];
      if (Array.isArray(example))
        return [{ ...field, label: `number of ${label}`, kind: 'number', read: (call) => Object(raw(call)).length }];
      if (!ISO_DATE.test(String(example))) return [];
      const daysApart = (call: Described): number | undefined => {
        const written = String(raw(call));
        const time = Date.parse(/T[\d:.]+$/.test(written) ? `${written}Z` : written);
        return Number.isNaN(time) ? undefined : (now.getTime() - time) / DAY_MS;
      };
      return [{ ...field, label: `days between now and the ${label}`, kind: 'days', read: daysApart }];
    });
  });
}
