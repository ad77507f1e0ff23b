import { isObject } from '../../../util/json.ts';
import { readExchange } from '../../../wire/exchange.ts';
import { asList, asText, decodedTwice, type Fields } from '../../../wire/fields.ts';
import { readToolOutput } from '../../../wire/items.ts';
import { parseTime } from '../../../wire/otel.ts';
import type { TraceSpan } from '../../../wire/span.ts';

const format = 'langfuse';

/** A downloaded trace, a trace from the API, or one row of an export of traces or observations. */
export function readLangfuse(entry: Fields): TraceSpan[] | undefined {
  if (asText(entry.traceId) && typeof entry.type === 'string' && entry.startTime) return [readObservation(entry)];
  const trace = isObject(entry.trace) ? entry.trace : entry;
  const id = asText(trace.id);
  const isRow = 'sessionId' in trace && 'input' in trace && typeof trace.timestamp === 'string';
  if (id === undefined || !(isRow || Array.isArray(entry.observations))) return undefined;
  const whole: TraceSpan = {
    format,
    trace: id,
    session: asText(trace.sessionId),
    id: rootOf(id),
    start: parseTime(trace.timestamp),
    overall: readExchange(trace.input, trace.output),
  };
  const observations = asList(entry.observations ?? trace.observations).filter(isObject);
  return [whole, ...observations.map((observation) => readObservation({ ...observation, traceId: id }))];
}

function readObservation(observation: Fields): TraceSpan {
  const { type, input, output, level, statusMessage } = observation;
  const trace = String(observation.traceId);
  const span: TraceSpan = {
    format,
    trace,
    session: asText(observation.sessionId),
    id: asText(observation.id),
    parent: asText(observation.parentObservationId) ?? rootOf(trace),
    start: parseTime(observation.startTime),
  };
  if (type === 'GENERATION') span.model = readExchange(input, output);
  else if (type === 'TOOL') {
    const outcome = readToolOutput(output ?? statusMessage, level === 'ERROR');
    span.tool = { id: outcome.id, name: asText(observation.name) ?? 'tool', args: decodedTwice(input) ?? {}, outcome };
  } else if (!observation.parentObservationId) span.overall = readExchange(input, output);
  return span;
}

function rootOf(trace: string): string {
  return `trace:${trace}`;
}
