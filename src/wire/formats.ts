import type { StreamEvent } from '../net/server-events.ts';
import { isObject } from '../util/json.ts';
import { agUi } from './ag-ui.ts';
import { aiSdk } from './ai-sdk.ts';
import { anthropic } from './anthropic.ts';
import type { Protocol, WireFormat } from './format.ts';
import { type StopReason, StreamedItems } from './format.ts';
import { gemini } from './gemini.ts';
import type { Item } from './items.ts';
import { genAi, langChain, shareGpt } from './log-formats.ts';
import { ollama } from './ollama.ts';
import { openAiChat } from './openai-chat.ts';
import { openAiResponses } from './openai-responses.ts';

/** By the names that `system.http.format` takes. */
export const PROTOCOLS = {
  openai: openAiChat,
  responses: openAiResponses,
  anthropic,
  ai_sdk: aiSdk,
  ag_ui: agUi,
  gemini,
  ollama,
} satisfies Record<string, Protocol>;

export type ProtocolName = keyof typeof PROTOCOLS;

export const PROTOCOL_NAMES = Object.keys(PROTOCOLS) as ProtocolName[];

export const FORMATS: readonly WireFormat[] = [...Object.values(PROTOCOLS), genAi, shareGpt, langChain];

/** The protocol that a whole response names. */
export function responseProtocol(body: unknown): ProtocolName | undefined {
  return isObject(body) ? PROTOCOL_NAMES.find((name) => PROTOCOLS[name].isResponse?.(body)) : undefined;
}

/** The protocol that a stream's events name. */
export function streamProtocol(events: readonly StreamEvent[]): ProtocolName | undefined {
  return PROTOCOL_NAMES.find((name) =>
    events.some(({ kind, data }) => isObject(data) && PROTOCOLS[name].isEvent(kind, data, events[0]?.kind)),
  );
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
