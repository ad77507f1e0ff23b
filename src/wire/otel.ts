import { isObject } from '../util/json.ts';
import { asFields, asList, asText, type Fields } from './fields.ts';
import { readAttributes, readSpanUsage, type SpanContent } from './otel-attributes.ts';
import type { TraceSpan } from './span.ts';

type AttributeReader = (attributes: Fields, error: string | undefined, spanName: unknown) => SpanContent;

/** An OTLP export, under today's names or the older ones, or one flat span. */
export function readOtel(entry: Fields, read: AttributeReader = readAttributes): TraceSpan[] | undefined {
  const resources = entry.resourceSpans ?? entry.resource_spans ?? entry.batches;
  if (!Array.isArray(resources)) return traceOf(entry) && entry.attributes ? [readSpan(entry, read)] : undefined;
  return resources
    .map(asFields)
    .flatMap((resource) => asList(resource.scopeSpans ?? resource.scope_spans ?? resource.instrumentationLibrarySpans))
    .flatMap((scope) => asList(asFields(scope).spans))
    .map((span) => readSpan(asFields(span), read));
}

function traceOf(span: Fields): string | undefined {
  const context = asFields(span.context ?? span.spanContext);
  return asText(span.traceId ?? span.trace_id ?? context.trace_id ?? context.traceId);
}

function readSpan(span: Fields, read: AttributeReader): TraceSpan {
  const context = asFields(span.context ?? span.spanContext);
  const status = asFields(span.status);
  const code = status.code ?? status.status_code ?? span.status_code;
  const failed = code === 2 || /ERROR$/i.test(asText(code) ?? '');
  const attributes = isObject(span.attributes) ? span.attributes : fromKeyValues(span.attributes);
  const parent = span.parentSpanId ?? span.parent_span_id ?? span.parent_id ?? span.parentId;
  return {
    format: 'opentelemetry',
    trace: traceOf(span) ?? '',
    id: asText(span.spanId ?? span.span_id ?? context.span_id ?? context.spanId ?? span.id),
    parent: asText(parent ?? asFields(span.parentSpanContext).spanId),
    isServer: span.kind === 2 || /SERVER$/.test(asText(span.kind) ?? '') || undefined,
    usage: readSpanUsage(attributes),
    start: parseTime(span.startTimeUnixNano ?? span.start_time_unix_nano ?? span.start_time ?? span.startTime),
    ...read(attributes, failed ? (asText(status.message ?? status.description) ?? '') : undefined, span.name),
  };
}

/** Gives milliseconds for nanoseconds, a date, or the JavaScript SDK's pair of seconds and nanoseconds. */
export function parseTime(value: unknown): number {
  if (Array.isArray(value)) return Number(asText(value[0])) * 1e3 + Number(asText(value[1])) / 1e6 || 0;
  const text = asText(value) ?? '';
  return Number.isNaN(Number(text)) ? Date.parse(text) || 0 : Number(text) / 1e6;
}

function fromKeyValues(list: unknown): Fields {
  const pairs = asList(list).map(asFields);
  return Object.fromEntries(pairs.map(({ key, value }) => [asText(key), fromAnyValue(value)]));
}

function fromAnyValue(value: unknown): unknown {
  const { arrayValue, kvlistValue, ...scalar } = asFields(value);
  if (arrayValue) return asList(asFields(arrayValue).values).map(fromAnyValue);
  return kvlistValue ? fromKeyValues(asFields(kvlistValue).values) : Object.values(scalar)[0];
}
