import type { ReportedModel } from '../record/reported-models.ts';
import type { Json, JsonObject } from '../util/json.ts';

export interface ModelToolCall {
  id: string;
  name: string;
  args: Json;
  /** What the provider needs back unchanged, such as a thought signature. */
  providerData?: JsonObject;
}

export type ModelMessage =
  | { role: 'system' | 'user'; content: string }
  | { role: 'assistant'; content: string; toolCalls?: ModelToolCall[] }
  | { role: 'tool'; content: string; callId: string; name: string };

export interface ModelRequest {
  messages: ModelMessage[];
  tools?: { name: string; description?: string; parameters: JsonObject }[];
  /** What this kind of call prefers. The model's own settings win, and a setting of null leaves it out. */
  temperature?: number;
  seed?: number;
  maxTokens?: number;
  /** The JSON Schema of the reply, for servers that can enforce one. The prompt must ask for it too. */
  schema?: JsonObject;
}

export interface TokenUsage {
  inputTokens: number;
  outputTokens: number;
}

export interface ModelReply {
  /** May be empty: whether that is a fault is the caller's to say. */
  text: string;
  toolCalls: ModelToolCall[];
  finish: 'stop' | 'length' | 'tool_calls' | 'refusal';
  usage: TokenUsage;
  reported?: ReportedModel;
}

/** A reply of no tokens at all is the server's hiccup. A changed request would make the conversation depend on it. */
export const RESENDS_AFTER_NO_TOKENS = 8;

/** Rejects with a `Fault` once retries are spent, or with the signal's reason. */
export type Model = (request: ModelRequest, signal?: AbortSignal) => Promise<ModelReply>;
