import type { RecordEvent, StateChange, ToolEvent } from '../record/record.ts';
import { failureBy, failureIn, mcpContent, signOfFailure } from '../record/tool-failure.ts';
import type { Undoes } from '../tools/tool.ts';
import { messageOf } from '../util/errors.ts';
import { decoded } from '../util/exact-json.ts';
import { Fault } from '../util/fault.ts';
import { isObject, type Json } from '../util/json.ts';
import type { CheckConfig, KnownTool } from './case.ts';
import { show } from './describe.ts';
import { valuesAt } from './fields.ts';
import { own } from './match.ts';
import { nameWords } from './names.ts';
import type { Scalar } from './scalar.ts';
import { undoneBy } from './undo.ts';

export interface Call {
  name: string;
  args: Json;
  result: Json | undefined;
  /** Undefined when the call succeeded. */
  error: string | undefined;
  turn: number;
  /** A call that is not known to be read-only counts as a write, so that a wrong one cannot hide. */
  writes: boolean;
  /** What a fixture did to the state. */
  changes?: StateChange[];
  undoneBy?: Call;
}

export function readCalls(
  events: readonly RecordEvent[],
  undoes: Record<string, Undoes[]>,
  tools: CheckConfig['tools'] = {},
): Call[] {
  const calls: Call[] = [];
  const standing = new Map<string, Set<Call>>();
  for (const event of events) {
    if (event.type !== 'tool') continue;
    const call = callOf(event, own(tools, event.name));
    calls.push(call);
    if (call.error !== undefined) continue;
    for (const { tool, by } of own(undoes, call.name) ?? []) {
      for (const earlier of undoneBy(call, [...(standing.get(tool) ?? [])], by)) {
        earlier.undoneBy = call;
        standing.get(tool)?.delete(earlier);
      }
    }
    standing.set(call.name, (standing.get(call.name) ?? new Set<Call>()).add(call));
  }
  return calls;
}

/** The arguments, over the result: a tool that takes only an id tells in its result what was booked. */
export function valuesOf({ args, result }: Call): Record<string, unknown> {
  const outer = decoded(result);
  const returned = (isObject(outer) && decoded(mcpContent(outer))) || outer;
  return { ...(isObject(returned) && returned), ...(isObject(args) && args) };
}

/** Why a call that did not fail in a known way may have failed all the same. `asked` names fields that a goal checks. */
export function doubtAbout(call: Call, { tools = {} }: CheckConfig, asked: readonly string[] = []): string | undefined {
  const sign = own(tools, call.name)?.failed ? undefined : signOfFailure(call.result, call);
  if (sign === undefined || (isObject(sign) && asked.some((name) => nameWords(name).join('') in sign)))
    return undefined;
  return `cannot tell whether ${call.name} succeeded, as it returned ${show(sign)}. Say so with "failed" on the tool, or with "ok" or "error" in its result.`;
}

export function argumentOf(call: Call, path: string): Scalar[] {
  return valuesAt(valuesOf(call), path);
}

function callOf(event: ToolEvent, tool: KnownTool | undefined): Call {
  // Model APIs carry arguments and results as JSON text, and agents report them as they have them.
  const isReported = event.source === 'reported';
  const args = isReported ? decoded(event.args) : event.args;
  const result = isReported && event.result !== undefined ? decoded(event.result) : event.result;
  const error =
    event.error ?? (tool?.failed ? declaredFailure(tool, result, args) : failureIn(result, { ...event, args }));
  return { name: event.name, args, result, error, turn: event.turn, writes: !event.read_only, changes: event.changes };
}

function declaredFailure({ failed }: KnownTool, result: Json | undefined, args: Json): string | undefined {
  try {
    const reason = failed && failureBy(failed, result, args);
    return reason && show(reason);
  } catch (cause) {
    throw new Fault('infrastructure_error', `A tool's "failed" threw on ${show(result)}: ${messageOf(cause)}`, {
      cause,
    });
  }
}
