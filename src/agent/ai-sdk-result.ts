import { NOT_RUN } from '../record/tool-failure.ts';
import { InfrastructureError } from '../tools/infrastructure.ts';
import { isObject } from '../util/json.ts';
import type { AiSdkResult, Answer, ReportedToolCall } from './answer.ts';
import type { Case } from './case.ts';
import { CallList } from './http/tool-calls.ts';
import { NOT_FINISHED } from './reported-call.ts';

interface Part {
  type: string;
  toolCallId?: string;
  toolName?: string;
  input?: unknown;
  output?: unknown;
  error?: unknown;
  reason?: string;
  text?: string;
  /** In a request for approval. */
  toolCall?: Part;
}

interface Step {
  text: string;
  content: Part[];
  finishReason?: string;
  response?: { messages?: { role: string }[] };
  usage?: { inputTokens?: number; outputTokens?: number };
}

/** Reads no property, because a stream's getters start work. */
export function isAiSdkResult(answer: unknown): answer is AiSdkResult {
  return isObject(answer) && 'steps' in answer && 'text' in answer && 'finishReason' in answer;
}

/** The result's own `toolCalls` and `usage` are those of its last step only. */
export async function fromAiSdkResult(
  result: AiSdkResult,
  setPartialAnswer: Case['setPartialAnswer'],
): Promise<Answer> {
  const stream = (result as { fullStream?: AsyncIterable<Part> }).fullStream;
  // A stream does not throw its model's errors, and only they tell a busy server from a broken agent.
  let isTextOpen = false;
  const seen: Part[] = [];
  setPartialAnswer(() => partialAnswerOf(seen));
  for await (const part of stream ?? []) {
    const { type, error, reason } = part;
    seen.push(part);
    if (type === 'error') throw error;
    if (type === 'abort')
      throw new InfrastructureError(`The agent gave up on its model's stream. ${reason ?? ''}`.trim());
    if (type === 'text-start' || type === 'text-end') isTextOpen = type === 'text-start';
  }
  const steps = (await result.steps) as Step[];
  if (!stream) seen.push(...steps.flatMap(({ content }) => content ?? []));
  const finish = steps.at(-1)?.finishReason;
  if (finish === 'error' || (isTextOpen && (finish === 'other' || finish === 'unknown'))) {
    throw new InfrastructureError("The agent's model broke off its reply.");
  }
  const texts = steps.map(({ text }) => text).filter(Boolean);
  const total = (key: 'inputTokens' | 'outputTokens'): number =>
    steps.reduce((sum, { usage }) => sum + (usage?.[key] ?? 0), 0);
  return {
    // A user sees all that is streamed, but of a generated result only its text.
    text: stream ? texts.join('\n\n') : (texts.at(-1) ?? ''),
    toolCalls: callsOf(steps),
    usage: { calls: steps.length, inputTokens: total('inputTokens'), outputTokens: total('outputTokens') },
  };
}

function callsOf(steps: readonly Step[]): ReportedToolCall[] {
  const calls = new CallList();
  // Calls that were approved since the last turn run before the first step, and only its messages show them.
  const [first] = steps[0]?.response?.messages ?? [];
  if (first?.role === 'tool') calls.read(first);
  for (const { content } of steps) {
    if (!Array.isArray(content)) throw new Error('Only results of AI SDK 5 and later can be read.');
    addCalls(calls, content);
  }
  return calls.all() as unknown as ReportedToolCall[];
}

function addCalls(calls: CallList, parts: readonly Part[]): void {
  for (const { type, toolCallId: id = '', toolName: name, input, output, error, toolCall } of parts) {
    if (type === 'tool-call') calls.add(id, { id, name, input }, NOT_RUN);
    if (type === 'tool-approval-request' && calls.has(toolCall?.toolCallId))
      calls.settle(toolCall?.toolCallId, { error: NOT_RUN });
    if (type === 'tool-result') calls.settle(id, { output });
    if (type === 'tool-error') calls.settle(id, { error: error || true });
  }
}

function partialAnswerOf(parts: readonly Part[]): unknown {
  const calls = new CallList();
  addCalls(calls, parts);
  const pieces = parts.map(({ type, text }) => (type === 'text-delta' ? text : type === 'text-end' ? '\n\n' : ''));
  return { text: pieces.join('').trim(), toolCalls: calls.all(NOT_FINISHED) };
}
