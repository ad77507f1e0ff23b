import { inspect } from 'node:util';
import type { ToolEvent } from '../record/record.ts';
import type { Usage } from '../record/usage.ts';
import { AgentError } from '../tools/infrastructure.ts';
import { isObject } from '../util/json.ts';
import { withoutReasoning } from '../util/reasoning.ts';
import { counted, shorten } from '../util/text.ts';
import { NOT_FINISHED, OUTCOME_UNKNOWN, reportedCall } from './reported-call.ts';

export const MAX_TOOL_CALLS_PER_TURN = 200;
const MAX_ANSWER_LENGTH = 1_000_000;

/** A call that the agent made to a tool of its own. */
export interface ReportedToolCall {
  name: string;
  args?: unknown;
  result?: unknown;
  error?: unknown;
  readOnly?: boolean;
}

export interface AnswerObject {
  text: string;
  toolCalls?: readonly ReportedToolCall[];
  usage?: { inputTokens?: number; outputTokens?: number; calls?: number };
  /** The agent ends the conversation with this answer, as a handoff to a person would. */
  end?: boolean;
}

export type Answer = string | AnswerObject;

/** What the AI SDK's `generateText` or `streamText` returns. Typed by shape, so that any copy of the SDK fits. */
export interface AiSdkResult {
  readonly text: string | PromiseLike<string>;
  readonly steps: readonly unknown[] | PromiseLike<readonly unknown[]>;
}

/** What an agent may answer with. */
export type AnyAnswer = Answer | AiSdkResult | Response;

/** An answer once it has been read, as middleware and the engine see it. */
export interface AgentReply {
  text: string;
  /** The reported calls that did not go through Sparring. */
  toolCalls: Omit<ToolEvent, 'turn'>[];
  usage?: Usage;
  end: boolean;
  /** It comes from a record, so it took none of the agent's time. */
  replayed?: boolean;
}

/** Thrown by a session whose agent has left without answering. */
export class NoAnswer extends AgentError {}

/** Throws on anything that is not an answer, naming what came. */
export function parseAnswer(answer: unknown): AgentReply {
  const { text, toolCalls = [], usage, end } = toFields(answer);
  if (typeof text !== 'string' || !Array.isArray(toolCalls)) {
    throw new AgentError(`An answer is text or { text, toolCalls, usage }, but the agent gave ${show(answer)}.`);
  }
  if (text.length > MAX_ANSWER_LENGTH)
    throw new Error(`The answer is over ${counted(MAX_ANSWER_LENGTH, 'character')} long.`);
  if (toolCalls.length > MAX_TOOL_CALLS_PER_TURN) throw tooManyToolCalls();
  return { text: spoken(text), toolCalls: toolCalls.map(parseToolCall), usage: parseUsage(usage), end: end === true };
}

/** What can be read of an answer that was cut short, came too late or is not well formed. It never throws. */
export function parsePartialAnswer(answer: unknown): Pick<AgentReply, 'text' | 'toolCalls'> {
  const { text, toolCalls } = toFields(answer);
  return {
    text: typeof text === 'string' ? spoken(text.slice(0, MAX_ANSWER_LENGTH)) : '',
    toolCalls: [toolCalls].flat().flatMap((given) => {
      const call = readableCall(given);
      return call?.error === OUTCOME_UNKNOWN ? { ...call, error: NOT_FINISHED } : (call ?? []);
    }),
  };
}

/** A call whose arguments or result cannot be stored still has its name. */
function readableCall(given: unknown): Omit<ToolEvent, 'turn'> | undefined {
  try {
    return reportedCall(given);
  } catch (error) {
    const { name, toolName, tool_name, tool, function: inner } = Object(given);
    return reportedCall({ name: inner?.name ?? name, toolName, tool_name, tool, error });
  }
}

export function toFields(answer: unknown): Record<string, unknown> {
  return isObject(answer) ? answer : { text: answer };
}

function spoken(text: string): string {
  return withoutReasoning(text, { isFromModel: false }).toWellFormed();
}

export function tooManyToolCalls(): Error {
  return new Error(`The agent made more than ${MAX_TOOL_CALLS_PER_TURN} tool calls in one turn.`);
}

function parseToolCall(given: unknown): Omit<ToolEvent, 'turn'> {
  const call = reportedCall(given);
  if (call) return call;
  throw new AgentError(`A reported tool call is { name, args, result }, but the agent gave ${show(given)}.`);
}

function parseUsage(usage: unknown): Usage | undefined {
  if (!isObject(usage)) return undefined;
  const first = (...names: string[]): number | undefined =>
    names.map((name) => usage[name]).find((value): value is number => Number.isFinite(value));
  return {
    calls: first('calls') ?? 1,
    input_tokens: first('inputTokens', 'input_tokens', 'promptTokens', 'prompt_tokens') ?? 0,
    output_tokens: first('outputTokens', 'output_tokens', 'completionTokens', 'completion_tokens') ?? 0,
  };
}

function show(value: unknown): string {
  return shorten(inspect(value, { depth: 2 }), 200);
}
