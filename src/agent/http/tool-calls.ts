import type { StreamEvent } from '../../net/server-events.ts';
import { NOT_RUN, type NoResult, OUTCOME_UNKNOWN } from '../../record/no-result.ts';
import { isObject } from '../../util/json.ts';
import { memo } from '../../util/memo.ts';
import { asFields, type Fields } from '../../wire/fields.ts';
import { type Item, NAMELESS_CALL, type ResultItem, statesOutcome, toolNameIn } from '../../wire/items.ts';
import { readContent, readMessage } from '../../wire/message.ts';
import { readChatFields } from '../../wire/openai-chat.ts';
import { sinceUser } from '../../wire/shapes.ts';
import { MAX_TOOL_CALLS_PER_TURN } from '../limits.ts';

/** Where a response keeps messages and parts. */
const CONTAINERS = ['messages', 'choices', 'candidates', 'message', 'output', 'content', 'parts'];

/** Stands for a call that cannot be read, so that no check takes the tool for never called. */
const UNREAD_CALL = { name: 'a tool', error: OUTCOME_UNKNOWN };

interface Entry {
  call: Fields;
  outcome?: Fields;
  ifNoOutcome?: NoResult;
}

/** Pairs the calls in a reply with their outcomes, which most protocols send apart. */
export class CallList {
  readonly #calls: Entry[] = [];
  /** A protocol that has no ids gives the tool's name, which several calls may share. */
  readonly #byId = new Map<unknown, Entry[]>();

  /** `ifNoOutcome` is the call's error unless an outcome follows. Left out, the report alone says that the call ran. */
  add(id: unknown, call: Fields, ifNoOutcome?: NoResult): void {
    const entry = { call, ifNoOutcome: statesOutcome(call) ? undefined : ifNoOutcome };
    this.#calls.push(entry);
    if (id !== undefined) memo(this.#byId, id, () => []).push(entry);
  }

  addItems(items: readonly Item[], ifNoOutcome = OUTCOME_UNKNOWN): this {
    for (const item of items) {
      if (item.kind === 'call') {
        const { id, name, args, stated, needsResult } = item;
        this.add(id ?? name, { ...stated, id, name, input: args }, needsResult ? NOT_RUN : ifNoOutcome);
      } else if (item.kind === 'result') this.settle(item.id ?? item.name, reportedOutcome(item));
      else if (item === NAMELESS_CALL) this.add(undefined, UNREAD_CALL);
    }
    return this;
  }

  has(id: unknown): boolean {
    return this.#byId.has(id);
  }

  /** An outcome with no call here may be that of a call which waited for approval in an earlier turn. */
  settle(id: unknown, outcome: Fields): void {
    // A reply with more calls is refused later, and must not be slow to read before that.
    const entries = this.#byId.get(id)?.slice(-MAX_TOOL_CALLS_PER_TURN) ?? [];
    const entry =
      entries.find(({ call, outcome }) => !(outcome ?? call.result ?? call.output ?? call.error)) ?? entries.at(-1);
    if (entry) entry.outcome = outcome;
    else if (id !== undefined) this.add(id, { resumes: id, ...outcome });
  }

  /** In a reply that was cut short, a missing outcome does not show that a call never ran. `ifCutShort` is its error. */
  all(ifCutShort?: NoResult): Fields[] {
    return this.#calls.map(({ call, outcome, ifNoOutcome }) => ({
      ...call,
      ...(outcome ?? (ifNoOutcome && { error: (ifNoOutcome === NOT_RUN && ifCutShort) || ifNoOutcome })),
    }));
  }
}

function reportedOutcome({ value, failed, status }: ResultItem): Fields {
  if (!failed) return { result: value, status };
  return { error: Array.isArray(value) ? JSON.stringify(value) : value || true };
}

/** The calls that a response lists, or that its messages show. */
export function toolCallsIn(body: unknown): unknown[] {
  const listed = listedCalls(body);
  if (listed) return [listed].flat();
  const calls = new CallList();
  const addFrom = (value: unknown, ifNoOutcome: NoResult): void => {
    if (Array.isArray(value)) for (const item of sinceUser(value)) addFrom(item, ifNoOutcome);
    if (!isObject(value)) return;
    const items = toolItemsIn(value);
    calls.addItems(items, ifNoOutcome);
    if (items.length > 0) return;
    // A thread shows every result that there was.
    for (const key of CONTAINERS) addFrom(value[key], key === 'messages' ? NOT_RUN : ifNoOutcome);
  };
  addFrom(body, Array.isArray(body) ? NOT_RUN : OUTCOME_UNKNOWN);
  return calls.all();
}

/** The calls and results in a message, which may lack its role, or in one part of a message. */
function toolItemsIn(value: Fields): Item[] {
  const isToolItem = (item: Item): boolean => item.kind === 'call' || item.kind === 'result' || item === NAMELESS_CALL;
  const items = readMessage(value.tool_call_id ? { ...value, role: 'tool' } : value)?.filter(isToolItem);
  return items?.length ? items : [...readContent([value], 'agent'), ...readChatFields(value)].filter(isToolItem);
}

/** An event with such a name leaves the conversation unscored, unless its call is read elsewhere. */
const TOOL_EVENT = /^(?!data-).*(?:tool|function)/i;
const FAILED_TOOL_EVENT = /error|fail|denied|reject|cancel|approval.?requ/i;

export function reportsCalls({ kind, data }: StreamEvent): boolean {
  return kind === 'tool_call' || kind === 'tool_result' || Boolean(listedCalls(data));
}

function listedCalls(data: unknown): unknown {
  const { tool_calls, toolCalls } = asFields(data);
  return tool_calls ?? toolCalls;
}

/** In events of no protocol: `tool_call` events, with their `tool_result`s, and the calls that other events list. */
export function callsInEvents(events: readonly StreamEvent[]): unknown[] {
  const calls = new CallList();
  const listed: unknown[] = [];
  /** The tools that events in an unknown form mention. */
  const unread = new Set<unknown>();
  for (const { kind, data } of events) {
    const fields = asFields(data);
    const name = toolNameIn(data);
    const id = fields.tool_call_id ?? fields.toolCallId ?? fields.call_id ?? fields.id ?? name;
    if (kind === 'tool_call' && typeof name === 'string') {
      calls.add(id, fields);
    } else if (kind === 'tool_result' && calls.has(id)) {
      calls.settle(id, { status: undefined, state: undefined, result: fields.output ?? fields.content, ...fields });
    } else if (FAILED_TOOL_EVENT.test(kind) && calls.has(id)) {
      calls.settle(id, { error: fields.error || fields.message || `The call ended in a "${kind}" event.` });
    } else if (TOOL_EVENT.test(kind) && !listedCalls(data)) unread.add(typeof name === 'string' ? name : undefined);
    else listed.push(...toolCallsIn(data));
  }
  const read = [...calls.all(), ...listed];
  if (unread.size > 1 || read.length > 0) unread.delete(undefined);
  for (const call of read) unread.delete(toolNameIn(call));
  return [...read, ...[...unread].map((name) => ({ ...UNREAD_CALL, name: name ?? UNREAD_CALL.name }))];
}
