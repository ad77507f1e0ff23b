import { ofModel, type Usage } from '../record/usage.ts';
import { decoded } from '../util/exact-json.ts';
import { isObject, MAX_DEPTH } from '../util/json.ts';
import { readExchange } from './exchange.ts';
import { asFields, asText, type Fields } from './fields.ts';
import { type ModelExchange, readToolOutput } from './items.ts';
import { readContent } from './message.ts';
import type { TraceSpan } from './span.ts';
import { readUsage } from './usage.ts';

// Each list holds the GenAI conventions' name first, then those of Pydantic AI, OpenInference, the AI SDK and Google's ADK.
const SESSION = [
  'gen_ai.conversation.id',
  'session.id',
  'langfuse.session.id',
  'ai.telemetry.metadata.sessionId',
  'gcp.vertex.agent.session_id',
];
const TOOL_NAME = ['gen_ai.tool.name', 'tool.name', 'ai.toolCall.name'];
const TOOL_ID = ['gen_ai.tool.call.id', 'tool.id', 'ai.toolCall.id'];
const TOOL_ARGS = [
  'gen_ai.tool.call.arguments',
  'tool_arguments',
  'input.value',
  'ai.toolCall.args',
  'gcp.vertex.agent.tool_call_args',
];
const TOOL_RESULT = [
  'gen_ai.tool.call.result',
  'tool_response',
  'output.value',
  'ai.toolCall.result',
  'gcp.vertex.agent.tool_response',
];

/** OpenInference repeats these words in its keys, where they add no level to the message. */
const FILLERS = new Set(['message', 'tool_call', 'message_content']);

export type SpanContent = Pick<TraceSpan, 'session' | 'model' | 'overall' | 'tool' | 'lacksArgs'>;

function first(attributes: Fields, keys: readonly string[]): unknown {
  return keys.map((key) => attributes[key]).find((value) => value !== undefined);
}

/** As they were recorded. A span is a tool's if it has a `name`. */
export function readToolAttributes(attributes: Fields): { id?: string; name?: string; args: unknown; result: unknown } {
  const [id, name, args, result] = [TOOL_ID, TOOL_NAME, TOOL_ARGS, TOOL_RESULT].map((keys) => first(attributes, keys));
  return { id: asText(id), name: asText(name), args, result };
}

/** What a span's attributes say about the conversation. `error` is set when the span failed. */
export function readAttributes(attributes: Fields, error?: string): SpanContent {
  const session = asText(first(attributes, SESSION));
  const { id, name, args, result } = readToolAttributes(attributes);
  if (name !== undefined) {
    const outcome = readToolOutput(result ?? error, error !== undefined);
    const isKnown = outcome.failed || outcome.value !== null;
    const tool = { id: id ?? outcome.id, name, args: decoded(args) ?? {}, outcome: isKnown ? outcome : undefined };
    return { session, tool, lacksArgs: args === undefined || undefined };
  }
  const exchange = readModelCall(attributes);
  if (exchange && attributes['gen_ai.operation.name'] !== 'invoke_agent') return { session, model: exchange };
  const kind = attributes['openinference.span.kind'];
  if (kind !== 'AGENT' && kind !== 'CHAIN') return { session, overall: exchange };
  return { session, overall: exchange ?? readExchange(attributes['input.value'], attributes['output.value']) };
}

export function readSpanUsage(attributes: Fields): Usage | undefined {
  const input_tokens = attributes['gen_ai.usage.input_tokens'] ?? attributes['llm.token_count.prompt'];
  const usage =
    input_tokens !== undefined &&
    readUsage({
      input_tokens,
      output_tokens: attributes['gen_ai.usage.output_tokens'] ?? attributes['llm.token_count.completion'],
      cached_input_tokens:
        attributes['gen_ai.usage.cache_read.input_tokens'] ?? attributes['llm.token_count.prompt_details.cache_read'],
      cache_write_tokens: attributes['gen_ai.usage.cache_creation.input_tokens'],
    });
  return usage ? ofModel(attributes['gen_ai.request.model'] ?? attributes['llm.model_name'], usage) : undefined;
}

function readModelCall(attributes: Fields): ModelExchange | undefined {
  const input =
    attributes['gen_ai.input.messages'] ??
    attributes['ai.prompt.messages'] ??
    attributes['gcp.vertex.agent.llm_request'] ??
    unflatten(attributes, 'gen_ai.prompt') ??
    unflatten(attributes, 'llm.input_messages');
  if (input === undefined) return undefined;
  const output =
    attributes['gen_ai.output.messages'] ??
    aiSdkAnswer(attributes) ??
    attributes['gcp.vertex.agent.llm_response'] ??
    unflatten(attributes, 'gen_ai.completion') ??
    unflatten(attributes, 'llm.output_messages');
  const exchange = readExchange(input, output);
  exchange?.input.unshift(...readContent(decoded(attributes['gen_ai.system_instructions']), 'system'));
  return exchange;
}

function aiSdkAnswer(attributes: Fields): Fields | undefined {
  const content = attributes['ai.response.text'] ?? attributes['ai.response.object'];
  const calls = attributes['ai.response.toolCalls'];
  return (content ?? calls) === undefined ? undefined : { role: 'assistant', content, tool_calls: decoded(calls) };
}

/** The messages that were flattened into keys such as `gen_ai.prompt.2.tool_calls.0.name`. */
function unflatten(attributes: Fields, prefix: string): unknown {
  const root: Fields = Object.create(null);
  for (const [key, value] of Object.entries(attributes)) {
    if (!key.startsWith(`${prefix}.`) || !/\d/.test(key.charAt(prefix.length + 1))) continue;
    const path = key
      .slice(prefix.length + 1)
      .split('.', MAX_DEPTH)
      .filter((step) => !FILLERS.has(step));
    const last = path.pop() ?? '';
    let parent = root;
    for (const step of path) {
      const child = parent[step];
      parent = parent[step] = isObject(child) && Object.getPrototypeOf(child) === null ? child : Object.create(null);
    }
    parent[last] = value;
  }
  const messages = withLists(root);
  if (!Array.isArray(messages)) return attributes[prefix];
  const role = /completion|output/.test(prefix) ? 'assistant' : 'user';
  return messages.map(asFields).map((message) => ({ role, parts: message.contents, ...message }));
}

/** Turns objects whose keys are all numbers into lists. */
function withLists(value: unknown): unknown {
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, child]) => [key, withLists(child)] as const);
  const isList = entries.length > 0 && entries.every(([key]) => /^\d+$/.test(key));
  return isList ? entries.map(([, child]) => child) : Object.fromEntries(entries);
}
