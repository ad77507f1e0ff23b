import { reportedModel } from '../record/reported-models.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { CallFailure } from './failure.ts';
import type { Connection } from './json-client.ts';
import type { ModelMessage, ModelReply, ModelToolCall } from './model.ts';
import { parseArguments } from './model.ts';
import type { ModelAttempt } from './retry.ts';
import { OPENAI_REASONING, resolveSampling } from './sampling.ts';

interface WireMessage {
  content?: string | ({ type?: string; text?: string } | null)[] | null;
  refusal?: string | null;
  tool_calls?: ({ id?: string; function?: { name?: string; arguments?: Json }; extra_content?: Json } | null)[] | null;
  reasoning_content?: Json;
  reasoning_details?: Json;
}

interface Choice {
  message?: WireMessage;
  finish_reason?: string | null;
  logprobs?: { content?: ({ token?: string; logprob?: number } | null)[] | null } | null;
}

interface Completion {
  model?: unknown;
  system_fingerprint?: unknown;
  choices?: (Choice | null)[];
  usage?: { prompt_tokens?: number; completion_tokens?: number } | null;
}

/** OpenAI's chat completions, which most other servers speak too. */
export function openAiAttempt({ config, server, client }: Connection): ModelAttempt {
  const target = { url: server.urlOf('/chat/completions'), headers: server.headers };
  const isReasoner = OPENAI_REASONING.test(config.model);
  const limitField = config.provider === 'openai' || isReasoner ? 'max_completion_tokens' : 'max_tokens';
  const takes = { schemas: true, logprobs: !isReasoner };

  return async (request, deadline) => {
    const preferred = isReasoner && client.thinks ? { ...request, temperature: undefined } : request;
    const { temperature, topP, seed, maxTokens } = resolveSampling(config, preferred, client.thinks);
    const body = {
      model: config.model,
      messages: request.messages.map(toWire),
      tools: request.tools?.length ? request.tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
      temperature,
      top_p: topP,
      seed,
      [limitField]: maxTokens,
    };
    while (true) {
      const schema = takes.schemas ? request.schema : undefined;
      const logprobs = (takes.logprobs && request.logprobs) || undefined;
      const response_format = schema && { type: 'json_schema', json_schema: { name: 'answer', strict: true, schema } };
      try {
        const completion = await client.post(target, { ...body, response_format, logprobs }, deadline);
        return readReply(completion, request.messages.length);
      } catch (error) {
        if (!isFieldRefusal(error) || !(schema || logprobs)) throw error;
        takes[logprobs && !(schema && NAMES_SCHEMA.test(error.message)) ? 'logprobs' : 'schemas'] = false;
      }
    }
  };
}

const NAMES_SCHEMA = /response_format|schema/;

/** Servers refuse a schema or log-probabilities in many wordings, some of them with a 500. */
function isFieldRefusal(error: unknown): error is CallFailure {
  if (!(error instanceof CallFailure)) return false;
  return error.kind === 'rejected' || NAMES_SCHEMA.test(error.message) || /logprobs/i.test(error.message);
}

function toWire(message: ModelMessage): object {
  const { role, content } = message;
  if (role === 'tool') return { role, tool_call_id: message.callId, content };
  if (role !== 'assistant' || !message.toolCalls?.length) return { role, content };
  const thoughts = message.toolCalls[0]?.providerData;
  return {
    role,
    content: content || null,
    reasoning_content: thoughts?.reasoning_content,
    reasoning_details: thoughts?.reasoning_details,
    tool_calls: message.toolCalls.map(({ id, name, args, providerData }) => ({
      id,
      type: 'function',
      // Servers parse the history's arguments for their chat template, and refuse any that are not JSON.
      function: { name, arguments: JSON.stringify(isObject(args) ? args : {}) },
      extra_content: providerData?.extra_content,
    })),
  };
}

function readReply(completion: Completion, position: number): ModelReply {
  const { choices, usage } = completion;
  if (!Array.isArray(choices)) throw new CallFailure('wrong_api', JSON.stringify(completion));
  const { message, finish_reason: reason, logprobs } = choices[0] ?? {};
  if (!message || reason === 'error') throw new CallFailure('server_error', 'the reply holds no finished message');
  const toolCalls = readToolCalls(message, position);
  let finish: ModelReply['finish'] = toolCalls.length > 0 ? 'tool_calls' : 'stop';
  if (reason === 'length' || reason === 'model_length') finish = 'length';
  if (reason === 'content_filter' || message.refusal) finish = 'refusal';
  return {
    text: textOf(message.content) || textOf(message.refusal),
    toolCalls,
    finish,
    usage: { inputTokens: Number(usage?.prompt_tokens) || 0, outputTokens: Number(usage?.completion_tokens) || 0 },
    reported: reportedModel(completion.model, completion.system_fingerprint),
    tokens: Array.isArray(logprobs?.content)
      ? logprobs.content.map((one) => ({ text: String(one?.token ?? ''), logprob: Number(one?.logprob) || 0 }))
      : undefined,
  };
}

function textOf(content: WireMessage['content']): string {
  if (typeof content === 'string') return content;
  return Array.isArray(content) ? content.map((part) => (part?.type === 'text' && part.text) || '').join('') : '';
}

/** Gemini signs calls in `extra_content`; DeepSeek and OpenRouter want the reasoning before a call sent back. */
function readToolCalls(message: WireMessage, position: number): ModelToolCall[] {
  if (!Array.isArray(message.tool_calls)) return [];
  const { reasoning_content, reasoning_details } = message;
  return message.tool_calls.map((call, index) => {
    const kept = Object.entries({
      extra_content: call?.extra_content,
      ...(index === 0 && { reasoning_content, reasoning_details }),
    }).filter(([, value]) => value !== undefined && value !== null);
    return {
      id: call?.id || `call_${position}_${index}`,
      name: call?.function?.name ?? '',
      args: parseArguments(call?.function?.arguments),
      ...(kept.length > 0 && { providerData: Object.fromEntries(kept) as JsonObject }),
    };
  });
}
