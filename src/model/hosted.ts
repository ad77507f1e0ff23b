import type { AnthropicProvider } from '@ai-sdk/anthropic';
import { reportedModel } from '../record/reported-models.ts';
import { messageOf } from '../util/errors.ts';
import { isObject, type Json, type JsonObject, toJson } from '../util/json.ts';
import { CallFailure } from './failure.ts';
import type { Connection } from './json-client.ts';
import type { ModelMessage, ModelReply, ModelRequest, ModelToolCall } from './model.ts';
import { parseArguments } from './model.ts';
import type { ModelAttempt } from './retry.ts';
import type { Sampling } from './sampling.ts';
import { resolveSampling } from './sampling.ts';

type AiSdkModel = ReturnType<AnthropicProvider>;
type CallOptions = Parameters<AiSdkModel['doGenerate']>[0];
type Content = Awaited<ReturnType<AiSdkModel['doGenerate']>>['content'];

/** Anthropic's and Google's own APIs. Their AI SDK providers write and read the bodies; `client` sends them. */
export async function hostedAttempt({ config, server, client, warn }: Connection): Promise<ModelAttempt> {
  const isAnthropic = config.provider === 'anthropic';
  const createProvider = isAnthropic
    ? (await import('@ai-sdk/anthropic')).createAnthropic
    : (await import('@ai-sdk/google')).createGoogleGenerativeAI;
  const isThinkingOff = isAnthropic && !config.thinking && !config.extra_body?.thinking;
  const providerOptions = isThinkingOff ? { anthropic: { thinking: { type: 'disabled' } } } : undefined;

  return async (request, deadline) => {
    let sendingError: unknown;
    const fetch: typeof globalThis.fetch = async (address, init) => {
      const { 'x-api-key': _, 'x-goog-api-key': __, ...headers } = Object.fromEntries(new Headers(init?.headers));
      const url = server.urlOf(String(address).slice(server.address.length));
      try {
        const body = JSON.parse(String(init?.body));
        return Response.json(await client.post({ url, headers: { ...headers, ...server.headers } }, body, deadline));
      } catch (error) {
        sendingError = error;
        throw error;
      }
    };
    // Without a key of some kind, a provider would read its usual variable and send that to any base_url.
    const model = createProvider({ baseURL: server.address, apiKey: 'unused', fetch })(config.model);
    // Anthropic has no seed, and takes no temperature while it thinks. Only a user's own setting deserves a warning.
    const preferred = isAnthropic
      ? { maxTokens: request.maxTokens, temperature: client.thinks ? undefined : request.temperature }
      : request;
    try {
      const sampling = resolveSampling(config, preferred, client.thinks);
      return await generateWithAiSdk(model, request, { ...sampling, providerOptions }, warn);
    } catch (error) {
      const isAboutReply = error instanceof Error && 'statusCode' in error;
      throw sendingError ?? new CallFailure(isAboutReply ? 'wrong_api' : 'rejected', messageOf(error));
    }
  };
}

/** One call to an AI SDK model, which makes no retries of its own at this level. */
async function generateWithAiSdk(
  model: AiSdkModel,
  { messages, tools }: ModelRequest,
  { maxTokens, ...settings }: Sampling & Pick<CallOptions, 'providerOptions'>,
  warn: (message: string) => void,
): Promise<ModelReply> {
  const { content, finishReason, usage, response, warnings } = await model.doGenerate({
    ...settings,
    prompt: messages.map(toPromptMessage) as CallOptions['prompt'],
    tools: tools?.map(({ parameters, ...tool }) => ({ type: 'function', ...tool, inputSchema: parameters })),
    maxOutputTokens: maxTokens,
  });
  for (const warning of warnings) {
    const text =
      warning.type === 'other' ? warning.message : (warning.details ?? `${warning.feature} is ${warning.type}.`);
    warn(`${model.modelId}: ${text}`);
  }
  const body = Object(response?.body);
  const toolCalls = readToolCalls(content);
  let finish: ModelReply['finish'] = toolCalls.length > 0 ? 'tool_calls' : 'stop';
  if (finishReason.unified === 'length') finish = 'length';
  if (finishReason.unified === 'content-filter') finish = 'refusal';
  return {
    text: content.map((part) => (part.type === 'text' ? part.text : '')).join(''),
    toolCalls,
    finish,
    usage: { inputTokens: usage.inputTokens.total ?? 0, outputTokens: usage.outputTokens.total ?? 0 },
    // Google's provider leaves the model's name in the body.
    reported: reportedModel(response?.modelId ?? body.modelVersion, body.system_fingerprint),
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
