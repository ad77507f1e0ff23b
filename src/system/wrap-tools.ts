import { isObject, toJson } from '../base/json.ts';
import { caseIfAny } from '../conversation/case.ts';
import type { OutsideTool } from '../world/tool.ts';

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

type Method = (...args: unknown[]) => unknown;

/** How one kind of tool is run, and which of its parameters are the arguments that the model gave. */
interface Kind {
  method: string;
  fits(tool: Record<string, unknown>): boolean;
  argumentsOf(args: unknown[]): unknown;
}

const KINDS: Kind[] = [
  // LangChain validates the input before `_call`, and makes its ToolMessage after it.
  { method: '_call', fits: (tool) => 'lc_namespace' in tool, argumentsOf: ([input]) => named(input) },
  // The OpenAI Agents SDK passes a run's context, and then the arguments as JSON text.
  { method: 'invoke', fits: (tool) => tool.type === 'function', argumentsOf: ([, input]) => named(parsed(input)) },
  // The AI SDK.
  { method: 'execute', fits: () => true, argumentsOf: ([input]) => input },
];
/** An object with one of these is something that a framework runs. */
const RUNNING_METHODS = ['invoke', 'call', 'run', 'func', 'function', 'handler', 'callback', 'onInvokeHandoff'];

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
  if (!isList && KINDS.some(({ method, fits }) => method !== 'execute' && fits(tools as never))) {
    throw new TypeError('wrapTools takes a list of tools, or tools by name, and was given one tool. Put it in a list.');
  }
  const wrapped = entriesOf(tools).map(([key, tool]): [string, unknown] => {
    const kind = isObject(tool) && KINDS.find(({ method, fits }) => typeof tool[method] === 'function' && fits(tool));
    if (!kind && typeof tool !== 'function') return [key, unwrapped(key, tool)];
    // These frameworks offer a tool to the model under its own name, whatever key it is kept under.
    const name = isList || (kind && kind.method !== 'execute') ? nameOf(key, tool) : key;
    const isIn = (names: true | readonly PropertyKey[]): boolean =>
      names === true || names.includes(name) || (!isList && names.includes(key));
    const run = (kind ? (tool as Record<string, unknown>)[kind.method] : tool) as Method;
    const traits = { readOnly: isIn(readOnly), record: !isIn(live), wrappedAt, text: String(run) };
    if (!kind)
      return [key, Object.defineProperty(routed(name, run.bind(tools), traits, argumentsOf), 'name', { value: name })];
    const copy = Object.create(Object.getPrototypeOf(tool), {
      ...Object.getOwnPropertyDescriptors(tool),
      [kind.method]: {
        value: routed(name, run.bind(tool), traits, kind.argumentsOf),
        enumerable: true,
        writable: true,
        configurable: true,
      },
    });
    return [key, copy];
  });
  if (wrapped.length === 0 && !isList && Symbol.iterator in tools) {
    throw new TypeError('wrapTools takes a list of tools, or an object of tools by name, and not a Map or a Set.');
  }
  return (isList ? wrapped.map(([, tool]) => tool) : Object.fromEntries(wrapped)) as never;
}

/** With the methods of a class, which are not among its instance's own keys. */
function entriesOf(tools: object): [string, unknown][] {
  const names = new Set(Object.keys(tools));
  const isCollection = Symbol.iterator in tools;
  for (
    let from = Object.getPrototypeOf(tools);
    !isCollection && from && Object.getPrototypeOf(from);
    from = Object.getPrototypeOf(from)
  ) {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(from))) {
      if (name !== 'constructor' && typeof value === 'function') names.add(name);
    }
  }
  return [...names].map((name) => [name, (tools as Record<string, unknown>)[name]]);
}

function nameOf(key: string, tool: unknown): string {
  const { name, id } = tool as { name?: unknown; id?: unknown };
  const found = [name, id].find((candidate) => candidate && typeof candidate === 'string');
  if (found) return found as string;
  throw new TypeError(`wrapTools: the tool at ${key} has no name. Pass the tools by name, as in wrapTools({ book }).`);
}

/** Data, and tools that the provider or the client runs, pass through. A tool that would run unseen is refused. */
function unwrapped(key: string, tool: unknown): unknown {
  const isRunnable = (item: unknown): boolean =>
    isObject(item) && ['execute', ...RUNNING_METHODS].some((method) => typeof item[method] === 'function');
  const isLocal = isObject(tool) && ['computer', 'shell', 'editor', 'getTools'].some((field) => field in tool);
  const isToolDefinition =
    isObject(tool) && ['name', 'description', 'metadata', 'toolName'].some((field) => field in tool);
  const holdsTools = typeof tool === 'object' && tool !== null && Object.values(tool).some(isRunnable);
  if (!isLocal && !holdsTools && !(isToolDefinition && isRunnable(tool))) return tool;
  throw new TypeError(
    `wrapTools cannot wrap the tool at ${key}. It takes plain functions, and function tools of the AI SDK, the OpenAI Agents SDK and LangChain, in one flat list or object. Wrap the function that this tool calls instead.`,
  );
}

function routed(name: string, run: Method, traits: Omit<WrappedTool, 'call'>, recorded: Kind['argumentsOf']): Method {
  return (...args) => {
    const current = caseIfAny();
    // The tool gets its own arguments, and not their copy in JSON.
    return current
      ? current.callTool(name, { ...traits, call: () => lastOf(name, run(...args)) }, recorded(args))
      : run(...args);
  };
}

/** Goals name arguments, so those that come in order are recorded as `args`. */
function argumentsOf(args: unknown[]): unknown {
  if (args.length === 0) return {};
  return args.length === 1 && isObject(toJson(args[0])) ? args[0] : { args };
}

/** Both frameworks show the model a tool that takes one text as taking `input`. */
function named(input: unknown): unknown {
  return isObject(input) ? input : { input };
}

function parsed(input: unknown): unknown {
  try {
    return JSON.parse(String(input));
  } catch {
    return input;
  }
}

/** A tool may yield results on the way. The last counts, unless it returns one, as LangChain's do. */
async function lastOf(name: string, running: unknown): Promise<unknown> {
  const result = await running;
  if (isObject(result) && (result.lc_direct_tool_output === true || result.lg_name === 'Command')) {
    // Through JSON it would lose its class, and the graph would take it for text.
    const message = `The tool ${name} returns a LangChain message or command, which cannot be recorded. Leave the tool out of wrapTools, and wrap the function that it calls.`;
    throw Object.assign(new TypeError(message), { [Symbol.for('sparring.unsupportedTool')]: true });
  }
  if (!isObject(result) || !(Symbol.asyncIterator in result)) return result;
  const iterator = (result as AsyncIterable<unknown>)[Symbol.asyncIterator]();
  let last: unknown;
  for (let step = await iterator.next(); ; step = await iterator.next()) {
    if (step.done) return step.value ?? last;
    last = step.value;
  }
}
