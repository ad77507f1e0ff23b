import { dirname, relative, resolve } from 'node:path';
import { globLibrary } from '../../../config/libraries.ts';
import { readTable } from '../../../config/table.ts';
import { readText } from '../../../config/text.ts';
import { InputError } from '../../../util/errors.ts';
import { isObject } from '../../../util/json.ts';
import { asFields, asList, type Fields } from '../../../wire/fields.ts';
import { checkCount, readItems } from '../read-items.ts';

const FILE = 'file://';
const DATA_FILE = /\.(?:ya?ml|jsonl?)$/i;
const TEXT_FILE = /\.(?:txt|md|j2)$/i;

/** A config's tests as promptfoo runs them: read from their files, with `defaultTest`, and once for each value of a list. */
export async function listTests(items: readonly unknown[], file: string): Promise<Fields[]> {
  const folder = dirname(file);
  const [config] = items;
  const isConfig = isObject(config) && ['tests', 'scenarios', 'defaultTest'].some((key) => key in config);
  const { tests, scenarios, defaultTest } = isConfig ? config : ({ tests: items } as Fields);
  const [defaults = {}] = await readEntries(defaultTest, folder);
  const all = await readEntries(tests, folder);
  for (const scenario of await readEntries(scenarios, folder)) {
    const shared = await readEntries(scenario.tests ?? {}, folder);
    const configs = await readEntries(scenario.config, folder);
    checkCount(all.length + configs.length * shared.length);
    all.push(...configs.flatMap((base) => shared.map((test) => merged(base, test))));
  }
  const expanded: Fields[] = [];
  for (const own of all.length > 0 ? all : [{}]) {
    const varsFiles = isObject(own.vars) ? [] : await readEntries(own.vars, folder);
    const test = { ...own, vars: Object.assign({}, asFields(own.vars), ...varsFiles) };
    const skipsDefaults = asFields(own.options).disableDefaultAsserts === true;
    expanded.push(...withEachValue(merged(skipsDefaults ? { ...defaults, assert: [] } : defaults, test)));
    checkCount(expanded.length);
  }
  return expanded;
}

/** What a `file://` value stands for. One that names code or several files stays as it is. */
export function withFileContent(value: unknown, folder: string): unknown {
  if (!isFileReference(value) || value.includes('*')) return value;
  const path = resolve(folder, value.slice(FILE.length));
  const name = relative(process.cwd(), path);
  if (TEXT_FILE.test(path)) return readText(path, name).trim();
  if (!DATA_FILE.test(path)) return value;
  const items = readItems(path, name);
  return items.length === 1 ? items[0] : items;
}

export function isFileReference(value: unknown): value is string {
  return typeof value === 'string' && value.startsWith(FILE);
}

function merged(base: Fields, test: Fields): Fields {
  return {
    ...base,
    ...test,
    description: test.description,
    vars: { ...asFields(base.vars), ...asFields(test.vars) },
    options: { ...asFields(base.options), ...asFields(test.options) },
    assert: [base.assert ?? [], test.assert ?? []].flat(),
  };
}

function withEachValue(test: Fields): Fields[] {
  if (asFields(test.options).disableVarExpansion) return [test];
  let all = [asFields(test.vars)];
  for (const [name, values] of Object.entries(asFields(test.vars))) {
    if (typeof asList(values)[0] !== 'string') continue;
    checkCount(all.length * asList(values).length);
    all = all.flatMap((vars) => asList(values).map((value) => ({ ...vars, [name]: value })));
  }
  return all.map((vars) => ({ ...test, vars }));
}

/** Entries that are written in place, or in the files that they name. */
async function readEntries(written: unknown, folder: string): Promise<Fields[]> {
  const entries: Fields[][] = [];
  for (const entry of [written ?? []].flat()) {
    const reference = isObject(entry) ? entry.path : entry;
    if (typeof reference !== 'string') entries.push([asFields(entry)]);
    else for (const path of filesNamed(reference, folder)) entries.push(await readEntryFile(path));
  }
  return entries.flat();
}

function filesNamed(reference: string, folder: string): string[] {
  const pattern = reference.replace(FILE, '');
  if (!DATA_FILE.test(pattern) && !/\.csv$/i.test(pattern)) {
    throw new InputError(
      `${reference} is not run or fetched. Save its tests as YAML, JSON or CSV, and name that file.`,
    );
  }
  const matches = /[*{]/.test(pattern) ? globLibrary().globSync(pattern, { cwd: folder, absolute: true }).sort() : [];
  return matches.length > 0 ? matches : [resolve(folder, pattern)];
}

async function readEntryFile(path: string): Promise<Fields[]> {
  const name = relative(process.cwd(), path);
  if (DATA_FILE.test(path)) return readItems(path, name).map(asFields);
  const { columns, rows } = await readTable(path, [], name);
  return rows.map((row) => {
    const cells = columns.map((column) => [column, row.get(column)] as const);
    const filled = (prefix: string): string[] =>
      cells.flatMap(([column, cell]) => (column.startsWith(prefix) && cell) || []);
    return {
      description: filled('__description')[0],
      ...(filled('__threshold').length > 0 && { threshold: filled('__threshold')[0] }),
      vars: Object.fromEntries(cells.filter(([column]) => !column.startsWith('__'))),
      assert: filled('__expected').map(assertionInCell),
    };
  });
}

/** A cell is `type: value`. Without a type, the whole output has to equal it. */
function assertionInCell(cell: string): Fields {
  const [, type = 'equals', value = cell] = /^([a-z-]+)(?:\([\d.]+\))?:(.*)$/s.exec(cell) ?? [];
  return { type: type === 'grade' ? 'llm-rubric' : type, value: value.trim() };
}
