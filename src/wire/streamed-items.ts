import { NOT_RUN } from '../record/tool-failure.ts';
import { decoded } from '../util/exact-json.ts';
import { asText } from './fields.ts';
import { type CallItem, type Item, rawResult, type TextItem } from './items.ts';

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
