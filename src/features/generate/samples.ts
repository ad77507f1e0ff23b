import { isScalar } from '../../check/scalar.ts';
import { spoken } from '../../scenario/describe.ts';
import { pick, shuffled } from '../../stats/random.ts';
import { digest } from '../../util/digest.ts';
import { isObject, type JsonObject } from '../../util/json.ts';
import { memo } from '../../util/memo.ts';
import type { Fields } from '../../wire/fields.ts';
import type { Rule } from '../policy/index.ts';
import { type Draw, FREE_TEXT, findExampleSource, findPlainSource, findSource, type ValueSource } from './arguments.ts';
import type { Context } from './context.ts';
import { IN_CENTS } from './fields.ts';
import { listFiguresFor } from './limits.ts';
import { objectsIn, type Row, type Table } from './records.ts';
import type { ToolSpec } from './sources.ts';
import { canTry, type TriedCall } from './trial.ts';
import { isIdName, nameKey } from './words.ts';

/** A call that a customer might ask for, and what the tool made of it. */
export interface Sample {
  subject?: Row;
  /** The arguments that are the customer's to choose. The others are free text, or come from a search. */
  chosen: JsonObject;
  call: TriedCall;
}

/** A write, with calls of it. */
export interface Action {
  spec: ToolSpec;
  /** The table of the record that it acts on, and the argument that names that. */
  table?: Table;
  subjectArgument?: string;
  rules: Rule[];
  samples: Sample[];
  /** Only an argument's description says that it is in cents. */
  hasUnclearUnit: boolean;
  /** Why there are none. */
  problem?: string;
}

const SAMPLED_ROWS = 150;
const ROWS_PER_CATEGORY = 5;
const DRAWS_PER_ROW = 4;
/** A search may reach outside, so a tool without records is drawn for less often. */
const DRAWS_WITHOUT_ROW = 8;
const MAX_FIGURES = 6;
const INVENTED_SETS = 3;
export const ANY_TEXT = 'My plans have changed.';

export async function sampleAction(spec: ToolSpec, rules: Rule[], context: Context): Promise<Action> {
  const { records, now } = context;
  const named = spec.required.flatMap(([name]) => {
    const table = records.tableFor(name);
    return table ? { table, subjectArgument: name } : [];
  });
  const { table, subjectArgument } = named.find((one) => one.table !== records.customers) ?? named[0] ?? {};
  const hasUnclearUnit = spec.required.some(
    ([name, { description }]) => IN_CENTS.test(String(description)) && !IN_CENTS.test(spoken(name)),
  );
  const action: Action = { spec, table, subjectArgument, rules, samples: [], hasUnclearUnit };
  if (spec.required.every(([name]) => FREE_TEXT.test(nameKey(name))))
    return { ...action, problem: 'it has no argument that a goal could check' };

  const sentences = rules.map(({ text }) => text);
  let extraDraws = 0;
  const search = findSearch(spec, context);
  const sources = new Map<string, ValueSource>();
  const open: [string, Fields][] = [];
  // A new value is drawn after the one that it replaces.
  for (const [name, schema] of spec.required.toSorted(([a], [b]) => Number(/^new/.test(a)) - Number(/^new/.test(b)))) {
    const figures = [...new Set(listFiguresFor(name, sentences))].slice(0, MAX_FIGURES);
    const known = findSource({ name, schema, table, sentences, isTried: canTry(spec) }, context);
    const source = known ?? findPlainSource(schema, now, figures);
    if (!known && (schema.type === 'integer' || schema.type === 'number'))
      extraDraws = Math.max(extraDraws, 2 * figures.length);
    if (source) sources.set(name, source);
    else if (!FREE_TEXT.test(nameKey(name))) open.push([name, schema]);
  }
  const isSearchedFor = ([name]: [string, Fields]): boolean => !search || search.required.some(([own]) => own === name);
  const unknown = await addInvented(open.filter(isSearchedFor), spec, sources, context);
  if (unknown.length > 0) return { ...action, problem: describeUnknown(unknown, context) };

  const random = context.randomFor(spec.name);
  const seen = new Set<string>();
  const searched = new Map<string, Promise<TriedCall>>();
  for (const subject of table ? sampleRows(table, context) : [undefined]) {
    const related = subject ? [...records.referencedBy(subject), records.ownerOf(subject) ?? []].flat() : [];
    for (let index = 0; index < (table && !search ? DRAWS_PER_ROW : DRAWS_WITHOUT_ROW) + extraDraws; index++) {
      const donor = table && pick(table.rows, random);
      const chosen = drawArguments(sources, {
        subject,
        related,
        donor: donor === subject ? undefined : donor,
        args: {},
        index,
        random,
      });
      if (!chosen || seen.has(digest(chosen)) || (search && searched.size >= DRAWS_WITHOUT_ROW)) continue;
      seen.add(digest(chosen));
      const found = search ? await takeOffer(search, spec, chosen, searched, context) : {};
      if (!found) continue;
      for (const name of Object.keys(found)) delete chosen[name];
      const args = { ...Object.fromEntries(spec.required.map(([name]) => [name, ANY_TEXT])), ...found, ...chosen };
      action.samples.push({ subject, chosen, call: await context.startTrial().call(spec, args) });
    }
  }
  return withoutIdleCalls(action);
}

function describeUnknown(names: readonly string[], { reader }: Context): string {
  const advice = names.some(isIdName)
    ? 'No table of the state has such ids; add one, or name a file of records with --from'
    : `Give the schema examples${reader ? '' : ', or use a model'}`;
  return `nothing gives a value for ${names.join(', ')}. ${advice}`;
}

function drawArguments(sources: Map<string, ValueSource>, draw: Draw): JsonObject | undefined {
  for (const [name, source] of sources) {
    const value = source(draw);
    if (value === undefined) return undefined;
    draw.args[name] = value;
  }
  return draw.args;
}

/** Some at random, and some of each status or type, however rare. */
function sampleRows(table: Table, context: Context): Row[] {
  const rows = shuffled(table.rows, context.randomFor(table.noun));
  const ofEach = table.categories.flatMap(({ name, values }) =>
    values.flatMap((value) => rows.filter((row) => row.value[name] === value).slice(0, ROWS_PER_CATEGORY)),
  );
  return [...new Set([...rows.slice(0, SAMPLED_ROWS), ...ofEach])];
}

/** A lookup that takes some of the write's arguments and no id, as a search for flights does before a booking. */
function findSearch(write: ToolSpec, { tools }: Context): ToolSpec | undefined {
  const takes = ([name]: [string, Fields]): boolean => !isIdName(name) && write.required.some(([own]) => own === name);
  return tools.find((tool) => tool.readOnly && canTry(tool) && tool.required.length > 0 && tool.required.every(takes));
}

/** The write's other arguments, from the first offer of the search. Undefined if it has none. */
async function takeOffer(
  search: ToolSpec,
  write: ToolSpec,
  chosen: JsonObject,
  searched: Map<string, Promise<TriedCall>>,
  context: Context,
): Promise<JsonObject | undefined> {
  const args = Object.fromEntries(search.required.map(([name]) => [name, chosen[name] ?? null]));
  const { result, error } = await memo(searched, digest(args), () => context.startTrial().call(search, args));
  const others = write.required.map(([name]) => name).filter((name) => !(name in args));
  const offers = error ? [] : [...objectsIn(result)].map(({ object }) => object);
  const offer = offers.find((object) => others.some((name) => name in object)) ?? offers[0];
  if (!offer) return undefined;
  const offered = others.filter((name) => name in offer || !(name in chosen));
  return Object.fromEntries(offered.map((name) => [name, offer[name] ?? offer.name ?? ANY_TEXT]));
}

/** Gives the names that are still without values. An id is never made up. */
async function addInvented(
  open: readonly [string, Fields][],
  { name, description }: ToolSpec,
  sources: Map<string, ValueSource>,
  { reader }: Context,
): Promise<string[]> {
  const texts = open.filter(([own, { type }]) => type === 'string' && !isIdName(own));
  const sets: Fields[] = [];
  for (let round = 0; reader && texts.length === open.length && open.length > 0 && round < INVENTED_SETS; round++) {
    const values = await reader.ask(
      { Action: `${name}: ${description}`, Arguments: Object.fromEntries(texts), 'Used already': sets },
      'Give other values that a customer might choose for these arguments. Answer with one JSON object alone.',
      Object.fromEntries(texts.map(([own]) => [own, { type: 'string' }])),
      (fields) =>
        texts.every(([own]) => isScalar(fields[own]) && /^.{1,60}$/.test(String(fields[own]))) ? fields : undefined,
    );
    if (isObject(values)) sets.push(values);
  }
  const drawn = new WeakMap<Draw, Fields>();
  const setOf = (draw: Draw): Fields => drawn.get(draw) ?? drawn.set(draw, pick(sets, draw.random)).get(draw) ?? {};
  for (const [own, schema] of texts) {
    const source: ValueSource | undefined =
      sets.length > 0 ? (draw) => String(setOf(draw)[own]) : findExampleSource(schema);
    if (source) sources.set(own, source);
  }
  return open.map(([own]) => own).filter((own) => !sources.has(own));
}

/** A call that changes nothing leaves nothing to check. */
function withoutIdleCalls(action: Action): Action {
  const samples = action.samples.filter(({ call }) => call.error !== undefined || call.changes?.length !== 0);
  if (samples.some(({ call }) => call.error === undefined)) return { ...action, samples };
  const [first] = action.samples;
  const problem = !first
    ? 'no values were found that fit together'
    : samples[0]
      ? `it refused every call that was tried: ${samples[0].call.error}`
      : 'it changes nothing in the state';
  return { ...action, samples: [], problem };
}
