import protobuf from 'protobufjs/light.js';
import type { Fields } from '../../wire/fields.ts';

type FieldTypes = Record<string, [id: number, type: string, rule?: 'repeated']>;

/** The fields of OTLP's `ExportTraceServiceRequest` that are read, with their numbers in opentelemetry-proto. */
const MESSAGES: Record<string, FieldTypes> = {
  Request: { resourceSpans: [1, 'ResourceSpans', 'repeated'] },
  ResourceSpans: { scopeSpans: [2, 'ScopeSpans', 'repeated'] },
  ScopeSpans: { spans: [2, 'Span', 'repeated'] },
  Span: {
    traceId: [1, 'bytes'],
    spanId: [2, 'bytes'],
    parentSpanId: [4, 'bytes'],
    kind: [6, 'int32'],
    startTimeUnixNano: [7, 'fixed64'],
    attributes: [9, 'KeyValue', 'repeated'],
    status: [15, 'Status'],
  },
  Status: { message: [2, 'string'], code: [3, 'int32'] },
  KeyValue: { key: [1, 'string'], value: [2, 'AnyValue'] },
  AnyValue: {
    stringValue: [1, 'string'],
    boolValue: [2, 'bool'],
    intValue: [3, 'int64'],
    doubleValue: [4, 'double'],
    arrayValue: [5, 'ArrayValue'],
    kvlistValue: [6, 'KeyValueList'],
  },
  ArrayValue: { values: [1, 'AnyValue', 'repeated'] },
  KeyValueList: { values: [1, 'KeyValue', 'repeated'] },
};

const root = new protobuf.Root();
for (const [name, fields] of Object.entries(MESSAGES)) {
  const type = new protobuf.Type(name);
  for (const [field, [id, kind, rule]] of Object.entries(fields)) type.add(new protobuf.Field(field, id, kind, rule));
  root.add(type);
}
const REQUEST = root.lookupType('Request');

/** In the shape of OTLP's JSON, whose ids are hexadecimal. */
export function decodeSpans(bytes: Buffer): Fields {
  const request = REQUEST.toObject(REQUEST.decode(bytes), { longs: Number, arrays: true });
  const spans: Fields[] = request.resourceSpans
    .flatMap((one: Fields) => one.scopeSpans)
    .flatMap((one: Fields) => one.spans);
  for (const span of spans) {
    for (const id of ['traceId', 'spanId', 'parentSpanId'])
      span[id] = Buffer.from((span[id] ?? []) as Uint8Array).toString('hex');
  }
  return request;
}
