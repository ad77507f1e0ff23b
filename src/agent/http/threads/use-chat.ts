import { randomUUID } from 'node:crypto';
import type { StreamEvent } from '../../../net/server-events.ts';
import { asFields, type Fields } from '../../../wire/fields.ts';
import type { AdapterHost } from '../../adapter.ts';
import { approves, denialOf, type HeldCall, withApprovalRequest } from '../../approval.ts';
import { newMessagesOf, type Thread } from './thread.ts';

interface UiMessage {
  id: unknown;
  role: string;
  parts: Fields[];
  metadata?: Fields;
}

const TOOL_STATES: Record<string, string> = {
  'tool-input-available': 'input-available',
  'tool-input-error': 'output-error',
  'tool-approval-request': 'approval-requested',
  'tool-output-available': 'output-available',
  'tool-output-error': 'output-error',
  'tool-output-denied': 'output-denied',
};

/** The messages of the AI SDK's `useChat`, with their tool calls, results and approvals. */
export function useChatThread(host: AdapterHost): Thread {
  const messages: UiMessage[] = [];
  const newMessages = newMessagesOf(host);
  /** The assistant's message that the next reply continues, after an approval. */
  let continued: UiMessage | undefined;
  const heldParts = (): Fields[] => messages.at(-1)?.parts.filter(({ state }) => state === 'approval-requested') ?? [];
  return {
    request(message, { conversation_id: id }) {
      const [added, held] = [newMessages(), heldParts()];
      continued = held.length > 0 ? messages.at(-1) : undefined;
      const approved = continued && approves(message, host, held.map(toHeldCall));
      for (const part of held) {
        const approval = { ...asFields(part.approval), approved, reason: approved ? undefined : denialOf(message) };
        Object.assign(part, { state: 'approval-responded', approval });
      }
      for (const { role, content: text } of continued ? [] : added)
        messages.push({ id: randomUUID(), role, parts: [{ type: 'text', text }] });
      return { id, messages, trigger: 'submit-message', messageId: continued?.id };
    },
    add(events, answer) {
      const message = continued ?? { id: randomUUID(), role: 'assistant', parts: [] };
      if (!continued) messages.push(message);
      applyEvents(message, events);
      if (events.length === 0) message.parts.push({ type: 'text', text: answer.text });
      // A call that only a browser could answer has no result, and a provider would refuse the history for that.
      message.parts = message.parts.filter(({ state }) => state !== 'input-available');
      return { ...answer, text: withApprovalRequest(answer.text, heldParts().map(toHeldCall)) };
    },
  };
}

function toHeldCall({ type, toolName, input }: Fields): HeldCall {
  return { name: String(toolName ?? String(type).slice('tool-'.length)), args: input };
}

function applyEvents(message: UiMessage, events: readonly StreamEvent[]): void {
  const { parts } = message;
  const texts = new Map<string, Fields>();
  const append = (part: Fields): Fields => parts[parts.push(part) - 1] ?? part;
  for (const { kind, data } of events) {
    const chunk = asFields(data);
    const [, type, step] = /^(text|reasoning)-(start|delta|end)$/.exec(kind) ?? [];
    if (type) {
      const key = `${type} ${chunk.id}`;
      const part = (step !== 'start' && texts.get(key)) || append({ type, text: '', state: 'done' });
      texts.set(
        key,
        Object.assign(part, {
          text: `${part.text}${chunk.delta ?? ''}`,
          providerMetadata: chunk.providerMetadata ?? part.providerMetadata,
        }),
      );
    } else if (Object.hasOwn(TOOL_STATES, kind)) {
      const { toolCallId, toolName, dynamic } = chunk;
      const known = toolName === undefined ? parts.findLast((part) => part.toolCallId === toolCallId) : undefined;
      const part =
        known ??
        (toolName === undefined
          ? {}
          : append({ ...(dynamic ? { type: 'dynamic-tool', toolName } : { type: `tool-${toolName}` }), toolCallId }));
      Object.assign(part, toolFields(kind, chunk));
    } else if (kind === 'start-step') parts.push({ type: 'step-start' });
    else if (/^(?:data|source)-/.test(kind) && !chunk.transient) {
      Object.assign(
        (chunk.id && parts.find((part) => part.type === kind && part.id === chunk.id)) || append({}),
        chunk,
      );
    }
    if (kind === 'start' && chunk.messageId) message.id = chunk.messageId;
    if (chunk.messageMetadata) message.metadata = { ...message.metadata, ...asFields(chunk.messageMetadata) };
  }
}

function toolFields(kind: string, chunk: Fields): Fields {
  const { input, output, errorText, providerExecuted, providerMetadata, approvalId: id, signature } = chunk;
  const fields = {
    state: TOOL_STATES[kind],
    [kind === 'tool-input-error' ? 'rawInput' : 'input']: input,
    output,
    errorText,
    providerExecuted,
    callProviderMetadata: kind === 'tool-input-available' ? providerMetadata : undefined,
    approval: id && { id, signature },
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}
