import type { ToolEvent } from '../record/record.ts';
import type { Json, JsonObject } from '../util/json.ts';
import { suggest } from '../util/suggest.ts';

/** Set by `wrapTools`, which may belong to another copy of this package, on its refusal of a result. */
export const UNSUPPORTED = Symbol.for('sparring.unsupportedTool');

/** Arguments, results and state are the user's own shapes, which we cannot know. */
// biome-ignore lint/suspicious/noExplicitAny: lets users annotate their own tools without casts
export type UserValue = any;

export interface ToolEnvironment {
  now: Date;
  context: JsonObject;
  conversationId: string;
  signal: AbortSignal;
}

/** Which earlier calls a successful call cancels. */
export interface Undoes {
  tool: string;
  /** A field that both calls share, in their arguments or results. Without it: every id-like field that they share. */
  by?: string;
}

interface ToolTraits {
  description?: string;
  /** The JSON Schema of the arguments, for models, MCP clients and `scenarios lint`. */
  parameters?: JsonObject;
  readOnly?: boolean;
  /** Replaces the usual rule for reading a failure from a result. Text gives the reason. */
  failed?(result: UserValue, args: UserValue): boolean | string | null | undefined;
  /** Whether the same call twice writes only once. Text names the argument that holds the idempotency key. */
  idempotent?: boolean | string;
  undoes?: string | Undoes | (string | Undoes)[];
}

/** Always runs, on this conversation's own state. Change `state` in place and return the result. */
export interface FixtureTool extends ToolTraits {
  apply(state: UserValue, args: UserValue, environment: ToolEnvironment): unknown;
}

/** Reaches outside. It is recorded and replayed, unless `record` is false. */
export interface OutsideTool extends ToolTraits {
  call(args: UserValue, environment: ToolEnvironment): unknown;
  record?: boolean;
}

export type Tool = FixtureTool | OutsideTool;

/** The default export of the tools module. Its named export `state` is the fixtures' initial state. */
export type Tools = Record<string, Tool>;

export interface ToolCall {
  name: string;
  args: Json;
  tool: Tool;
}

/** A result, or the `error` that the agent's call then throws. */
export interface ToolOutcome
  extends Partial<Pick<ToolEvent, 'source' | 'result' | 'error' | 'error_fields' | 'changes' | 'fault'>> {
  /** What a tool threw, if it is one that always runs. */
  thrown?: unknown;
}

/** The tools as the agent calls them. */
export type AgentTools = Record<string, (args?: UserValue) => Promise<UserValue>>;

export interface HookEnvironment extends ToolEnvironment {
  /** The scenario's id. */
  id: string;
  replicate: number;
}

type Maybe<T> = T | undefined | Promise<T | undefined>;

/** The hooks module exports these by name, or as its default export. Each runs per conversation. */
export interface Hooks {
  /** Seeds a backend. What it returns is added to the scenario's `context` and `facts`. */
  setup?(conversation: HookEnvironment): Maybe<{ context?: JsonObject; facts?: JsonObject }>;
  /** Reads the backend after each answer. Goals and checks see the result as the state. */
  observe?(conversation: HookEnvironment): Maybe<JsonObject>;
  teardown?(conversation: HookEnvironment): unknown;
}

/** Throws an error that the agent's model can act on. */
export function findTool<Found>(tools: Record<string, Found>, name: string): Found {
  const tool = Object.hasOwn(tools, name) && tools[name];
  if (!tool) throw new Error(`There is no tool "${name}". ${suggest(name, Object.keys(tools))}`);
  return tool;
}
