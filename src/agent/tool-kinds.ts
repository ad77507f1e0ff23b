import { jsonIn } from '../util/exact-json.ts';
import { isObject } from '../util/json.ts';

export type Method = (...args: unknown[]) => unknown;

/** How a framework runs its tools. */
export interface ToolKind {
  method: string;
  /** The framework offers a tool to the model under its own name, whatever key it is kept under. */
  isNamed: boolean;
  /** Picks the arguments that the model gave from the method's parameters. */
  argumentsOf(args: unknown[]): unknown;
  /** Where what the method gives is not in a form that the record can read. */
  result?: { toRecord(result: unknown): unknown; fromRecord(recorded: unknown): unknown };
}

const AI_SDK: ToolKind = { method: 'execute', isNamed: false, argumentsOf: ([input]) => input };
/** It passes a run's context, and then the arguments as JSON text. */
const OPENAI_AGENTS: ToolKind = {
  method: 'invoke',
  isNamed: true,
  argumentsOf: ([, input]) => named(jsonIn(String(input)) ?? input),
};
/** It validates the input before `_call`, and makes its ToolMessage after it. */
const LANGCHAIN: ToolKind = { method: '_call', isNamed: true, argumentsOf: ([input]) => named(input) };
/** The pair is recorded as an MCP result, whose content is read for a failure. */
const LANGCHAIN_WITH_ARTIFACT: ToolKind = {
  ...LANGCHAIN,
  result: {
    toRecord: (pair) => (Array.isArray(pair) ? { content: [], structuredContent: pair[0], artifact: pair[1] } : pair),
    fromRecord: (recorded) => (isObject(recorded) ? [recorded.structuredContent, recorded.artifact] : recorded),
  },
};

const RUNNING_METHODS = [
  'execute',
  'invoke',
  'call',
  'run',
  'func',
  'function',
  'handler',
  'callback',
  'onInvokeHandoff',
];
const DESCRIBING_FIELDS = ['name', 'description', 'metadata', 'toolName', 'inputSchema', 'parameters'];
/** Tools of the OpenAI Agents SDK that act on this machine, and LangChain's toolkits. */
const LOCAL_FIELDS = ['computer', 'shell', 'editor', 'getTools'];

export function findToolKind(tool: unknown): ToolKind | undefined {
  if (!isObject(tool)) return undefined;
  if ('lc_namespace' in tool && typeof tool._call === 'function') {
    return tool.responseFormat === 'content_and_artifact' ? LANGCHAIN_WITH_ARTIFACT : LANGCHAIN;
  }
  if (tool.type === 'function' && typeof tool.invoke === 'function') return OPENAI_AGENTS;
  return typeof tool.execute === 'function' ? AI_SDK : undefined;
}

/** For a value of no known kind. False for data, and for a tool that the provider or the client runs. */
export function runsUnseen(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return (
    isToolDefinition(value) ||
    LOCAL_FIELDS.some((field) => field in value) ||
    Object.values(value).some(isToolDefinition)
  );
}

function isToolDefinition(value: unknown): boolean {
  if (!isObject(value)) return false;
  const runs = RUNNING_METHODS.some((method) => typeof value[method] === 'function');
  return runs && DESCRIBING_FIELDS.some((field) => field in value);
}

/** LangChain shows the model a tool that takes one text as taking `input`. */
function named(input: unknown): unknown {
  return isObject(input) ? input : { input };
}
