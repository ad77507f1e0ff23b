import { decoded } from '../../../util/exact-json.ts';
import { isObject, type Json } from '../../../util/json.ts';
import { decodedFromPython } from '../../../util/python-text.ts';
import { readExchange } from '../../../wire/exchange.ts';
import { asFields, asList, asText, decodedTwice } from '../../../wire/fields.ts';
import { type Item, type ModelExchange, readToolOutput } from '../../../wire/items.ts';
import { readMessage } from '../../../wire/message.ts';
import { readToolCall } from '../../../wire/openai-chat.ts';
import { parseTime } from '../../../wire/otel.ts';
import type { TraceSpan } from '../../../wire/span.ts';
import { findField } from '../columns.ts';

// What tracing tools record of a function: its arguments and what it returned, in whatever shape it had.

const FLATTENED_PROMPT = /^(?:(?:system|developer): .*\n)?(?:user|human): /is;

/** What an agent, a chain or a whole trace was asked and answered. Undefined when the input holds no messages. */
export function readTracedExchange(input: unknown, output: unknown): ModelExchange | undefined {
  const [asked, returned] = [decodedFromPython(decodedTwice(input)), decodedFromPython(decodedTwice(output))];
  // A whole prompt as one text cannot be split again, since a message may itself hold a line such as "user: ".
  if (typeof asked === 'string' && FLATTENED_PROMPT.test(asked)) return undefined;
  const answer =
    isObject(returned) && !returned.messages ? (findField(returned, 'agent', asText) ?? returned) : returned;
  const exchange = readExchange(asked, answer) ?? readExchange(requestIn(asked), answer);
  return exchange && withCallsFromText(exchange);
}

/** One message, or the user's words under a name such as `question`. */
function requestIn(asked: Json): unknown {
  if (!isObject(asked)) return undefined;
  if (readMessage(asked)) return [asked];
  const words = asked.contents ?? findField(asked, 'user');
  return typeof words === 'string' ? { ...asked, input: words } : undefined;
}

/** A model call whose prompt cannot be read still shows which tools were asked for. */
export function readTracedModelCall(input: unknown, output: unknown): ModelExchange | undefined {
  const exchange = readTracedExchange(input, output);
  if (exchange) return exchange;
  const calls = readTracedExchange([], output)?.output.filter(({ kind }) => kind === 'call') ?? [];
  return calls.length > 0 ? { input: [], output: calls } : undefined;
}

/** Koog writes tool calls as JSON text in a message's content, each followed by its result. */
export function withCallsFromText({ input, output }: ModelExchange): ModelExchange {
  let id: string | undefined;
  const convert = (item: Item): Item | Item[] => {
    const list = asList(item.kind === 'agent' ? decoded(item.text) : item.kind === 'result' && item.value);
    if (list.length === 0 || !list.every(isToolCall))
      return item.kind === 'result' ? { ...item, id: item.id ?? id } : item;
    id = list.length === 1 ? asText(asFields(list[0]).id) : undefined;
    return list.map(readToolCall);
  };
  return { input: input.flatMap(convert), output: output.flatMap(convert) };
}

function isToolCall(value: unknown): boolean {
  const { type, function: called } = asFields(value);
  return type === 'function' && isObject(called) && typeof called.name === 'string' && 'arguments' in called;
}

const TOOL_SPAN_PREFIX = /^(?:execute_tool|running tool:|tools\/call|tool:) +/i;

export interface TracedTool {
  id?: unknown;
  name: unknown;
  input: unknown;
  output: unknown;
  /** Set when the span failed. */
  error?: string;
}

/** Undefined for the span in which Google's ADK sums up parallel calls, each of which has its own span too. */
export function readTracedTool({ id, name, input, output, error }: TracedTool): TraceSpan['tool'] {
  const tool = asText(name)?.replace(TOOL_SPAN_PREFIX, '') ?? 'tool';
  if (tool.startsWith('(merged')) return undefined;
  const outcome = readToolOutput(output ?? error, error !== undefined);
  const isKnown = outcome.failed || outcome.value !== null;
  return {
    id: asText(id) ?? outcome.id,
    name: tool,
    args: unwrapArguments(input),
    outcome: isKnown ? outcome : undefined,
  };
}

/** Decorators record `{ args, kwargs }`, and some frameworks put the arguments under `input`. */
function unwrapArguments(input: unknown): Json {
  const given = decodedFromPython(decodedTwice(input)) ?? {};
  if (!isObject(given)) return given;
  const keys = Object.keys(given).sort().join();
  const isKeywordsOnly = keys === 'args,kwargs' && asList(given.args).length === 0;
  const inner = decodedFromPython(decodedTwice(isKeywordsOnly ? given.kwargs : keys === 'input' ? given.input : null));
  return isObject(inner) ? inner : given;
}

const DATABASE_TIME = /^(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)(\.\d+)?(Z|[+-]\d\d:\d\d)?$/;

/** In milliseconds. A time without a zone is in UTC, and its microseconds decide the order of quick steps. */
export function parseStart(value: unknown): number {
  const [, day, time, fraction = 0, zone = 'Z'] = DATABASE_TIME.exec(asText(value) ?? '') ?? [];
  return day ? parseTime(`${day}T${time}${zone}`) + Number(fraction) * 1000 : parseTime(value);
}
