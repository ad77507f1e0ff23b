import { randomUUID } from 'node:crypto';
import jsonPatch from 'fast-json-patch';
import type { StreamEvent } from '../../../net/server-events.ts';
import { decoded } from '../../../util/exact-json.ts';
import { Fault } from '../../../util/fault.ts';
import { valueAt } from '../../../util/json-path.ts';
import { asFields, asList, asText, type Fields } from '../../../wire/fields.ts';
import type { AdapterHost } from '../../adapter.ts';
import type { AnswerObject } from '../../answer.ts';
import { approves, denialOf, type HeldCall, withApprovalRequest } from '../../approval.ts';
import { asRejected } from '../../rejected-call.ts';
import { newMessagesOf, type Thread } from './thread.ts';

interface ToolCall {
  id: unknown;
  type: 'function';
  function: { name: string; arguments: string };
}

interface AgUiMessage extends Fields {
  content?: string;
  toolCalls?: ToolCall[];
}

interface Client {
  messages: AgUiMessage[];
  state: unknown;
  interrupts: Fields[];
}

/** The messages and the state that an AG-UI client sends back with each run, and its answers to interrupts. */
export function agUiThread(host: AdapterHost): Thread {
  const client: Client = { messages: [], state: {}, interrupts: [] };
  const newMessages = newMessagesOf(host);
  const heldCalls = (): HeldCall[] =>
    client.interrupts.flatMap(({ toolCallId }) => {
      const call = findCall(client, toolCallId)?.function;
      return call ? { name: call.name, args: decoded(call.arguments) } : [];
    });
  /** The calls that the user has just rejected. */
  let rejected: ToolCall[] = [];
  return {
    request(message, fields) {
      const added = newMessages();
      const isResumed = client.interrupts.length > 0;
      const approved = isResumed && approves(message, host, heldCalls());
      rejected = isResumed && !approved ? interruptedCalls(client) : [];
      const payload = approved ? { approved } : { approved, reason: denialOf(message) };
      const resume = isResumed
        ? client.interrupts.map(({ id }) => ({ interruptId: id, status: 'resolved', payload }))
        : undefined;
      if (!isResumed) client.messages.push(...added.map((one) => ({ id: randomUUID(), ...one })));
      const { messages, state } = client;
      return {
        threadId: fields.conversation_id,
        runId: randomUUID(),
        messages,
        state,
        tools: [],
        context: [],
        forwardedProps: fields,
        resume,
      };
    },
    add(events, answer) {
      applyEvents(client, events);
      const questions = client.interrupts.filter(({ toolCallId }) => !findCall(client, toolCallId));
      const form = questions.find(({ reason }) => reason !== 'confirmation');
      if (form) {
        const message = `The agent's run waits for "${form.reason}". A simulated user can answer only an approval or a confirmation.`;
        throw new Fault('infrastructure_error', message);
      }
      const text = [answer.text, ...questions.map(({ message }) => asText(message))].filter(Boolean).join('\n\n');
      const toolCalls = answer.toolCalls?.map(asFields).map((call) => {
        const name = rejected.find(({ id }) => id === (call.resumes ?? call.id))?.function.name;
        return name ? asRejected(call, name) : call;
      });
      return { ...answer, toolCalls, text: withApprovalRequest(text, heldCalls()) } as AnswerObject;
    },
  };
}

/** An interrupt that names no call may come from within any that has no result yet. */
function interruptedCalls({ messages, interrupts }: Client): ToolCall[] {
  const calls = messages.flatMap(({ toolCalls }) => toolCalls ?? []);
  const isOpen = (id: unknown): boolean => !messages.some(({ toolCallId }) => toolCallId === id);
  return calls.filter(({ id }) => interrupts.some(({ toolCallId }) => (toolCallId ? toolCallId === id : isOpen(id))));
}

function findCall({ messages }: Client, id: unknown): ToolCall | undefined {
  return messages.flatMap(({ toolCalls }) => toolCalls ?? []).findLast((call) => call.id === id);
}

function applyEvents(client: Client, events: readonly StreamEvent[]): void {
  /** A chunk that gives no id continues the one before it. */
  let text: AgUiMessage | undefined;
  let call: ToolCall | undefined;
  function messageWith(id: unknown, role: unknown = 'assistant'): AgUiMessage {
    const known = client.messages.findLast((message) => message.id === id);
    const message = known ?? { id, role };
    if (!known) client.messages.push(message);
    return message;
  }
  for (const { kind, data } of events) {
    const event = asFields(data);
    const { messageId, toolCallId, toolCallName, delta } = event;
    if (kind.startsWith('TEXT_MESSAGE_')) {
      if (messageId !== undefined && messageId !== text?.id) text = messageWith(messageId, event.role ?? undefined);
      if (text) text.content = (text.content ?? '') + (asText(delta) ?? '');
    } else if (kind === 'TOOL_CALL_RESULT') {
      client.messages.push({
        id: messageId,
        role: 'tool',
        toolCallId,
        content: event.content as string,
        error: event.error ?? undefined,
      });
    } else if (kind.startsWith('TOOL_CALL_')) {
      if (toolCallId !== undefined && toolCallId !== call?.id) call = findCall(client, toolCallId);
      if (!call && toolCallName) {
        call = { id: toolCallId, type: 'function', function: { name: String(toolCallName), arguments: '' } };
        const parent = messageWith(event.parentMessageId ?? toolCallId);
        parent.toolCalls = [...(parent.toolCalls ?? []), call];
      }
      // A resumed run may announce its call again.
      if (call)
        call.function.arguments = kind === 'TOOL_CALL_START' ? '' : call.function.arguments + (asText(delta) ?? '');
    } else if (kind === 'MESSAGES_SNAPSHOT') client.messages = asList(event.messages).map(asFields);
    else if (kind === 'STATE_SNAPSHOT') client.state = event.snapshot;
    else if (kind === 'STATE_DELTA') client.state = patched(client.state, asList(delta));
    else if (kind === 'RUN_FINISHED') client.interrupts = asList(valueAt(event, 'outcome.interrupts')).map(asFields);
  }
}

/** AG-UI's own client passes over a patch that does not fit. */
function patched(state: unknown, operations: unknown[]): unknown {
  try {
    return jsonPatch.applyPatch(state, operations as jsonPatch.Operation[], true, false).newDocument;
  } catch {
    return state;
  }
}
