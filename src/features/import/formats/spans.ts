import { asText, type Fields } from '../../../wire/fields.ts';
import { readOtel } from '../../../wire/otel.ts';
import { readAttributes, readToolAttributes, type SpanContent } from '../../../wire/otel-attributes.ts';
import type { TraceSpan } from '../../../wire/span.ts';
import { readTracedExchange, readTracedModelCall, readTracedTool, withCallsFromText } from './traced.ts';

/** OpenTelemetry spans, with the attributes that live agents send and those of Langfuse's SDK. */
export function readSpans(entry: Fields): TraceSpan[] | undefined {
  return readOtel(entry, readLoggedAttributes);
}

export function readLoggedAttributes(attributes: Fields, error?: string, name?: unknown): SpanContent {
  const { session, model, overall } = readAttributes(attributes, error);
  const tool = readToolAttributes(attributes);
  const type = attributes['langfuse.observation.type'];
  const input = attributes['langfuse.observation.input'] ?? attributes['langfuse.trace.input'];
  const output = attributes['langfuse.observation.output'] ?? attributes['langfuse.trace.output'];
  if (tool.name !== undefined || type === 'tool') {
    const own = {
      id: tool.id,
      name: tool.name ?? asText(name),
      input: tool.args ?? input,
      output: tool.result ?? output,
    };
    return { session, tool: readTracedTool({ ...own, error }) };
  }
  if (model) return { session, model: withCallsFromText(model) };
  if (type === 'generation') return { session, model: readTracedModelCall(input, output) };
  const kind = attributes['openinference.span.kind'];
  const hasValues = (kind === 'AGENT' || kind === 'CHAIN') && attributes['gen_ai.input.messages'] === undefined;
  if (hasValues) return { session, overall: readTracedExchange(attributes['input.value'], attributes['output.value']) };
  return { session, overall: overall ?? readTracedExchange(input, output) };
}
