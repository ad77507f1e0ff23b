import { isObject } from '../../../util/json.ts';
import { asFields, asList, asText, decodedTwice, type Fields } from '../../../wire/fields.ts';
import { readToolAttributes } from '../../../wire/otel-attributes.ts';
import type { TraceSpan } from '../../../wire/span.ts';
import { readLoggedAttributes } from './spans.ts';
import { parseStart, readTracedExchange, readTracedModelCall, readTracedTool } from './traced.ts';

const format = 'langfuse';
const OBSERVATION_TYPE = /^(?:SPAN|GENERATION|EVENT|AGENT|TOOL|CHAIN|RETRIEVER|EVALUATOR|EMBEDDING|GUARDRAIL)$/;

/**
 * A downloaded trace, a trace from the API, or one row of an export of traces or observations. The UI writes its
 * fields in camel case, and an export to blob storage in snake case.
 */
export function readLangfuse(entry: Fields): TraceSpan[] | undefined {
  if (isObservation(entry)) return [readObservation(entry)];
  const trace = isObject(entry.trace) ? entry.trace : entry;
  const id = asText(trace.id);
  if (id === undefined || !(isTraceRow(trace) || Array.isArray(entry.observations))) return undefined;
  const whole: TraceSpan = {
    format,
    trace: id,
    session: asText(trace.sessionId ?? trace.session_id),
    id: rootOf(id),
    start: parseStart(trace.timestamp),
    overall: readTracedExchange(trace.input, trace.output),
  };
  const observations = asList(entry.observations ?? trace.observations).filter(isObject);
  return [whole, ...observations.map((observation) => readObservation({ ...observation, traceId: id }))];
}

function isObservation({ type, traceId, trace_id, startTime, start_time }: Fields): boolean {
  if (typeof type !== 'string') return false;
  return Boolean(asText(traceId) ? startTime : asText(trace_id) && start_time && OBSERVATION_TYPE.test(type));
}

function isTraceRow(row: Fields): boolean {
  const hasSession = 'sessionId' in row || ('session_id' in row && ('project_id' in row || 'bookmarked' in row));
  return hasSession && 'input' in row && typeof row.timestamp === 'string';
}

function readObservation(observation: Fields): TraceSpan {
  const { type, input, output, level } = observation;
  const trace = String(observation.traceId ?? observation.trace_id);
  const parent = asText(observation.parentObservationId ?? observation.parent_observation_id);
  // An observation that came through OpenTelemetry keeps its span's attributes, which may say more than its fields.
  const attributes = asFields(decodedTwice(asFields(decodedTwice(observation.metadata)).attributes));
  const stated = readLoggedAttributes(attributes);
  const span: TraceSpan = {
    format,
    trace,
    session: asText(observation.sessionId ?? observation.session_id) ?? stated.session,
    id: asText(observation.id),
    parent: parent ?? rootOf(trace),
    start: parseStart(observation.startTime ?? observation.start_time),
  };
  if (type === 'GENERATION') {
    const own = readTracedModelCall(input, output);
    span.model = own?.input.length ? own : (stated.model ?? own);
  } else if (type === 'TOOL' || stated.tool) {
    const { id, name = observation.name, args, result } = readToolAttributes(attributes);
    const error =
      level === 'ERROR' ? (asText(observation.statusMessage ?? observation.status_message) ?? '') : undefined;
    span.tool = readTracedTool({ id, name, input: input ?? args, output: output ?? result, error });
  } else if (!parent) span.overall = readTracedExchange(input, output);
  return span;
}

function rootOf(trace: string): string {
  return `trace:${trace}`;
}
