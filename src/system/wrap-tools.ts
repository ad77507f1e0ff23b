import { isObject, toJson } from '../base/json.ts';
import { caseIfAny } from '../conversation/case.ts';
import type { OutsideTool } from '../world/tool.ts';

export interface WrapOptions<Name> {
  /** The tools that change nothing, or true for all. The others run only with `allow_live_writes: true`. */
  readOnly?: true | readonly Name[];
  /** The tools that always run and are never replayed, or true for all. */
  live?: true | readonly Name[];
}

/** Inside a run every call is asynchronous. */
type Wrapped<Tool> = Tool extends (...args: never[]) => Promise<unknown>
  ? Tool
  : Tool extends (...args: infer Args) => infer Result
    ? (...args: Args) => Result | Promise<Result>
    : Tool;

/**
 * Puts an app's own tools, AI SDK tools or plain functions, into the record and on cassettes.
 * Outside a Sparring run they behave as before.
 */
export function wrapTools<Own extends object>(
  tools: Own,
  { readOnly = [], live = [] }: WrapOptions<keyof Own> = {},
): { [Name in keyof Own]: Wrapped<Own[Name]> } {
  const wrapped = Object.entries(tools).map(([name, tool]: [string, unknown]) => {
    const isIn = (names: true | readonly PropertyKey[]): boolean => names === true || names.includes(name);
    const traits = { readOnly: isIn(readOnly), record: !isIn(live) };
    if (typeof tool === 'function') return [name, routed(name, tool.bind(tools), traits, argumentsOf)];
    if (!isObject(tool) || typeof tool.execute !== 'function') return [name, tool];
    return [name, { ...tool, execute: routed(name, tool.execute.bind(tool), traits, ([input]) => input) }];
  });
  return Object.fromEntries(wrapped);
}

function routed(
  name: string,
  run: (...args: unknown[]) => unknown,
  traits: Omit<OutsideTool, 'call'>,
  recorded: (args: unknown[]) => unknown,
): (...args: unknown[]) => unknown {
  return (...args) => {
    const current = caseIfAny();
    // The tool gets its own arguments, and not their copy in JSON.
    return current
      ? current.callTool(name, { ...traits, call: () => lastOf(run(...args)) }, recorded(args))
      : run(...args);
  };
}

/** Goals name arguments, so those that come in order are recorded as `args`. */
function argumentsOf(args: unknown[]): unknown {
  if (args.length === 0) return {};
  return args.length === 1 && isObject(toJson(args[0])) ? args[0] : { args };
}

/** An AI SDK tool may yield results on the way, of which the last counts. */
async function lastOf(result: unknown): Promise<unknown> {
  if (!isObject(result) || !(Symbol.asyncIterator in result)) return result;
  let last: unknown;
  for await (const value of result as AsyncIterable<unknown>) last = value;
  return last;
}
