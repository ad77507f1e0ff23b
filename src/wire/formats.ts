import { agUi } from './ag-ui.ts';
import { aiSdk } from './ai-sdk.ts';
import { anthropic } from './anthropic.ts';
import type { Protocol, WireFormat } from './format.ts';
import { gemini } from './gemini.ts';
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
