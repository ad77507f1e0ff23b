import { inspect } from 'node:util';
import type { TokenUsage } from '../model/model.ts';
import { asNoResult, NOT_FINISHED, NOT_RUN, type NoResult, OUTCOME_UNKNOWN } from '../record/no-result.ts';
import type { MessageButton, Part } from '../record/parts.ts';
import type { LeftOut, ToolEvent } from '../record/record.ts';
import { failureIn, failureText, isDenial, isHandoff } from '../record/tool-failure.ts';
import type { Usage } from '../record/usage.ts';
import { shorten } from '../redact/cut.ts';
import { AgentError } from '../tools/infrastructure.ts';
import { messageOf } from '../util/errors.ts';
import { jsonIn } from '../util/exact-json.ts';
import { isObject, type Json, toBoundedJson } from '../util/json.ts';
import { counted } from '../util/text.ts';
import { asFields, type Fields } from '../wire/fields.ts';
import { toolNameIn } from '../wire/items.ts';
import { readUsage } from '../wire/usage.ts';
import { leftOutOf } from './left-out.ts';
import { MAX_ANSWER_LENGTH, MAX_TOOL_CALLS_PER_TURN } from './limits.ts';
import { visibleAnswer, withParts } from './rich-answer.ts';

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
  /** In these words, or in those of any provider. */
  usage?: Partial<TokenUsage & Usage>;
  /** The agent ends the conversation with this answer, as a handoff to a person would. */
  end?: boolean;
  /** What the record keeps of an answer that is more than one piece of text. */
  parts?: Part[];
}

export type Answer = string | AnswerObject;

/** An answer, or one of its messages, that may hold more than text. */
export interface RichAnswer extends Omit<AnswerObject, 'text' | 'parts'> {
  /** A list is several messages. */
  text?: string | readonly string[];
  buttons?: readonly (string | MessageButton)[];
  cards?: readonly (Omit<Extract<Part, { type: 'card' }>, 'type' | 'buttons'> & Pick<RichAnswer, 'buttons'>)[];
  /** The agent says nothing on purpose. */
  silent?: boolean;
}

/** What the AI SDK's `generateText` or `streamText` returns. Typed by shape, so that any copy of the SDK fits. */
export interface AiSdkResult {
  readonly text: string | PromiseLike<string>;
  readonly steps: readonly unknown[] | PromiseLike<readonly unknown[]>;
}

/** What a run of the OpenAI Agents SDK, a LangGraph graph or a Mastra agent's stream gives. */
type FrameworkResult = { readonly newItems: unknown } | { readonly messages: unknown } | { getFullOutput(): unknown };

/** What an agent may answer with. */
export type AnyAnswer =
  Answer | RichAnswer | readonly (string | RichAnswer)[] | AiSdkResult | FrameworkResult | Response;

/** An answer once it has been read, as middleware and the engine see it. */
export interface AgentReply {
  /** All that can be read in the answer, including its parts. */
  text: string;
  parts?: Part[];
  leftOut?: LeftOut;
  /** The reported calls that did not go through Sparring. */
  toolCalls: Omit<ToolEvent, 'turn'>[];
  usage?: Usage;
  end: boolean;
  /** It comes from a record, so it took none of the agent's time. */
  replayed?: boolean;
  /** For such an answer: what its conversation knew of its time, so that checks on timings still see it. */
  restoredTime?: { restored_ms?: number; crowded_ms?: number; replayed?: true };
}

/** Thrown by a session whose agent has left without answering. */
export class NoAnswer extends AgentError {}

/** Throws on anything that is not an answer, naming what came. */
export function parseAnswer(answer: unknown): AgentReply {
  const { text, toolCalls = [], usage, end, parts } = toFields(withParts(answer));
  if (typeof text !== 'string' || !Array.isArray(toolCalls)) {
    throw new AgentError(`An answer is text or { text, toolCalls, usage }, but the agent gave ${show(answer)}.`);
  }
  if (text.length > MAX_ANSWER_LENGTH)
    throw new Error(`The answer is over ${counted(MAX_ANSWER_LENGTH, 'character')} long.`);
  if (toolCalls.length > MAX_TOOL_CALLS_PER_TURN) throw tooManyToolCalls();
  const reply = {
    text: visibleAnswer(text),
    toolCalls: toolCalls.map(parseToolCall),
    usage: readUsage(usage),
    end: end === true,
  };
  return parts ? { ...reply, parts: parts as Part[] } : reply;
}

/** What can be read of an answer that was cut short, came too late or is not well formed. It never throws. */
export function parsePartialAnswer(answer: unknown): Pick<AgentReply, 'text' | 'parts' | 'toolCalls'> {
  const { text, toolCalls, parts } = toFields(withReadableParts(answer));
  return {
    ...(Array.isArray(parts) && { parts }),
    text: typeof text === 'string' ? visibleAnswer(text.slice(0, MAX_ANSWER_LENGTH)) : '',
    toolCalls: [toolCalls].flat().flatMap((given) => {
      const call = readableCall(given);
      return call?.no_result === 'unknown' ? { ...call, ...NOT_FINISHED } : (call ?? []);
    }),
  };
}

function withReadableParts(answer: unknown): unknown {
  try {
    return withParts(answer);
  } catch {
    return { ...toFields(answer), parts: undefined };
  }
}

/** A call whose arguments or result cannot be stored still has its name. */
function readableCall(given: unknown): Omit<ToolEvent, 'turn'> | undefined {
  try {
    return reportedCall(given);
  } catch (error) {
    return reportedCall({ name: toolNameIn(given), error });
  }
}

export function toFields(answer: unknown): Fields {
  return isObject(answer) ? answer : { text: answer };
}

export function tooManyToolCalls(): Error {
  return new Error(`The agent made more than ${MAX_TOOL_CALLS_PER_TURN} tool calls in one turn.`);
}

function parseToolCall(given: unknown): Omit<ToolEvent, 'turn'> {
  const call = reportedCall(given);
  if (call) return call;
  throw new AgentError(`A reported tool call is { name, args, result }, but the agent gave ${show(given)}.`);
}

function show(value: unknown): string {
  // Our own notes on an answer are under symbols.
  const own = isObject(value) && leftOutOf(value).length > 0 ? Object.fromEntries(Object.entries(value)) : value;
  return shorten(inspect(own, { depth: 2 }), 200);
}

const FINISHED_STATE =
  /^(?:ok|success(?:ful)?|succeeded|completed?|done|finished|executed|result|output-available|2\d\d)$/i;
/** The call waits for approval, or was refused it. A bare `denied` may be the tool's own answer. */
const PROPOSED_STATE = /approval|^(?:output-denied|proposed|not[_ -]?(?:run|executed))$/i;
const UNFINISHED_STATE =
  /pending|await|waiting|approval|requires|needs|denied|cancel|abort|skip|block|interrupt|time[d_ -]*out|progress|running|queued|incomplete|^input-|^(?:partial-)?call$|^(?:calling|proposed|requested|not[_ -]?(?:run|executed))$/i;

/** Takes the spellings of OpenAI, Anthropic, LangChain and the AI SDK too. Undefined for what is not a call. */
function reportedCall(given: unknown): Omit<ToolEvent, 'turn'> | undefined {
  const call = { ...asFields(given), ...asFields(asFields(given).function) };
  const name = toolNameIn(given);
  if (typeof name !== 'string') return undefined;
  const id = call.call_id ?? call.toolCallId ?? call.tool_call_id ?? call.id;
  const result = toBoundedJson(parsedIfJson(call.result ?? call.output), `The result of ${name}`);
  const error = errorOn(call, result);
  const args = call.args ?? call.arguments ?? call.input ?? call.kwargs ?? call.parameters ?? call.params ?? {};
  return {
    type: 'tool',
    by: 'agent',
    ...(typeof id === 'string' && id !== '' && { id }),
    name,
    args: toBoundedJson(parsedIfJson(args), `The input of ${name}`),
    result,
    ...(typeof error === 'string' ? { error } : error),
    source: 'reported',
    ...(call.as_told === true && { as_told: true }),
    ...(((call.readOnly ?? call.read_only) === true || isHandoff(name, result)) && { read_only: true }),
  };
}

/** What the call says of itself. What its result says is read when the conversation is scored. */
function errorOn(call: Fields, result: Json): string | NoResult | undefined {
  const noResult = asNoResult(call) ?? asNoResult(call.error);
  if (noResult) return noResult;
  const { isError, is_error, success, ok, status, state, errors } = call;
  const stated = call.error || call.errorText || call.error_message || call.errorMessage;
  if (isDenial(stated) || isDenial(result)) return NOT_RUN;
  if (stated === true) return failureText(result);
  if (stated) return isObject(stated) && !(stated instanceof Error) ? JSON.stringify(stated) : messageOf(stated);

  const progress = String(status ?? state ?? '');
  if (result === null && PROPOSED_STATE.test(progress)) return NOT_RUN;
  const flags = { isError, is_error, success, ok, errors, status: status ?? state };
  if (failureIn(flags as Json) !== undefined || progress === 'output-error') return failureText(result);
  const approved = isObject(call.approval) ? call.approval.approved : call.approved;
  const wasWithheld = approved === false || call.executed === false || call.denied === true;
  if (wasWithheld || (isObject(result) && result.type === 'execution-denied')) return NOT_RUN;
  if (UNFINISHED_STATE.test(progress)) return `The call did not finish: it is reported as "${progress}".`;
  return progress && result === null && !FINISHED_STATE.test(progress) ? OUTCOME_UNKNOWN : undefined;
}

/** Chat APIs carry arguments and results as JSON text. Unlike `decoded`, this leaves deep nesting to be refused. */
function parsedIfJson(value: unknown): unknown {
  return (typeof value === 'string' && /^\s*[[{]/.test(value) && jsonIn(value)) || value;
}
