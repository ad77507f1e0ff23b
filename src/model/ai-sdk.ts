import { reportedModel } from '../record/reported-models.ts';
import { isObject, type Json, type JsonObject, toJson } from '../util/json.ts';
import type { ModelMessage, ModelReply, ModelRequest, ModelToolCall } from './model.ts';
import type { Sampling } from './sampling.ts';
import { parseArguments } from './tool-arguments.ts';

/** A language model of the AI SDK, specification v3 or v4. Typed by shape, so that any copy of the SDK fits. */
export interface AiSdkModel {
  readonly specificationVersion: string;
  readonly provider: string;
  readonly modelId: string;
  doGenerate(options: never): PromiseLike<unknown>;
}

interface Part {
  type: string;
  text?: string;
  toolCallId?: string;
  toolName?: string;
  input?: unknown;
  providerExecuted?: boolean;
  providerMetadata?: JsonObject;
}

interface Generated {
  content: Part[];
  finishReason: { unified: string };
  usage: { inputTokens: { total?: number }; outputTokens: { total?: number } };
  response?: { modelId?: string; body?: { modelVersion?: unknown; system_fingerprint?: unknown } };
  warnings?: { type: string; feature?: string; setting?: string; details?: string; message?: string }[];
}

interface GenerateOptions {
  sampling: Sampling;
  warn: (message: string) => void;
  abortSignal?: AbortSignal;
  providerOptions?: JsonObject;
}

/** One call to an AI SDK model, which makes no retries of its own at this level. */
export async function generateWithAiSdk(
  model: AiSdkModel,
  request: ModelRequest,
  options: GenerateOptions,
): Promise<ModelReply> {
  const { sampling, warn, abortSignal, providerOptions } = options;
  const call = {
    prompt: request.messages.map(toPromptMessage),
    tools: request.tools?.map(({ parameters, ...tool }) => ({ type: 'function', ...tool, inputSchema: parameters })),
    temperature: sampling.temperature,
    topP: sampling.topP,
    seed: sampling.seed,
    maxOutputTokens: sampling.maxTokens,
    abortSignal,
    providerOptions,
  };
  const {
    content,
    finishReason,
    usage,
    response,
    warnings = [],
  } = (await model.doGenerate(call as never)) as Generated;
  for (const { type, feature, setting, details, message } of warnings) {
    warn(`${model.modelId}: ${details ?? message ?? `${feature ?? setting} is ${type}.`}`);
  }
  const toolCalls = toolCallsOf(content);
  let finish: ModelReply['finish'] = toolCalls.length > 0 ? 'tool_calls' : 'stop';
  if (finishReason.unified === 'length') finish = 'length';
  if (finishReason.unified === 'content-filter') finish = 'refusal';
  return {
    text: content.map((part) => (part.type === 'text' ? part.text : '')).join(''),
    toolCalls,
    finish,
    usage: { inputTokens: usage.inputTokens.total ?? 0, outputTokens: usage.outputTokens.total ?? 0 },
    // Google's provider leaves the model's name in the body.
    reported: reportedModel(response?.modelId ?? response?.body?.modelVersion, response?.body?.system_fingerprint),
  };
}

/** Each call keeps its own signature and the signed thinking that came before it: providers demand both back. */
function toolCallsOf(content: Part[]): ModelToolCall[] {
  const calls: ModelToolCall[] = [];
  let reasoning: object[] = [];
  for (const { type, text, toolCallId = '', toolName = '', input, providerExecuted, providerMetadata } of content) {
    if (type === 'reasoning') reasoning.push({ type, text, providerOptions: providerMetadata });
    if (type !== 'tool-call' || providerExecuted) continue;
    const call: ModelToolCall = { id: toolCallId, name: toolName, args: parseArguments(input) };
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
