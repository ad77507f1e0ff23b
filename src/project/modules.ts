import { relative } from 'node:path';
import type { CheckConfig, KnownTool } from '../check/input.ts';
import { importModule, resolveReference } from '../config/module.ts';
import { instanceProblem } from '../tools/fixture-state.ts';
import type { Hooks, Tools, Undoes } from '../tools/tool.ts';
import { InputError } from '../util/errors.ts';
import { isObject, type JsonObject, toJson } from '../util/json.ts';
import { nearest, suggest } from '../util/suggest.ts';

const TOOL_KEYS = [
  'apply',
  'call',
  'record',
  'readOnly',
  'undoes',
  'idempotent',
  'failed',
  'description',
  'parameters',
];
const HOOK_NAMES = ['setup', 'observe', 'teardown'];

export interface UserModule {
  file: string;
  /** What messages call the file. */
  name: string;
  exports: Record<string, unknown>;
}

export async function openModule(reference: string, root: string): Promise<UserModule> {
  const { file } = resolveReference(reference, root);
  const name = relative(root, file);
  return { file, name, exports: await importModule(file, name) };
}

/** The default export's entries, or without one the named exports. */
function listExports({ exports }: UserModule, except = ''): [string, unknown][] {
  if (isObject(exports.default)) return Object.entries(exports.default);
  return Object.entries(exports).filter(([name]) => name !== 'default' && name !== except);
}

export async function readTools(module: UserModule): Promise<{ tools: Tools; initialState: JsonObject }> {
  const entries = listExports(module, 'state');
  const names = entries.map(([name]) => name);
  const problems = entries.flatMap(([field, tool]) =>
    toolProblems(tool, names).map((message) => ({ file: module.name, field, message })),
  );
  const { state = {} } = module.exports;
  const given: unknown = typeof state === 'function' ? await state() : state;
  const initialState = toJson(given);
  const message = isObject(given) ? instanceProblem(given) : 'Must be an object.';
  if (message) problems.push({ file: module.name, field: 'state', message });
  if (entries.length === 0) {
    problems.push({ file: module.name, field: 'default', message: 'Export the tools by name, as one object.' });
  }
  if (problems.length > 0) throw new InputError(problems);
  return { tools: Object.fromEntries(entries) as Tools, initialState: initialState as JsonObject };
}

function toolProblems(tool: unknown, names: readonly string[]): string[] {
  const shape = 'A tool is { apply(state, args) } for a fixture, or { call(args) } to reach outside.';
  if (!isObject(tool)) return [shape];
  const unknownKeys = Object.keys(tool).filter((key) => !TOOL_KEYS.includes(key));
  const unknownUndone = readUndoes(tool).filter((undone) => !names.includes(undone.tool));
  return [
    ...((typeof tool.apply === 'function') === (typeof tool.call === 'function') ? [shape] : []),
    ...(['undefined', 'function'].includes(typeof tool.failed) ? [] : ['"failed" is a function of the result.']),
    ...(['undefined', 'boolean', 'string'].includes(typeof tool.idempotent)
      ? []
      : ['"idempotent" is true, false, or the name of the argument that holds the key.']),
    ...unknownKeys.map((key) => `Unknown key "${key}". ${suggest(key, TOOL_KEYS)}`),
    ...unknownUndone.map(({ tool }) => `It undoes "${tool}", which is not a tool. ${suggest(String(tool), names)}`),
  ];
}

export function readUndoes({ undoes }: { undoes?: unknown }): Undoes[] {
  return [undoes ?? []].flat().map((undone) => (typeof undone === 'string' ? { tool: undone } : (undone as Undoes)));
}

/** What scoring needs to know of the declared tools, and of those that the agent has of its own. */
export function knownTools(tools: Tools, agentTools: readonly string[] = []): Record<string, KnownTool> {
  const declared = Object.entries(tools).map(([name, tool]): [string, KnownTool] => {
    const properties = tool.parameters?.properties;
    const parameters = isObject(properties) ? Object.keys(properties) : undefined;
    return [
      name,
      { parameters, readOnly: tool.readOnly, idempotent: tool.idempotent, failed: tool.failed?.bind(tool) },
    ];
  });
  return Object.fromEntries([...agentTools.map((name) => [name, { isAgentsOwn: true }]), ...declared]);
}

export function readCheckers(module: UserModule): CheckConfig['checkers'] {
  const entries = [...Object.entries(module.exports), ...listExports(module)];
  return Object.fromEntries(entries.filter(([, value]) => typeof value === 'function')) as CheckConfig['checkers'];
}

export function readHooks(module: UserModule): Hooks {
  const entries = listExports(module).filter(([, value]) => typeof value === 'function');
  const hooks = entries.filter(([name]) => HOOK_NAMES.includes(name));
  const misspelt = entries
    .filter(([name]) => !HOOK_NAMES.includes(name) && nearest(name, HOOK_NAMES))
    .map(([field]) => ({ file: module.name, field, message: `This is not a hook. ${suggest(field, HOOK_NAMES)}` }));
  if (misspelt.length > 0) throw new InputError(misspelt);
  if (hooks.length === 0) throw new InputError({ file: module.name, message: 'Export setup, observe or teardown.' });
  return Object.fromEntries(hooks);
}
