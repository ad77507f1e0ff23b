import type { StreamEvent } from '../net/server-events.ts';
import { isObject } from '../util/json.ts';
import { type StopReason, StreamedItems } from './format.ts';
import { PROTOCOL_NAMES, PROTOCOLS, type ProtocolName } from './formats.ts';
import type { Item } from './items.ts';
import { readMessage } from './message.ts';

/** The protocol that a whole response names. */
export function responseProtocol(body: unknown): ProtocolName | undefined {
  return isObject(body) ? PROTOCOL_NAMES.find((name) => PROTOCOLS[name].isResponse?.(body)) : undefined;
}

/** The protocol that a stream's events name. */
export function streamProtocol(events: readonly StreamEvent[]): ProtocolName | undefined {
  return PROTOCOL_NAMES.find((name) =>
    events.some(({ kind, data }) => isObject(data) && PROTOCOLS[name].isEvent(kind, data)),
  );
}

export function readWholeResponse(name: ProtocolName, body: unknown): Item[] {
  const messages = (isObject(body) && PROTOCOLS[name].messagesIn?.(body)) || [];
  return messages.flatMap((message) => readMessage(message, '\n\n') ?? []);
}

/** Also reads a stream that broke off: `Protocol.isFinished` tells. */
export function readStreamedResponse(name: ProtocolName, events: readonly StreamEvent[]): Item[] {
  const items = new StreamedItems();
  const read = PROTOCOLS[name].eventReader(items);
  for (const { kind, data } of events) if (isObject(data)) read(kind, data);
  return items.all();
}

/** How a body, or the data of a stream's events, ends. A server may relay several model calls, so the last one counts. */
export function stopReasonIn(values: readonly unknown[]): StopReason | undefined {
  for (const value of values.filter(isObject).reverse()) {
    for (const name of PROTOCOL_NAMES) {
      const reason = PROTOCOLS[name].stopReason?.(value);
      if (reason) return reason;
    }
  }
  return undefined;
}
