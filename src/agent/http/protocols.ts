import type { StreamEvent } from '../../net/server-events.ts';
import { NOT_RUN } from '../../record/tool-failure.ts';
import { isObject } from '../../util/json.ts';
import { valueAt } from '../path.ts';
import { OUTCOME_UNKNOWN } from '../reported-call.ts';
import { isGemini, isOllama, textIn } from './shapes.ts';
import type { CallList } from './tool-calls.ts';

type Data = Record<string, unknown>;

/** A streaming protocol whose events are specified, so that nothing about them need be inferred. */
export interface Protocol {
  recognises(kind: string, data: Data): boolean;
  /** `isDone` says that the stream ended with `[DONE]`. */
  isFinished(events: readonly StreamEvent[], isDone: boolean): boolean;
  /** A reader for one stream. It adds an event's calls to the list, and its words to the messages. */
  reader(calls: CallList, messages: Messages): (kind: string, data: Data) => void;
}

/** The agent's messages in one stream, as they grow. */
export class Messages {
  readonly #texts = new Map<unknown, string>();

  append(id: unknown, piece: unknown): void {
    if (typeof piece === 'string' && piece) this.#texts.set(id, (this.#texts.get(id) ?? '') + piece);
  }

  has(id: unknown): boolean {
    return this.#texts.has(id);
  }

  text(): string | undefined {
    return this.#texts.size > 0 ? [...this.#texts.values()].join('\n\n') : undefined;
  }
}

function lastOf(events: readonly StreamEvent[], kinds: RegExp): StreamEvent | undefined {
  return events.findLast(({ kind }) => kinds.test(kind));
}

function firstChoice({ choices }: Data): Data | undefined {
  return Array.isArray(choices) ? choices.find((choice) => isObject(choice) && !choice.index) : undefined;
}

const chatCompletions: Protocol = {
  recognises: (_, data) => isObject(firstChoice(data)?.delta),
  // Servers written by hand often send no finish_reason before [DONE].
  isFinished(events, isDone) {
    const choices = events.map(({ data }) => (isObject(data) ? firstChoice(data) : undefined));
    return (
      isDone || Boolean(choices.findLast((choice) => choice?.finish_reason || textIn(choice?.delta))?.finish_reason)
    );
  },
  reader(calls, messages) {
    /** Only a call's first piece has its id. */
    const ids = new Map<unknown, unknown>();
    let step = 0;
    return (_, data) => {
      const { delta, finish_reason } = firstChoice(data) ?? {};
      if (isObject(delta)) {
        if (delta.tool_call_id) calls.read(delta);
        else messages.append(step, textIn(delta, ''));
        for (const piece of Array.isArray(delta.tool_calls) ? delta.tool_calls.filter(isObject) : []) {
          const { name, arguments: text } = isObject(piece.function) ? piece.function : piece;
          if (name && !(piece.id && calls.has(piece.id))) {
            ids.set(piece.index, piece.id || Symbol());
            calls.add(ids.get(piece.index), { name }, OUTCOME_UNKNOWN);
          }
          calls.appendArguments(ids.get(piece.index), isObject(text) ? JSON.stringify(text) : text);
        }
      }
      if (finish_reason === 'tool_calls') step++;
    };
  },
};

const responses: Protocol = {
  recognises: (kind) => /^response\.(?:created|output_text\.delta|output_item\.)/.test(kind),
  isFinished: (events) => lastOf(events, /^response\./)?.kind === 'response.completed',
  reader(calls, messages) {
    const seen = new Set<unknown>();
    const takeItem = (item: unknown): void => {
      if (!isObject(item) || seen.has(item.id ?? item)) return;
      seen.add(item.id ?? item);
      calls.read(item);
      // Deltas that name no item are taken to be those of the only message.
      if (item.type === 'message' && !messages.has(item.id) && !messages.has(undefined)) {
        messages.append(item.id, textIn(item, ''));
      }
    };
    return (kind, data) => {
      if (/^response\.(?:output_text|refusal)\.delta$/.test(kind)) messages.append(data.item_id, data.delta);
      if (kind === 'response.output_item.done') takeItem(data.item);
      if (kind === 'response.completed') [valueAt(data, 'response.output')].flat().forEach(takeItem);
    };
  },
};

const anthropic: Protocol = {
  recognises: (kind, { message }) =>
    kind === 'content_block_delta' || (kind === 'message_start' && Array.isArray(valueAt(message, 'content'))),
  isFinished: (events) => /^message_(?:stop|delta)$/.test(lastOf(events, /^(?:message|content_block)_/)?.kind ?? ''),
  reader(calls, messages) {
    let callId: unknown;
    /** Citations split one message into many blocks, so only other kinds of block start a new one. */
    let message = 0;
    return (kind, { content_block: block, delta }) => {
      if (kind === 'message_start') message++;
      if (kind === 'content_block_start' && isObject(block)) {
        callId = block.id;
        if (block.type === 'text') messages.append(message, block.text);
        else message++;
        // A streamed call starts with an empty input, and its arguments follow as text.
        calls.read(block);
      }
      if (kind !== 'content_block_delta' || !isObject(delta)) return;
      messages.append(message, delta.text);
      calls.appendArguments(callId, delta.partial_json);
    };
  },
};

const aiSdk: Protocol = {
  recognises: (kind) => /^(?:text-start|start-step|tool-(?:input|output)-\w+)$/.test(kind),
  // The SDK finishes a stream even when its provider broke off, and that leaves a text open.
  isFinished(events, isDone) {
    const isOpen = /start|abort/.test(lastOf(events, /^(?:text-(?:start|end)|abort)$/)?.kind ?? '');
    const last = lastOf(events, /^(?:start-step|finish-step|finish)$/)?.kind;
    return !isOpen && (last === 'finish' || (isDone && last !== 'start-step'));
  },
  reader(calls, messages) {
    let message = 0;
    return (kind, { toolCallId: id, toolName: name, input, output, errorText, preliminary, ...text }) => {
      if (kind === 'text-start') message++;
      if (kind === 'text-delta') messages.append(message, text.delta ?? text.text);
      if (kind === 'tool-input-available' || kind === 'tool-input-error') calls.add(id, { id, name, input }, NOT_RUN);
      if (kind === 'tool-input-error' || kind === 'tool-output-error') calls.settle(id, { error: errorText || true });
      if (kind === 'tool-approval-request' && calls.has(id)) calls.settle(id, { error: NOT_RUN });
      if (kind === 'tool-output-available' && !preliminary) calls.settle(id, { output });
    };
  },
};

const agUi: Protocol = {
  recognises: (kind) => /^(?:RUN_STARTED$|TEXT_MESSAGE_|TOOL_CALL_)/.test(kind),
  isFinished(events) {
    const last = lastOf(events, /^(?:RUN|TEXT_MESSAGE|TOOL_CALL)_/);
    return last?.kind === 'RUN_FINISHED' && valueAt(last.data, 'outcome.type') !== 'cancelled';
  },
  reader(calls, messages) {
    const unspoken = new Set<unknown>();
    /** A chunk that gives no id continues the one before it. */
    let messageId: unknown;
    let callId: unknown;
    return (kind, data) => {
      if (kind.startsWith('TEXT_MESSAGE_')) {
        messageId = data.messageId ?? messageId;
        if ((data.role ?? 'assistant') !== 'assistant') unspoken.add(messageId);
        if (!unspoken.has(messageId)) messages.append(messageId, data.delta);
      } else if (kind === 'TOOL_CALL_RESULT') {
        calls.settle(data.toolCallId, { result: data.content, error: data.error });
      } else if (kind.startsWith('TOOL_CALL_')) {
        callId = data.toolCallId ?? callId;
        if (data.toolCallName && !calls.has(callId))
          calls.add(callId, { id: callId, name: data.toolCallName }, OUTCOME_UNKNOWN);
        calls.appendArguments(callId, data.delta);
      } else if (kind === 'RUN_FINISHED') {
        const waiting = ['outcome.pendingToolCallIds', 'outcome.interrupts[*].toolCallId'].flatMap(
          (path) => valueAt(data, path) ?? [],
        );
        for (const id of waiting) calls.settle(id, { error: NOT_RUN });
      }
    };
  },
};

const gemini: Protocol = {
  recognises: (_, data) => isGemini(data),
  isFinished(events) {
    const last = events.findLast(
      ({ data }) => valueAt(data, 'candidates.0.finishReason') || textIn(valueAt(data, 'candidates')),
    );
    const reason = valueAt(last?.data, 'candidates.0.finishReason');
    return Boolean(reason) && !/^(?:OTHER|CONTINUATION|FINISH_REASON_UNSPECIFIED)$/.test(String(reason));
  },
  reader: wholeParts,
};

const ollama: Protocol = {
  recognises: (_, data) => isOllama(data),
  isFinished: (events) =>
    valueAt(events.findLast(({ data }) => isObject(data) && isOllama(data))?.data, 'done') === true,
  reader: wholeParts,
};

/** For protocols in which each event is shaped like a whole response, and holds the next piece. */
function wholeParts(calls: CallList, messages: Messages): ReturnType<Protocol['reader']> {
  return (kind, data) => {
    if (kind !== 'message' && !isGemini(data) && !isOllama(data)) return;
    // The words after a call are a new message.
    messages.append(calls.size, textIn(data, ''));
    calls.read(data);
  };
}

export const PROTOCOLS: readonly Protocol[] = [chatCompletions, responses, anthropic, aiSdk, agUi, gemini, ollama];
