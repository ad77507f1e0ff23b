import { isObject } from '../base/json.ts';
import type { AiSdkResult, Answer, ReportedToolCall } from '../conversation/answer.ts';
import { NOT_RUN } from './http/shapes.ts';

interface Part {
  type: string;
  toolCallId?: string;
  toolName?: string;
  input?: unknown;
  output?: unknown;
  error?: unknown;
}

interface Step {
  text: string;
  content: Part[];
  usage?: { inputTokens?: number; outputTokens?: number };
}

/** Reads no property, because a stream's getters start work. */
export function isAiSdkResult(answer: unknown): answer is AiSdkResult {
  return isObject(answer) && 'steps' in answer && 'text' in answer && 'finishReason' in answer;
}

/** The result's own `toolCalls` and `usage` are those of its last step only. */
export async function fromAiSdkResult(result: AiSdkResult): Promise<Answer> {
  const stream = (result as { fullStream?: AsyncIterable<Part> }).fullStream;
  // A stream does not throw its model's errors, and only they tell a busy server from a broken agent.
  for await (const part of stream ?? []) if (part.type === 'error') throw part.error;
  const steps = (await result.steps) as Step[];
  const texts = steps.map(({ text }) => text).filter(Boolean);
  const total = (key: 'inputTokens' | 'outputTokens'): number =>
    steps.reduce((sum, { usage }) => sum + (usage?.[key] ?? 0), 0);
  return {
    // A user sees all that is streamed, but of a generated result only its text.
    text: stream ? texts.join('\n\n') : (texts.at(-1) ?? ''),
    toolCalls: steps.flatMap(callsOf),
    usage: { calls: steps.length, inputTokens: total('inputTokens'), outputTokens: total('outputTokens') },
  };
}

function callsOf({ content }: Step): ReportedToolCall[] {
  if (!Array.isArray(content)) throw new Error('Only results of AI SDK 5 and later can be read.');
  return content
    .filter(({ type }) => type === 'tool-call')
    .map(({ toolCallId, toolName: name = '', input: args }) => {
      const outcome = content.findLast(
        (part) => part.toolCallId === toolCallId && /^tool-(result|error)$/.test(part.type),
      );
      if (outcome?.type === 'tool-result') return { name, args, result: outcome.output };
      return { name, args, error: outcome ? outcome.error || 'The tool failed.' : NOT_RUN };
    });
}
