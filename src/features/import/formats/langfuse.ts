import { isObject } from '../../../util/json.ts';
import { readExchange } from '../messages/exchange.ts';
import { result } from '../messages/items.ts';
import type { Span } from '../traces/span.ts';
import { decodedTwice, type Fields, fieldsOf, listOf, textOf } from '../values.ts';

const format = 'langfuse';

/** A downloaded trace, a trace from the API, or one row of an export of traces or observations. */
export function readLangfuse(entry: Fields): Span[] | undefined {
  if (textOf(entry.traceId) && typeof entry.type === 'string' && entry.startTime) return [readObservation(entry)];
  const trace = isObject(entry.trace) ? entry.trace : entry;
  const id = textOf(trace.id);
  const isRow = 'sessionId' in trace && 'input' in trace && typeof trace.timestamp === 'string';
  if (id === undefined || !(isRow || Array.isArray(entry.observations))) return undefined;
  const whole: Span = {
    format,
    trace: id,
    session: textOf(trace.sessionId),
    id: rootOf(id),
    start: timeOf(trace.timestamp),
    overall: readExchange(trace.input, trace.output),
  };
  const observations = listOf(entry.observations ?? trace.observations).filter(isObject);
  return [whole, ...observations.map((observation) => readObservation({ ...observation, traceId: id }))];
}

function readObservation(observation: Fields): Span {
  const { type, input, output, level, statusMessage } = observation;
  const trace = String(observation.traceId);
  const span: Span = {
    format,
    trace,
    session: textOf(observation.sessionId),
    id: textOf(observation.id),
    parent: textOf(observation.parentObservationId) ?? rootOf(trace),
    start: timeOf(observation.startTime),
  };
  if (type === 'GENERATION') span.model = readExchange(input, output);
  else if (type === 'TOOL') {
    const returned = decodedTwice(output ?? statusMessage);
    const { tool_call_id, content } = fieldsOf(returned);
    const [outcome] = result(tool_call_id, undefined, tool_call_id ? content : returned, level === 'ERROR');
    span.tool = { id: outcome.id, name: textOf(observation.name) ?? 'tool', args: decodedTwice(input) ?? {}, outcome };
  } else if (!observation.parentObservationId) span.overall = readExchange(input, output);
  return span;
}

function rootOf(trace: string): string {
  return `trace:${trace}`;
}

function timeOf(value: unknown): number {
  return Date.parse(textOf(value) ?? '') || 0;
}
