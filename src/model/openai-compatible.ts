import { reportedModel } from '../record/reported-models.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { CallFailure } from './failure.ts';
import { type Connection, postJson } from './json-client.ts';
import type { ModelMessage, ModelReply, ModelToolCall } from './model.ts';
import { parseArguments, toTokens } from './model.ts';
import type { Provider } from './negotiate.ts';
import { resolveSampling } from './sampling.ts';

interface WireMessage {
  content?: string | ({ type?: string; text?: string } | null)[] | null;
  refusal?: string | null;
  tool_calls?: ({ id?: string; function?: { name?: string; arguments?: Json }; extra_content?: Json } | null)[] | null;
  reasoning?: Json;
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
  usage?: { completion_tokens_details?: { reasoning_tokens?: number } | null } | null;
}

/** OpenAI's chat completions, as other servers speak it. */
export function compatibleProvider({ config, server }: Connection): Provider {
  const target = { url: server.urlOf('/chat/completions'), headers: server.headers };
  return {
    knowsModels: false,
    async attempt(request, deadline) {
      const { sends, schema } = request;
      const { temperature, topP, seed, maxTokens } = resolveSampling(config, request);
      const body = {
        model: config.model,
        messages: request.messages.map(toWire),
        tools: request.tools?.length ? request.tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
        temperature,
        top_p: topP,
        seed,
        [sends.maxTokensField ? 'max_tokens' : 'max_completion_tokens']: maxTokens,
        response_format: sends.schema
          ? { type: 'json_schema', json_schema: { name: 'answer', strict: true, schema } }
          : undefined,
        logprobs: sends.logprobs || undefined,
        // Ollama reads the first switch; vLLM and llama.cpp read the second.
        reasoning_effort: sends.reasoningSwitch ? 'none' : undefined,
        chat_template_kwargs: sends.templateSwitch ? { enable_thinking: false } : undefined,
      };
      const completion: Completion = await postJson(config, target, body, deadline);
      const reply = readReply(completion, request.messages.length);
      const { reasoning, reasoning_content } = completion.choices?.[0]?.message ?? {};
      const hiddenTokens = completion.usage?.completion_tokens_details?.reasoning_tokens;
      return {
        reply,
        hasThought: Boolean(reasoning || reasoning_content || hiddenTokens) || /^\s*<think>\s*[^\s<]/.test(reply.text),
      };
    },
  };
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
    usage: toTokens(usage),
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
