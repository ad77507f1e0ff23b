import type { ReportedModel } from '../record/reported-models.ts';
import { jsonIn } from '../util/exact-json.ts';
import type { Json, JsonObject } from '../util/json.ts';
import { readUsage } from '../wire/usage.ts';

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
  /** Asks for `tokens` in the reply, from servers that give them. */
  logprobs?: boolean;
}

export interface TokenUsage {
  /** With those that were read from the provider's cache, or written to it. */
  inputTokens: number;
  outputTokens: number;
  cachedInputTokens?: number;
  cacheWriteTokens?: number;
}

/** From any provider's report of one call. */
export function toTokens(reported: unknown): TokenUsage {
  const { input_tokens = 0, output_tokens = 0, cached_input_tokens, cache_write_tokens } = readUsage(reported) ?? {};
  const tokens: TokenUsage = { inputTokens: input_tokens, outputTokens: output_tokens };
  if (cached_input_tokens) tokens.cachedInputTokens = cached_input_tokens;
  if (cache_write_tokens) tokens.cacheWriteTokens = cache_write_tokens;
  return tokens;
}

export function addTokens(a: TokenUsage, b: TokenUsage): TokenUsage {
  return toTokens([a, b]);
}

export interface ModelReply {
  /** May be empty: the caller decides whether that is a fault. */
  text: string;
  toolCalls: ModelToolCall[];
  finish: 'stop' | 'length' | 'tool_calls' | 'refusal';
  usage: TokenUsage;
  reported?: ReportedModel;
  /** The text's tokens, each with the natural logarithm of its probability. */
  tokens?: { text: string; logprob: number }[];
}

/** A reply of no tokens at all is the server's failure. The same request is sent again, so the conversation is unaffected. */
export const RESENDS_AFTER_NO_TOKENS = 8;

/** Rejects with a `Fault` once retries are spent, or with the signal's reason. */
export type Model = (request: ModelRequest, signal?: AbortSignal) => Promise<ModelReply>;

/** Arguments that are not JSON stay text, so that the caller can tell the model what it got wrong. */
export function parseArguments(written: unknown): Json {
  if (typeof written !== 'string') return (written ?? {}) as Json;
  const parsed = written.trim() ? jsonIn(written) : {};
  return parsed === undefined ? written : parsed;
}
