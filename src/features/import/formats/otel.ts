import { isObject } from '../../../util/json.ts';
import type { Span } from '../traces/span.ts';
import { type Fields, fieldsOf, listOf, textOf } from '../values.ts';
import { readAttributes } from './otel-attributes.ts';

/** An OTLP export, under today's names or the older ones, or one flat span. */
export function readOtel(entry: Fields): Span[] | undefined {
  const resources = entry.resourceSpans ?? entry.resource_spans ?? entry.batches;
  if (!Array.isArray(resources)) return traceOf(entry) && entry.attributes ? [readSpan(entry)] : undefined;
  return resources
    .map(fieldsOf)
    .flatMap((resource) => listOf(resource.scopeSpans ?? resource.scope_spans ?? resource.instrumentationLibrarySpans))
    .flatMap((scope) => listOf(fieldsOf(scope).spans))
    .map((span) => readSpan(fieldsOf(span)));
}

function traceOf(span: Fields): string | undefined {
  const context = fieldsOf(span.context ?? span.spanContext);
  return textOf(span.traceId ?? span.trace_id ?? context.trace_id ?? context.traceId);
}

function readSpan(span: Fields): Span {
  const context = fieldsOf(span.context ?? span.spanContext);
  const status = fieldsOf(span.status);
  const code = status.code ?? status.status_code ?? span.status_code;
  const failed = code === 2 || /ERROR$/i.test(textOf(code) ?? '');
  const attributes = isObject(span.attributes) ? span.attributes : fromKeyValues(span.attributes);
  const parent = span.parentSpanId ?? span.parent_span_id ?? span.parent_id ?? span.parentId;
  return {
    format: 'opentelemetry',
    trace: traceOf(span) ?? '',
    id: textOf(span.spanId ?? span.span_id ?? context.span_id ?? context.spanId ?? span.id),
    parent: textOf(parent ?? fieldsOf(span.parentSpanContext).spanId),
    start: timeOf(span.startTimeUnixNano ?? span.start_time_unix_nano ?? span.start_time ?? span.startTime),
    ...readAttributes(attributes, failed ? (textOf(status.message ?? status.description) ?? '') : undefined),
  };
}

/** Nanoseconds, a date, or the JavaScript SDK's pair of seconds and nanoseconds. */
function timeOf(value: unknown): number {
  if (Array.isArray(value)) return Number(textOf(value[0])) * 1e3 + Number(textOf(value[1])) / 1e6 || 0;
  const text = textOf(value) ?? '';
  return Number.isNaN(Number(text)) ? Date.parse(text) || 0 : Number(text) / 1e6;
}

function fromKeyValues(list: unknown): Fields {
  return Object.fromEntries(
    listOf(list)
      .map(fieldsOf)
      .map(({ key, value }) => [textOf(key), fromAnyValue(value)]),
  );
}

function fromAnyValue(value: unknown): unknown {
  const { arrayValue, kvlistValue, ...scalar } = fieldsOf(value);
  if (arrayValue) return listOf(fieldsOf(arrayValue).values).map(fromAnyValue);
  return kvlistValue ? fromKeyValues(fieldsOf(kvlistValue).values) : Object.values(scalar)[0];
}
