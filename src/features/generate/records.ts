import { listFields } from '../../check/fields.ts';
import { isScalar, type Scalar } from '../../check/scalar.ts';
import { isObject, type JsonObject } from '../../util/json.ts';
import { memo } from '../../util/memo.ts';
import { asList } from '../../wire/fields.ts';
import { isIdName, nameKey } from './words.ts';

export interface Table {
  /** In the singular, as in "order". */
  noun: string;
  idField?: string;
  rows: Row[];
  byId: Map<string, Row>;
  /** The fields that have a few values in words, such as a status. */
  categories: { name: string; values: Scalar[] }[];
}

export interface Row {
  table: Table;
  id: Scalar;
  value: JsonObject;
}

const MAX_CATEGORIES = 12;
const PROBED_ROWS = 5000;
const CATEGORY_NAME = /status|state|type|kind|tier|level|plan|class|category/i;
const CUSTOMERS = /\b(?:user|customer|client|member|patient|guest|employee|student|subscriber)$/;
const CONTACT_FIELD = /\b(?:e ?mail|phone|mobile|birth|dob)\b/;

/** The state as tables whose rows refer to each other by their ids. */
export class Records {
  readonly tables: Table[];
  readonly customers: Table | undefined;
  readonly #tablesByName = new Map<string, Table | undefined>();
  /** For rows that do not name their customer, but are listed by one or lie within one. */
  readonly #holders = new Map<Row, Row>();
  #owned: Map<Row | undefined, Row[]> | undefined;

  constructor(state: JsonObject, policy: readonly string[]) {
    this.tables = Object.entries(state).flatMap(([name, value]) => toTable(name, value) ?? []);
    this.customers = findCustomers(this.tables, policy);
    const customers = this.customers?.rows ?? [];
    for (const name of new Set(customers.flatMap(({ value }) => Object.keys(value)))) {
      const held = customers.flatMap((holder) => asList(holder.value[name]).map((item) => [item, holder] as const));
      const table = this.tables.some(({ noun }) => noun === nameKey(name))
        ? undefined
        : toTable(
            name,
            held.map(([item]) => item),
          );
      if (table) this.tables.push(table);
      for (const [index, row] of table?.rows.entries() ?? []) this.#holders.set(row, held[index]?.[1] as Row);
    }
    for (const holder of customers) for (const row of this.referencedBy(holder)) this.#holders.set(row, holder);
  }

  /** The table whose ids an argument or a field holds. */
  tableFor(name: string): Table | undefined {
    return memo(this.#tablesByName, name, () => {
      const key = nameKey(name).replace(/^(?:from|to|source|destination|target) (?=\w+ )/, '');
      const isOwn = ({ noun, idField = 'id' }: Table): boolean =>
        key === noun ||
        (isIdName(name) && (key.replace(/ \w+$/, '') === noun || (key !== 'id' && key === nameKey(idField))));
      return this.tables.find(isOwn);
    });
  }

  referencedBy(row: Row): Row[] {
    const rows = listFields(row.value).flatMap(({ name, value }) => this.tableFor(name)?.byId.get(String(value)) ?? []);
    return [...new Set(rows)].filter((other) => other !== row);
  }

  /** Also through one other row, as a payment belongs to the customer of its account. */
  ownerOf(row: Row): Row | undefined {
    const direct = (own: Row): Row | undefined =>
      [own, ...this.referencedBy(own)].find(({ table }) => table === this.customers) ?? this.#holders.get(own);
    return direct(row) ?? this.referencedBy(row).map(direct).find(Boolean);
  }

  /** Whether they refer to different rows of one table, as two people's records do. */
  haveOtherParents(a: Row, b: Row): boolean {
    const others = this.referencedBy(b);
    return this.referencedBy(a).some((row) => others.some((other) => other.table === row.table && other !== row));
  }

  ownedBy(customer: Row): Row[] {
    if (!this.#owned) {
      this.#owned = new Map();
      for (const row of this.tables.flatMap(({ rows }) => rows))
        memo(this.#owned, this.ownerOf(row), () => []).push(row);
    }
    return this.#owned.get(customer) ?? [];
  }
}

/** Each business has its own word for them, such as tenant or passenger, and may have a table of its staff too. */
function findCustomers(tables: readonly Table[], policy: readonly string[]): Table | undefined {
  const sentences = policy.map(nameKey);
  const served = tables.filter(({ noun, rows: [first] }) => {
    // An order can be verified too.
    const isOfPeople = Object.keys(first?.value ?? {}).some((name) => CONTACT_FIELD.test(nameKey(name)));
    const verbs = `help|assist${isOfPeople ? '|identify|verify|authenticate' : ''}`;
    const pattern = new RegExp(`\\b(?:${verbs}) (?:the |each |every |our )?${noun}\\b`);
    return sentences.some((sentence) => pattern.test(sentence));
  });
  if (served.length === 1) return served[0];
  return tables.find(({ noun }) => CUSTOMERS.test(noun)) ?? tables.find(({ noun }) => noun === 'account');
}

function toTable(name: string, value: unknown): Table | undefined {
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  const [key, first] = entries[0] ?? [];
  if (!isObject(first) || !entries.every(([, row]) => isObject(row))) return undefined;
  const names = Object.keys(first).filter((field) => isScalar(first[field]));
  const isUnique = (field: string): boolean => new Set(entries.map(([, row]) => row[field])).size === entries.length;
  const idField = Array.isArray(value)
    ? names.find((field) => isIdName(field) && isUnique(field))
    : names.find((field) => String(first[field]) === key);
  if (Array.isArray(value) && !idField) return undefined;
  const table: Table = { noun: nameKey(name), idField, rows: [], byId: new Map(), categories: [] };
  table.rows = entries.map(([own, row]) => ({ table, id: (idField && row[idField]) ?? own, value: row }));
  for (const row of table.rows) table.byId.set(String(row.id), row);
  table.categories = listCategories(table.rows);
  return table;
}

function listCategories(rows: readonly Row[]): Table['categories'] {
  const probed = rows.slice(0, PROBED_ROWS);
  return Object.keys(rows[0]?.value ?? {}).flatMap((name) => {
    const values = [...new Set(probed.map(({ value }) => value[name]))].filter(isScalar);
    const isInWords = values.every((value) => typeof value === 'boolean' || /^[\p{L} _()-]+$/u.test(String(value)));
    const repeats = values.length < probed.length || CATEGORY_NAME.test(name);
    return values.length > 0 && values.length <= MAX_CATEGORIES && isInWords && repeats && !isIdName(name)
      ? { name, values }
      : [];
  });
}

/** Each object at any depth, with the name that it is kept under and the others that are kept beside it. */
export function* objectsIn(
  value: unknown,
  name = '',
  siblings: readonly JsonObject[] = [],
): Generator<{ object: JsonObject; name: string; siblings: readonly JsonObject[] }> {
  if (typeof value !== 'object' || value === null) return;
  const entries = Object.entries(value);
  const items = entries.map(([, item]) => item);
  const isCollection = Array.isArray(value) || (items.length > 0 && items.every(isObject));
  if (!isCollection) yield { object: value as JsonObject, name, siblings };
  for (const [key, item] of entries) yield* objectsIn(item, isCollection ? name : key, isCollection ? items : []);
}

/** The value of the first field of this name, at any depth. */
export function findField(value: unknown, name: string): JsonObject[string] | undefined {
  const key = nameKey(name);
  for (const { object } of objectsIn(value)) {
    const found = Object.keys(object).find((field) => nameKey(field) === key);
    if (found !== undefined) return object[found];
  }
  return undefined;
}
