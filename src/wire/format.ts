import type { StreamEvent } from '../net/server-events.ts';
import type { Message } from '../record/messages.ts';
import { NOT_RUN } from '../record/no-result.ts';
import { decoded } from '../util/exact-json.ts';
import { asText, type Fields } from './fields.ts';
import { type CallItem, type Item, type PartReader, rawResult, type TextItem } from './items.ts';

/** How one provider or framework writes messages. Each method gives undefined for what is not of its format. */
export interface WireFormat {
  readPart?: PartReader;
  /** Rewrites a message that has no `role` in OpenAI's chat shape. */
  toChatMessage?(message: Fields): Fields | undefined;
}

/** A format that also defines a request and its response, whole or streamed. */
export interface Protocol extends WireFormat {
  /** The body of a request for the next answer, where the visible text is all that a client keeps. */
  request?(turn: { messages: readonly Message[]; model?: string }): Fields;
  /** Whether a whole response names this protocol. */
  isResponse?(body: Fields): boolean;
  /** A whole response may be the answer's bare text. */
  allowsPlainText?: boolean;
  /** The messages of a whole response. */
  messagesIn?(body: Fields): unknown[];
  /** Whether only this protocol has such an event, in a stream that began with the kind `first`. */
  isEvent(kind: string, data: Fields, first?: string): boolean;
  /** Makes a reader for the events of one stream. */
  eventReader(items: StreamedItems): (kind: string, data: Fields) => void;
  /** The protocol's own ending of a stream, in words. */
  ending: string;
  /** Whether the stream has that ending. */
  isFinished(events: readonly StreamEvent[]): boolean;
  /** Whether the events show a break, such as a text that was opened and never closed. No `[DONE]` makes up for it. */
  brokeOff?(events: readonly StreamEvent[]): boolean;
  /** Why the model stopped, if this response or event says so. */
  stopReason?(data: Fields): StopReason | undefined;
}

/** `tool`: the model asks its client to run one. `withheld`: its reply was filtered or malformed. */
export type StopReason = 'answer' | 'tool' | 'withheld';

export function lastEvent(events: readonly StreamEvent[], kinds: RegExp): StreamEvent | undefined {
  return events.findLast(({ kind }) => kinds.test(kind));
}

/** The items of one stream, put together from the pieces of its messages and calls. */
export class StreamedItems {
  readonly #items: Item[] = [];
  readonly #messages = new Map<unknown, TextItem>();
  readonly #calls = new Map<unknown, CallItem>();
  readonly #arguments = new Map<CallItem, string>();
  #lastCall: CallItem | undefined;

  /** Adds whole items. Later pieces name a call by `key`, or else by its id. */
  add(items: readonly Item[], key?: unknown): void {
    for (const item of items) {
      this.#items.push(item);
      if (item.kind !== 'call') continue;
      this.#calls.set(key ?? item.id, item);
      this.#lastCall = item;
    }
  }

  /** By default, the words after a call are a new message. */
  appendText(piece: unknown, messageKey: unknown = this.#lastCall): void {
    if (typeof piece !== 'string' || !piece) return;
    const message: TextItem = this.#messages.get(messageKey) ?? { kind: 'agent', text: '' };
    if (!message.text) this.#items.push(message);
    message.text += piece;
    this.#messages.set(messageKey, message);
  }

  appendArguments(piece: unknown, callKey: unknown): void {
    const call = this.#calls.get(callKey);
    if (!call || typeof piece !== 'string' || !piece) return;
    this.#arguments.set(call, (this.#arguments.get(call) ?? '') + piece);
  }

  hasMessage(key: unknown): boolean {
    return this.#messages.has(key);
  }

  hasCall(key: unknown): boolean {
    return this.#calls.has(key);
  }

  /** For a call that waits for approval, or for the client to run it. */
  markNotRun(id: unknown): void {
    if (this.hasCall(asText(id))) this.add([rawResult(id, NOT_RUN, true)]);
  }

  all(): Item[] {
    for (const [call, text] of this.#arguments) call.args = decoded(text);
    return this.#items;
  }
}
