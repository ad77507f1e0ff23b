import type { StreamEvent } from '../net/server-events.ts';
import type { Message } from '../record/messages.ts';
import type { Fields } from './fields.ts';
import type { PartReader } from './items.ts';
import type { StreamedItems } from './streamed-items.ts';

/** How one provider or framework writes messages. Each method gives undefined for what is not of its format. */
export interface WireFormat {
  readPart?: PartReader;
  /** Rewrites a message that has no `role` in OpenAI's chat shape. */
  toChatMessage?(message: Fields): Fields | undefined;
}

/** A format that also defines a request and its response, whole or streamed. */
export interface Protocol extends WireFormat {
  /** The body of a request for the next answer. */
  request(turn: { messages: readonly Message[]; conversationId: string; model?: string }): Fields;
  /** Whether a whole response names this protocol. */
  isResponse?(body: Fields): boolean;
  /** A whole response may be the answer's bare text. */
  allowsPlainText?: boolean;
  /** The messages of a whole response. */
  messagesIn?(body: Fields): unknown[];
  /** Whether only this protocol has such an event. */
  isEvent(kind: string, data: Fields): boolean;
  /** Makes a reader for the events of one stream. */
  eventReader(items: StreamedItems): (kind: string, data: Fields) => void;
  /** Whether the stream has its protocol's ending. `isDone` says that it ended with `[DONE]`. */
  isFinished(events: readonly StreamEvent[], isDone: boolean): boolean;
  /** Why the model stopped, if this response or event says so. */
  stopReason?(data: Fields): StopReason | undefined;
}

/** `tool`: the model asks its client to run one. `withheld`: its reply was filtered or malformed. */
export type StopReason = 'answer' | 'tool' | 'withheld';

export function lastEvent(events: readonly StreamEvent[], kinds: RegExp): StreamEvent | undefined {
  return events.findLast(({ kind }) => kinds.test(kind));
}
