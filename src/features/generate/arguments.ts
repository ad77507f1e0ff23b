import { listFields } from '../../check/fields.ts';
import { isScalar, type Scalar } from '../../check/scalar.ts';
import { spoken } from '../../scenario/describe.ts';
import { DAY_MS } from '../../scenario/near-miss.ts';
import { pick, type Random, shuffled } from '../../stats/random.ts';
import { isObject, type Json, type JsonObject } from '../../util/json.ts';
import { asFields, asList, type Fields } from '../../wire/fields.ts';
import type { Context } from './context.ts';
import { IN_CENTS, ISO_DATE } from './fields.ts';
import { findField, objectsIn, type Row, type Table } from './records.ts';
import { isIdName, isMoneyName, nameKey } from './words.ts';

/** What one call is drawn from. */
export interface Draw {
  subject?: Row;
  /** The rows that the subject refers to, and its customer. */
  related: Row[];
  /** Another row of the subject's table, which lends new values such as an address. */
  donor?: Row;
  /** The arguments so far. */
  args: JsonObject;
  /** Counts the draws for one record, so that each figure near a limit is tried on it. */
  index: number;
  random: Random;
}

/** Gives a value for one argument, or undefined if this draw has none. */
export type ValueSource = (draw: Draw) => Json | undefined;

interface Argument {
  name: string;
  schema: Fields;
  table?: Table;
  /** Sentences of the policy about the tool. */
  sentences: readonly string[];
  /** A call can be tried, so a guess that is wrong will show. */
  isTried: boolean;
}

const PROBED_ROWS = 20;
const QUOTED = /(?<!\w)["'“‘]([^"'”’]{2,40})["'”’](?!\w)/g;
const EXAMPLE = /\b(?:such as|as in|e\.g\.,?|for example,?|like) ["'“]?([^\s"'”,;]*[^\s"'”,;.])/;
export const FREE_TEXT = /\b(?:reason|summary|note|message|comment|description|text)$/;

/** From the records, or else from the choices that the schema or the policy lists. */
export function findSource(argument: Argument, context: Context): ValueSource | undefined {
  const { name, schema } = argument;
  const item = schema.type === 'array' ? asFields(schema.items) : schema;
  const options = listOptions(argument, item);
  if (options.length > 0) return asSchemaWants(schema, () => options);
  if (isIdName(name) || context.records.tableFor(name)) return idSource(argument, context);
  return recordSource(argument, item, context.now);
}

/** For a value that is the customer's to choose. `figures` are the numbers in the tool's rules. */
export function findPlainSource(schema: Fields, now: Date, figures: readonly number[]): ValueSource | undefined {
  const { type, format, minimum = 1, maximum = Infinity, description = '' } = schema;
  if (type === 'boolean') return ({ random }) => random() < 0.5;
  if (type === 'integer' || type === 'number') {
    const near = [0, 1, 2]
      .map((step) => Number(minimum) + step)
      .concat(figures.flatMap((one) => [Math.ceil(one) - 1, Math.floor(one) + 1]));
    const fitting = [...new Set(near)].filter((value) => value >= Number(minimum) && value <= Number(maximum));
    // A second number is drawn at random, or both would always be on the same side of their limits.
    const isSecond = (args: JsonObject): boolean => Object.values(args).some((value) => typeof value === 'number');
    if (fitting.length === 0) return undefined;
    return ({ args, index, random }) => (isSecond(args) ? pick(fitting, random) : fitting[index % fitting.length]);
  }
  if (format !== 'date' && !/YYYY-MM-DD(?![ T]H)/i.test(String(description))) return undefined;
  return ({ args, random }) => {
    // A later argument, such as a return, gets a later day.
    const earlier = Object.values(args).filter((value) => /^\d{4}-\d\d-\d\d$/.test(String(value)));
    const from = earlier.length > 0 ? Date.parse(String(earlier.at(-1))) : now.getTime() + 7 * DAY_MS;
    const days = Array.from({ length: 14 }, (_, index) => new Date(from + (index + 1) * DAY_MS));
    const weekdays = days.filter((day) => day.getUTCDay() % 6 !== 0);
    return pick(weekdays, random).toISOString().slice(0, 10);
  };
}

export function findExampleSource({ examples, default: usual, description = '' }: Fields): ValueSource | undefined {
  const values = [...asList(examples), usual, EXAMPLE.exec(String(description))?.[1]].filter(isScalar);
  if (values.length === 0) return undefined;
  return ({ args, random }) => shuffled(values, random).find((value) => !Object.values(args).includes(value));
}

function listOptions({ name, sentences }: Argument, item: Fields): Scalar[] {
  if (item.enum || 'const' in item) return asList(item.enum ?? [item.const]).filter(isScalar);
  if (isIdName(name)) return [];
  const naming = sentences.filter((text) => nameKey(text).includes(nameKey(name)));
  const lists = [String(item.description ?? ''), ...naming].filter((text) => !EXAMPLE.test(text));
  const quoted = lists.map((text) => Array.from(text.matchAll(QUOTED), ([, option = '']) => option));
  return quoted.find((options) => options.length > 1) ?? [];
}

/** One of the values, or for a list one or two. */
function asSchemaWants(schema: Fields, listValues: (draw: Draw) => Scalar[]): ValueSource {
  return (draw) => {
    const values = shuffled([...new Set(listValues(draw))], draw.random);
    if (schema.type !== 'array' || values.length === 0) return values[0];
    return values.slice(0, draw.random() < 0.5 ? 1 : 2);
  };
}

function idSource({ name, schema, table }: Argument, { records }: Context): ValueSource | undefined {
  const key = nameKey(name).replace(/^new /, '');
  const own = records.tableFor(name);
  if (own) {
    return asSchemaWants(schema, ({ subject, related, args, random }) => {
      const isFree = ({ table: its, id }: Row): boolean => its === own && !Object.values(args).includes(id);
      const owner = subject && records.ownerOf(subject);
      const linked = (own === table ? [subject ?? []].flat() : related).filter(isFree);
      const owned = owner && linked.length === 0 ? records.ownedBy(owner).filter(isFree) : [];
      // A row of another customer's would make the request one to refuse.
      const shared = [pick(own.rows, random)].filter((row) => isFree(row) && !records.ownerOf(row));
      return ([linked, owned].find((rows) => rows.length > 0) ?? shared).map(({ id }) => id);
    });
  }
  if (!table) return undefined;
  const alternatives: ValueSource = ({ related, args, random }) => {
    const old = Object.entries(args).find(([other]) => nameKey(other) === key)?.[1];
    const replace = (id: Json): Scalar | undefined => {
      const siblings = related.flatMap((row) => listIds(row, key)).find((found) => found.id === id)?.siblings ?? [];
      return shuffled(siblings, random).find((other) => other !== id);
    };
    if (!Array.isArray(old)) return old === undefined ? undefined : replace(old);
    const replaced = old.map(replace);
    return replaced.every(isScalar) ? replaced : undefined;
  };
  const held = asSchemaWants(schema, ({ subject, related }) => {
    const owner = subject && records.ownerOf(subject);
    const holders = [subject ?? [], related.filter((row) => row === owner)].flat();
    return holders.flatMap((row) => listIds(row, key).map(({ id }) => id));
  });
  return key === nameKey(name) ? held : (draw) => alternatives(draw) ?? undefined;
}

/** For `payment method id`: fields of that name, and the `id` of each item under `payment_methods`. */
export function listIds({ value }: Row, key: string): { id: Scalar; object: JsonObject; siblings: Scalar[] }[] {
  return [...objectsIn(value)].flatMap(({ object, name, siblings }) => {
    const field = Object.keys(object).find((own) => nameKey(own) === key || nameKey(`${name} ${own}`) === key);
    const id = field && object[field];
    if (!field || !isScalar(id)) return [];
    return { id, object, siblings: siblings.map((other) => other[field]).filter(isScalar) };
  });
}

function recordSource({ name, schema, table, isTried }: Argument, item: Fields, now: Date): ValueSource | undefined {
  const rows = table?.rows.slice(0, PROBED_ROWS) ?? [];
  const key = nameKey(name).replace(/^new /, '');
  if (isMoneyName(name) && rows.some((row) => findAmount(row, name) !== undefined))
    return ({ subject }) => subject && findAmount(subject, name);
  if (FREE_TEXT.test(key) || !rows.some(({ value }) => findField(value, key) !== undefined)) return undefined;
  const [example] = rows.flatMap(({ value }) => findField(value, key) ?? []);
  if (ISO_DATE.test(String(example)) && !/birth|dob/.test(key)) {
    // Another record's date may be in the past.
    const day = findPlainSource({ format: 'date' }, now, []);
    return (draw) => `${day?.(draw)}${String(example).slice(10)}`;
  }
  if (item.type === 'object' && !isTried) return undefined;
  return ({ subject, donor }) => {
    const [own, lent] = [findField(subject?.value, key), findField(donor?.value, key)];
    if (!Array.isArray(lent)) return schema.type === 'array' ? undefined : withProperties(lent, item);
    const isAsLong = !Array.isArray(own) || own.length === lent.length;
    return isAsLong && schema.type === 'array' ? lent.map((one) => withProperties(one, item) ?? null) : undefined;
  };
}

/** In the argument's unit, as one of the two may be in cents. */
function findAmount({ value }: Row, argument: string): Scalar | undefined {
  const amounts = listFields(value).filter(
    ({ name, value: amount }) => isMoneyName(name) && typeof amount === 'number',
  );
  const found =
    amounts.find(({ name }) => Object.hasOwn(value, name)) ?? (amounts.length === 1 ? amounts[0] : undefined);
  const [isInCents, wantsCents] = [found?.name ?? '', argument].map((name) => IN_CENTS.test(spoken(name)));
  if (!found || isInCents === wantsCents) return found?.value;
  return isInCents ? Number(found.value) / 100 : Math.round(Number(found.value) * 100);
}

function withProperties(value: Json | undefined, { properties }: Fields): Json | undefined {
  if (!isObject(value) || !isObject(properties)) return value ?? undefined;
  return Object.fromEntries(Object.entries(value).filter(([key]) => key in properties)) as JsonObject;
}
