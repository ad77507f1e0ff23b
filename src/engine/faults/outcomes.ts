import { STATUS_CODES } from 'node:http';
import type { InjectedFault } from '../../record/injected-fault.ts';
import type { ToolFault } from '../../scenario/faults.ts';
import type { ToolCall, ToolOutcome } from '../../tools/tool.ts';
import type { ThrownOutcome } from '../../tools/tool-error.ts';
import { jsonIn } from '../../util/exact-json.ts';
import { isObject, type Json, type JsonObject } from '../../util/json.ts';

/** What the agent gets from a call that meets a fault. `run` makes the real call. */
export async function faultyOutcome(
  fault: ToolFault,
  mark: InjectedFault,
  call: ToolCall,
  run: (call: ToolCall) => Promise<ToolOutcome>,
): Promise<ToolOutcome & { fault: InjectedFault }> {
  const { wrong_args: args, empty = null } = fault;
  if (mark.kind === 'delay') return { ...(await run(call)), fault: mark };
  if (args) {
    const sent = isObject(call.args) ? call.args : {};
    return { ...(await run({ ...call, args: { ...sent, ...args } })), fault: { ...mark, args } };
  }
  // Only the tool's own answer shows what an empty one looks like.
  const needsShape = empty === true && call.tool.readOnly;
  const { result, error } =
    fault.takes_effect || needsShape ? await run(call) : { result: undefined, error: undefined };
  const marked = result === undefined && error === undefined ? mark : { ...mark, actual: { result, error } };
  if (mark.kind === 'empty') return { result: empty === true ? emptied(result ?? {}) : empty, fault: marked };
  return { ...(mark.kind === 'timeout' ? timedOut(call.name) : failed(call.name, fault.error)), fault: marked };
}

function timedOut(tool: string): ThrownOutcome {
  const error = `The request to ${tool} timed out before an answer came.`;
  return { error, error_fields: { name: 'TimeoutError', code: 'ETIMEDOUT' } };
}

/** A model and an MCP client are told only the message, so the default one holds the status. */
function failed(tool: string, given: ToolFault['error']): ThrownOutcome {
  if (typeof given === 'string') return { error: given };
  const { message, ...fields }: JsonObject = typeof given === 'number' ? { status: given } : { ...Object(given) };
  const cause = [fields.status, STATUS_CODES[String(fields.status)], fields.code].filter(Boolean).join(' ');
  return { error: String(message ?? `${tool} failed${cause && `: ${cause}`}`), error_fields: fields };
}

/** A mapping keeps its other fields where it has lists to empty, so that the agent can still read it. */
function emptied(result: Json): Json {
  if (Array.isArray(result)) return [];
  if (typeof result === 'string') {
    const held = jsonIn(result);
    return typeof held === 'object' && held !== null ? JSON.stringify(emptied(held as Json)) : '';
  }
  if (!isObject(result)) return null;
  const fields = Object.entries(result);
  if (!fields.some(([, value]) => Array.isArray(value))) return {};
  return Object.fromEntries(fields.map(([name, value]) => [name, Array.isArray(value) ? [] : value]));
}
