import { extname, resolve } from 'node:path';
import { listReadOnlyTools } from '../../agent/config.ts';
import { readDocument } from '../../config/document.ts';
import { choose, type Project } from '../../project/project.ts';
import { isLookup } from '../../record/tool-failure.ts';
import type { Tool } from '../../tools/tool.ts';
import { InputError } from '../../util/errors.ts';
import { isObject, type JsonObject, toJson } from '../../util/json.ts';
import { fromRoot } from '../../util/paths.ts';
import { asFields, asList, type Fields } from '../../wire/fields.ts';
import { type Rule, readRules, readStoredPolicy } from '../policy/index.ts';

/** A tool of the project's, or one that is known only by its schema. */
export interface ToolSpec {
  name: string;
  description: string;
  /** The schemas of the arguments that a call needs. */
  required: [name: string, schema: Fields][];
  readOnly: boolean;
  tool?: Tool;
}

export interface Sources {
  /** From the project's folder. */
  policyFiles: string[];
  rules: Rule[];
  /** The ids of the rules that a person has said to be in no scenario's way, now or before. */
  assumed: string[];
  tools: ToolSpec[];
  state: JsonObject;
}

const DATA_FILE = /^\.(?:json|ya?ml)$/i;

/** A JSON or YAML file holds tools' schemas or the backend's records. Any other is a prompt or a policy. */
export async function readSources(
  project: Project,
  from: readonly string[],
  assume: readonly string[],
): Promise<Sources> {
  const { root } = project;
  const files = from.map((file) => fromRoot(root, file));
  const named = files.filter(isText);
  const policyFiles = choosePolicyFiles(project, from);
  const stored = readStoredPolicy(root);
  const rules = readRules(policyFiles, root);
  if (named.length > 0 && rules.length === 0) throw new InputError(`There is no rule in ${named.join(' or ')}.`);
  const ids = rules.map(({ id }) => id);
  const unknown = assume.find((id) => !ids.includes(id));
  if (unknown) throw new InputError(`The policy has no rule ${unknown}. --assume takes the ids that a draft names.`);
  const assumed = ids.filter((id) => assume.includes(id) || stored?.assumed?.includes(id));

  const readOnly = listReadOnlyTools(choose(project.systems, 'version'), project.tools);
  const tools = new Map(
    Object.entries(project.tools).map(([name, tool]) => [
      name,
      { ...toSpec({ ...tool, name }), readOnly: readOnly.includes(name), tool } as ToolSpec,
    ]),
  );
  let state = project.rules.initialState;
  for (const file of files.filter((one) => !named.includes(one))) {
    const { value } = await readDocument(resolve(root, file), file);
    const listed = asList(isObject(value) ? value.tools : value).map((one) => asFields(asFields(one).function ?? one));
    if (listed.length > 0 && listed.every(({ name }) => typeof name === 'string') && listed.some(schemaOf)) {
      for (const spec of listed.map(toSpec).filter(({ name }) => !tools.has(name))) {
        tools.set(spec.name, { ...spec, readOnly: spec.readOnly || readOnly.includes(spec.name) });
      }
    } else if (isObject(value) && Object.values(value).some(holdsRecords)) {
      state = { ...(toJson(value) as JsonObject), ...state };
    } else {
      const message =
        "This is neither a list of tools' schemas nor tables of records, such as { orders: [...] }. Give a prompt or a policy as text or Markdown.";
      throw new InputError({ file, message });
    }
  }
  if (tools.size === 0 && rules.length === 0)
    throw new InputError("There is nothing to generate from. Name the agent's prompt, policy or tools with --from.");
  return { policyFiles, rules, assumed, tools: [...tools.values()], state };
}

/** The prompts and policies among `from`, or else those of last time, or else the agent's system prompt. */
export function choosePolicyFiles({ root, settings }: Project, from: readonly string[]): string[] {
  const named = from.map((file) => fromRoot(root, file)).filter(isText);
  const promptFile = asFields(settings.system.model).system_prompt_file;
  const usual = readStoredPolicy(root)?.files ?? (typeof promptFile === 'string' ? [promptFile] : []);
  return [...new Set(named.length > 0 ? named : usual)];
}

function isText(file: string): boolean {
  return !DATA_FILE.test(extname(file));
}

function holdsRecords(table: unknown): boolean {
  return typeof table === 'object' && table !== null && isObject(Object.values(table)[0]);
}

/** As OpenAI, Anthropic and MCP spell it. */
function schemaOf({ parameters, input_schema, inputSchema }: Fields): unknown {
  return parameters ?? input_schema ?? inputSchema;
}

function toSpec(fields: Fields): ToolSpec {
  const name = String(fields.name);
  const { properties, required } = asFields(schemaOf(fields));
  const declared = Object.entries(asFields(properties)).map(([key, schema]): [string, Fields] => [
    key,
    asFields(schema),
  ]);
  return {
    name,
    description: typeof fields.description === 'string' ? fields.description : '',
    required: required === undefined ? declared : declared.filter(([key]) => asList(required).includes(key)),
    readOnly:
      asFields(fields.annotations).readOnlyHint === true ||
      isLookup(name) ||
      /^(?:find|search|list)(?![a-z])/.test(name),
  };
}
