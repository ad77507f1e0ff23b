import type { ToolEvent } from '../record/record.ts';
import { messageOf } from '../util/errors.ts';
import { isObject, type Json, type JsonObject, toBoundedJson } from '../util/json.ts';
import { SCRIPTED } from './infrastructure.ts';

export type ThrownOutcome = Required<Pick<ToolEvent, 'error'>> & Pick<ToolEvent, 'error_fields'>;

/** Where HTTP clients and SDKs put what an agent branches on. Their other objects hold sockets and headers. */
const NESTED_FIELDS = ['response', 'cause', 'error', 'data', 'body', 'details'];
const MAX_DEPTH = 3;

/** What is recorded of something that a tool threw. */
export function describeThrown(error: unknown): ThrownOutcome {
  const { message: _message, ...fields } = isObject(error) ? readFields(error, 0) : ({} as JsonObject);
  return { error: messageOf(error), ...(Object.keys(fields).length > 0 && { error_fields: fields }) };
}

/** What the agent catches. `original` is given where the tool always runs, so that no replay could differ from it. */
export function errorForAgent({ error, error_fields }: ThrownOutcome, original?: unknown): unknown {
  const thrown = original instanceof Error && Object.isExtensible(original) ? original : new Error(error);
  if (thrown !== original) Object.assign(thrown, structuredClone(error_fields));
  return Object.defineProperty(thrown, SCRIPTED, { value: true });
}

function readFields(source: Record<string, unknown>, depth: number): JsonObject {
  // A class may keep these behind getters.
  const names = new Set([...Object.keys(source), 'name', 'message', 'status', 'statusCode', 'code', 'cause']);
  const entries = [...names].flatMap((name): [string, Json][] => {
    const value = source[name];
    if (name === 'stack' || (name === 'name' && value === 'Error')) return [];
    if (typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value))
      return [[name, value as Json]];
    if (depth >= MAX_DEPTH || !NESTED_FIELDS.includes(name) || typeof value !== 'object' || value === null) return [];
    const isData = name !== 'response' && name !== 'cause' && [Object, Array].includes(value.constructor as never);
    return [[name, (isData && asJson(value)) || readFields(value as Record<string, unknown>, depth + 1)]];
  });
  return Object.fromEntries(entries);
}

function asJson(value: unknown): Json | undefined {
  try {
    return toBoundedJson(value, 'An error');
  } catch {
    return undefined;
  }
}
