import { type OutsideTool, UNSUPPORTED } from '../tools/tool.ts';
import { isObject, toJson } from '../util/json.ts';
import { caseIfAny } from './case.ts';
import { findToolKind, type Method, runsUnseen, type ToolKind } from './tool-kinds.ts';

export interface WrapOptions<Name> {
  /** The tools that change nothing, or true for all. The others run only with `allow_live_writes: true`. */
  readOnly?: true | readonly Name[];
  /** The tools that always run and are never replayed, or true for all. */
  live?: true | readonly Name[];
}

/** One of the agent's own tools, as the engine gets it. */
export interface WrappedTool extends OutsideTool {
  /** Its stack shows which files wrapped the tool. */
  wrappedAt: Error;
  /** The source of the tool's function. */
  text: string;
}

/** Inside a run every call is asynchronous. */
type Wrapped<Tool> = Tool extends (...args: never[]) => Promise<unknown>
  ? Tool
  : Tool extends (...args: infer Args) => infer Result
    ? (...args: Args) => Result | Promise<Result>
    : Tool;

/**
 * Puts an app's own tools into the record and on cassettes: plain functions, and tools of the AI SDK, the OpenAI
 * Agents SDK and LangChain, by name or in a list. Outside a Sparring run they behave as before.
 */
export function wrapTools<Own extends object>(
  tools: Own,
  options: WrapOptions<Own extends readonly unknown[] ? string : keyof Own> = {},
): { [Name in keyof Own]: Wrapped<Own[Name]> } {
  const { readOnly = [], live = [] } = options as WrapOptions<PropertyKey>;
  const wrappedAt = new Error();
  const isList = Array.isArray(tools);
  if (findToolKind(tools)?.isNamed || (!isList && Symbol.iterator in tools)) {
    throw new TypeError('wrapTools takes a list of tools or an object of tools by name: not one tool, a Map or a Set.');
  }

  function wrap(key: string, tool: unknown): unknown {
    const kind = findToolKind(tool);
    if (!kind && typeof tool !== 'function') {
      if (!runsUnseen(tool)) return tool;
      throw new TypeError(
        `wrapTools cannot wrap the tool at ${key}. It takes plain functions, and function tools of the AI SDK, the OpenAI Agents SDK and LangChain, in one flat list or object. Wrap the function that this tool calls instead.`,
      );
    }
    const name = isList || kind?.isNamed ? requireName(key, tool) : key;
    const isIn = (names: true | readonly PropertyKey[]): boolean =>
      names === true || names.includes(name) || (!isList && names.includes(key));
    const run = (kind ? Reflect.get(tool as object, kind.method) : tool) as Method;
    const traits = { readOnly: isIn(readOnly), record: !isIn(live), wrappedAt, text: String(run) };
    const routed = route(name, run.bind(kind ? tool : tools), traits, kind ?? { argumentsOf });
    return kind ? withMethod(tool as object, kind, routed) : Object.defineProperty(routed, 'name', { value: name });
  }

  const wrapped = listKeys(tools).map((key) => [key, wrap(key, Reflect.get(tools, key))]);
  return (isList ? wrapped.map(([, tool]) => tool) : Object.fromEntries(wrapped)) as never;
}

/** With the methods of a class, which are not among its instance's own keys. */
function listKeys(tools: object): string[] {
  const parent: object | null = Object.getPrototypeOf(tools);
  if (Array.isArray(tools) || !parent || parent === Object.prototype) return Object.keys(tools);
  const methods = Object.entries(Object.getOwnPropertyDescriptors(parent))
    .filter(([name, { value }]) => name !== 'constructor' && typeof value === 'function')
    .map(([name]) => name);
  return [...new Set([...Object.keys(tools), ...methods, ...listKeys(parent)])];
}

function requireName(key: string, tool: unknown): string {
  const { name, id } = tool as { name?: unknown; id?: unknown };
  const found = [name, id].find((candidate) => candidate && typeof candidate === 'string');
  if (found) return found as string;
  throw new TypeError(`wrapTools: the tool at ${key} has no name. Pass the tools by name, as in wrapTools({ book }).`);
}

/** A copy of the same class, so that the app's original is left alone. */
function withMethod(tool: object, { method }: ToolKind, routed: Method): object {
  const original: Method = Reflect.get(tool, method);
  // The OpenAI Agents SDK finds a tool's input parser by the identity of `invoke`, so production has to get the original.
  const property =
    method === 'invoke' ? { get: () => (caseIfAny() ? routed : original) } : { value: routed, writable: true };
  const properties = {
    ...Object.getOwnPropertyDescriptors(tool),
    [method]: { ...property, enumerable: true, configurable: true },
  };
  return Object.create(Object.getPrototypeOf(tool), properties);
}

function route(
  name: string,
  run: Method,
  traits: Omit<WrappedTool, 'call'>,
  { argumentsOf, result }: Pick<ToolKind, 'argumentsOf' | 'result'>,
): Method {
  return (...args) => {
    const current = caseIfAny();
    if (!current) return run(...args);
    // The tool gets its own arguments, and not their copy in JSON.
    const call = (): Promise<unknown> => awaitLastResult(name, run(...args)).then(result?.toRecord);
    return current.callTool(name, argumentsOf(args), { ...traits, call }).then(result?.fromRecord);
  };
}

/** Goals name arguments, so those that come in order are recorded as `args`. */
function argumentsOf(args: unknown[]): unknown {
  if (args.length === 0) return {};
  return args.length === 1 && isObject(toJson(args[0])) ? args[0] : { args };
}

/** A tool may yield results on the way. The last counts, unless it returns one, as LangChain's do. */
async function awaitLastResult(name: string, running: unknown): Promise<unknown> {
  const result = await Promise.resolve(running).catch((error: unknown) => {
    // A replay would not ask, and a call that the user rejected would be recorded as made.
    throw Object(error).name === 'GraphInterrupt' ? unsupported(name, "calls LangGraph's interrupt()") : error;
  });
  if (isObject(result) && (result.lc_direct_tool_output === true || result.lg_name === 'Command')) {
    // Through JSON it would lose its class, and the graph would take it for text.
    throw unsupported(name, 'returns a LangChain message or command');
  }
  if (!isObject(result) || !(Symbol.asyncIterator in result)) return result;
  const iterator = (result as AsyncIterable<unknown>)[Symbol.asyncIterator]();
  let last: unknown;
  for (let step = await iterator.next(); ; step = await iterator.next()) {
    if (step.done) return step.value ?? last;
    last = step.value;
  }
}

function unsupported(name: string, does: string): Error {
  const message = `The tool ${name} ${does}, which cannot be recorded. Leave the tool out of wrapTools, and wrap the function that it calls.`;
  return Object.assign(new TypeError(message), { [UNSUPPORTED]: true });
}
