import type { StreamEvent } from '../../net/server-events.ts';
import { valueAt } from '../../util/json-path.ts';
import { asFields } from '../../wire/fields.ts';
import { CallList, toolCallsIn, UNREAD_CALL } from './tool-calls.ts';

// The tool calls in events that belong to no protocol.

/** An event with such a name leaves the conversation unscored, unless its call is read elsewhere. */
const TOOL_EVENT = /^(?!data-).*(?:tool|function)/i;
const FAILED_TOOL_EVENT = /error|fail|denied|reject|cancel|approval.?requ/i;

export function reportsCalls({ kind, data }: StreamEvent): boolean {
  return kind === 'tool_call' || kind === 'tool_result' || listsCalls(data);
}

function listsCalls(data: unknown): boolean {
  const { tool_calls, toolCalls } = asFields(data);
  return Boolean(tool_calls ?? toolCalls);
}

/** `tool_call` events, with their `tool_result`s, and the calls that other events list. */
export function callsInEvents(events: readonly StreamEvent[]): unknown[] {
  const calls = new CallList();
  const listed: unknown[] = [];
  /** The tools that events in an unknown form mention. */
  const unread = new Set<unknown>();
  for (const { kind, data } of events) {
    const fields = asFields(data);
    const name = fields.name ?? fields.toolName ?? fields.tool_name ?? fields.tool ?? valueAt(fields, 'function.name');
    const id = fields.tool_call_id ?? fields.toolCallId ?? fields.call_id ?? fields.id;
    if (kind === 'tool_call' && typeof name === 'string') {
      calls.add(id ?? name, fields);
    } else if (kind === 'tool_result' && calls.has(id ?? name)) {
      calls.settle(id ?? name, {
        status: undefined,
        state: undefined,
        result: fields.output ?? fields.content,
        ...fields,
      });
    } else if (FAILED_TOOL_EVENT.test(kind) && calls.has(id ?? name)) {
      calls.settle(id ?? name, { error: fields.error || fields.message || `The call ended in a "${kind}" event.` });
    } else if (TOOL_EVENT.test(kind) && !listsCalls(data)) unread.add(typeof name === 'string' ? name : undefined);
    else listed.push(...toolCallsIn(data));
  }
  const read = [...calls.all(), ...listed];
  if (unread.size > 1 || read.length > 0) unread.delete(undefined);
  for (const call of read)
    unread.delete(valueAt(call, 'name') ?? valueAt(call, 'tool') ?? valueAt(call, 'function.name'));
  return [...read, ...[...unread].map((name) => ({ ...UNREAD_CALL, name: name ?? UNREAD_CALL.name }))];
}
