import type { AnthropicProvider } from '@ai-sdk/anthropic';
import { reportedModel } from '../record/reported-models.ts';
import { isObject, type Json, type JsonObject, toJson } from '../util/json.ts';
import type { Connection } from './json-client.ts';
import { type ModelMessage, type ModelReply, type ModelToolCall, parseArguments, toTokens } from './model.ts';
import type { NegotiatedRequest, Provider } from './negotiate.ts';
import { resolveSampling } from './sampling.ts';

export type AiSdkModel = Pick<ReturnType<AnthropicProvider>, 'provider' | 'modelId' | 'doGenerate'>;
type CallOptions = Parameters<AiSdkModel['doGenerate']>[0];
type Generated = Awaited<ReturnType<AiSdkModel['doGenerate']>>;
type Content = Generated['content'];

/** Claude caches a prompt only up to a mark. Each provider's package reads its own key, and passes over the other. */
const CACHE_MARK = { anthropic: { cacheControl: { type: 'ephemeral' } }, bedrock: { cachePoint: { type: 'default' } } };

/** One call to a model of the AI SDK, which makes no retries of its own at this level. */
export async function generate(
  model: AiSdkModel,
  request: NegotiatedRequest,
  { config, warn }: Connection,
  abortSignal?: AbortSignal,
): ReturnType<Provider['attempt']> {
  const { messages, tools, schema, sends } = request;
  const isClaude = /anthropic|claude/.test(`${model.provider} ${model.modelId}`);
  // Claude takes a temperature or top_p, and not both.
  const preferred = isClaude && typeof config.top_p === 'number' ? { ...request, temperature: undefined } : request;
  const { maxTokens, ...sampling } = resolveSampling(config, preferred);
  // Only a loop over tools sends its last message again. A simulated user's ends in notes for one call.
  const lastRepeated = messages.length - (tools ? 1 : 2);
  const prompt = messages.map((message, index) => ({
    ...toPromptMessage(message),
    providerOptions: isClaude && (message.role === 'system' || index === lastRepeated) ? CACHE_MARK : undefined,
  }));
  const generated = await model.doGenerate({
    ...sampling,
    prompt: prompt as CallOptions['prompt'],
    tools: tools?.map(({ parameters, ...tool }) => ({ type: 'function', ...tool, inputSchema: parameters })),
    maxOutputTokens: maxTokens,
    responseFormat: sends.schema ? { type: 'json', name: 'answer', schema } : undefined,
    reasoning: sends.reasoningSwitch ? 'none' : undefined,
    providerOptions: { openai: openAiOptions(model, request) },
    abortSignal,
  });
  for (const warning of generated.warnings) {
    const { feature, details, message } = warning as Record<string, string | undefined>;
    const own = { temperature: config.temperature, topP: config.top_p, seed: config.seed }[feature ?? ''];
    const isOurs =
      /^(?:temperature|seed|logprobs|reasoning\w*|responseFormat)$/.test(feature ?? '') && own === undefined;
    if (!isOurs) warn(`${model.modelId}: ${message ?? details ?? `${feature} is ${warning.type}.`}`);
  }
  const { content, usage } = generated;
  const hasThought = Boolean(usage.outputTokens?.reasoning) || content.some(({ type }) => type === 'reasoning');
  return { reply: toReply(generated), hasThought };
}

/** The Responses API would otherwise store each conversation, and ask for summaries that not every account may have. */
function openAiOptions({ provider }: AiSdkModel, { sends }: NegotiatedRequest): JsonObject {
  if (provider.endsWith('.responses')) return { store: false, reasoningSummary: null };
  return sends.logprobs ? { logprobs: true } : {};
}

function toReply({ content, finishReason, usage, response, providerMetadata }: Generated): ModelReply {
  const body = Object(response?.body);
  const toolCalls = readToolCalls(content);
  // Version 2 of the model interface gives the reason as text.
  const reason: unknown = finishReason.unified ?? finishReason;
  let finish: ModelReply['finish'] = toolCalls.length > 0 ? 'tool_calls' : 'stop';
  if (reason === 'length') finish = 'length';
  if (reason === 'content-filter') finish = 'refusal';
  const logprobs = providerMetadata?.openai?.logprobs as { token: string; logprob: number }[] | undefined;
  return {
    text: content.map((part) => (part.type === 'text' ? part.text : '')).join(''),
    toolCalls,
    finish,
    usage: toTokens(usage),
    // Google's provider leaves the model's name in the body.
    reported: reportedModel(response?.modelId ?? body.modelVersion, body.system_fingerprint),
    tokens: logprobs?.flat().map(({ token, logprob }) => ({ text: token, logprob })),
  };
}

/** Each call keeps its own signature and the signed thinking that came before it: providers demand both back. */
function readToolCalls(content: Content): ModelToolCall[] {
  const calls: ModelToolCall[] = [];
  let reasoning: object[] = [];
  for (const part of content) {
    const { type, providerMetadata } = part;
    if (type === 'reasoning') reasoning.push({ type, text: part.text, providerOptions: providerMetadata });
    if (type !== 'tool-call' || part.providerExecuted) continue;
    const call: ModelToolCall = { id: part.toolCallId, name: part.toolName, args: parseArguments(part.input) };
    if (providerMetadata || reasoning.length > 0) {
      call.providerData = toJson({ options: providerMetadata, reasoning }) as JsonObject;
    }
    calls.push(call);
    reasoning = [];
  }
  return calls;
}

function toPromptMessage(message: ModelMessage): object {
  const { role, content } = message;
  if (role === 'system') return { role, content };
  if (role === 'tool') {
    const output = { type: 'text', value: content };
    return { role, content: [{ type: 'tool-result', toolCallId: message.callId, toolName: message.name, output }] };
  }
  const calls = (role === 'assistant' && message.toolCalls) || [];
  return {
    role,
    content: [
      ...calls.flatMap(({ providerData }) => (providerData?.reasoning ?? []) as Json[]),
      ...(content || calls.length === 0 ? [{ type: 'text', text: content }] : []),
      ...calls.map(({ id, name, args, providerData }) => ({
        type: 'tool-call',
        toolCallId: id,
        toolName: name,
        input: isObject(args) ? args : {},
        providerOptions: providerData?.options,
      })),
    ],
  };
}
