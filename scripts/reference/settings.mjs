import { alternativesOf, jsonSchemas, mappingsOf } from './json-schemas.mjs';
import { code, link, page, plain, table } from './markdown.mjs';

const schemaNote = (name) =>
  `For completion in an editor, the package has its JSON Schema as \`dist/schemas/${name}.json\`.`;

const INTRODUCTIONS = {
  project: `These are the settings of \`sparring.yaml\`. Paths are relative to the file, and \`\${NAME}\` or \`\${NAME:-default}\` [comes from the environment](scenarios.md#variables).`,
  scenario:
    'These are the fields of a scenario. [Write scenarios](../guide/scenarios.md) has examples, and [Scenario files and their sources](scenarios.md) says how the files are read.',
  release:
    'These are the settings of `release.yaml`. A rule has a `metric` and at least one limit. Shares go from 0 to 1. [Decide a release](../guide/release.md) has an example, and [Labels and the gate](release.md#how-a-rule-is-decided) says how a rule is decided.',
  prompts:
    "A simulated user's `prompts` names a YAML file with any of these keys. [Simulated users and models](simulated-users.md#prompts) lists the placeholders of each.",
  manner:
    "A simulated user's `manner` names a YAML file with these keys, which `sparring simulated-users --fit` writes.",
};

const MODEL = 'Model settings';
const TYPES = { string: 'text', integer: 'whole number', boolean: 'boolean', object: 'mapping' };

/** By file name, a page for each file that users write. */
export async function settingsPages() {
  const { schemas, unused } = await jsonSchemas();
  if (unused.length > 0) throw new Error(`No setting needs these entries of descriptions.mjs: ${unused.join(', ')}.`);
  return Object.fromEntries(
    Object.entries(schemas).map(([name, schema]) => [
      `${name}-file.md`,
      page(`The ${name} file`, [`${INTRODUCTIONS[name]} ${schemaNote(name)}`, ...sectionsOf(schema)]),
    ]),
  );
}

function sectionsOf(schema) {
  // A version repeats the settings of `system`, each of them optional.
  const all = [...mappingsOf(schema, [])].filter(({ path }) => !path.includes('versions'));
  // A mapping comes more than once where a file may hold it alone or in a list.
  const mappings = [...new Map(all.map((found) => [JSON.stringify(found), found])).values()];
  const model = mappings.find(({ path }) => path.at(-1) === 'goal_check')?.mapping;
  const modelRows = model ? rowsOf(model, []) : [];
  const topRows = rowsOf(mappings[0].mapping, []);
  const headings = new Map();
  const sections = mappings.flatMap(({ path, mapping }, index) => {
    const takesModel = model && Object.keys(model.properties).every((key) => key in mapping.properties);
    const stated = takesModel ? modelRows : path.length === 0 && index > 0 ? topRows : [];
    const rows = rowsOf(mapping, path).filter((row) => !stated.some((other) => String(other) === String(row)));
    const heading = headingOf(path, mapping, index);
    const earlier = headings.get(String(rows));
    if (rows.length === 0) return [];
    if (earlier) return [`## ${heading}`, `It has the keys of ${link(code(earlier), earlier)}.`];
    headings.set(String(rows), heading);
    return [
      heading && `## ${heading}`,
      takesModel && `It takes all ${link('model settings', MODEL)}, and these:`,
      settingsTable(rows),
    ];
  });
  const modelUsers =
    'A simulated user, its `goal_check`, the `judge` and `system.model` take these. [Models](simulated-users.md#models) has the rules.';
  return [...sections, ...(model ? [`## ${MODEL}`, modelUsers, settingsTable(modelRows)] : [])];
}

function headingOf(path, { properties }, index) {
  if (path.length === 0) return index === 0 ? '' : 'Second spelling';
  const [key, setting] = Object.entries(properties).find(([, { const: only }]) => only) ?? [];
  return key ? `${path.join('.')} with ${key} ${setting.const}` : path.join('.');
}

function rowsOf({ properties, required = [] }, path) {
  return Object.entries(properties)
    .filter(([key]) => key !== '$schema')
    .map(([key, setting]) => {
      if (!setting.description)
        throw new Error(`Describe ${[...path, key].join('.')}, in its schema or in descriptions.mjs.`);
      return [
        code(key),
        typeOf(setting),
        `${required.includes(key) ? '**Required.** ' : ''}${plain(setting.description)}`,
      ];
    });
}

function typeOf(setting) {
  const names = alternativesOf(setting).flatMap((form) => {
    const values = form.enum ?? ('const' in form ? [form.const] : undefined);
    if (values) return values.map(code);
    return [form.type ?? 'any'].flat().map((type) => (type === 'array' ? 'list' : (TYPES[type] ?? type)));
  });
  return [...new Set(names)].join(', ');
}

const settingsTable = (rows) => table(['Key', 'Value', 'Meaning'], rows);
