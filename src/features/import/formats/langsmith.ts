import { decoded } from '../../../util/exact-json.ts';
import { isObject } from '../../../util/json.ts';
import { asFields, asList, asText, type Fields } from '../../../wire/fields.ts';
import type { TraceSpan } from '../../../wire/span.ts';
import { parseStart, readTracedExchange, readTracedModelCall, readTracedTool } from './traced.ts';

/** A LangSmith run, with the runs that are nested in it. */
export function readLangSmith(entry: Fields): TraceSpan[] | undefined {
  const id = asText(entry.id);
  if (typeof entry.run_type !== 'string' || id === undefined) return undefined;
  return readRun(entry, asText(entry.trace_id) ?? id);
}

function readRun(run: Fields, trace: string, nestedIn?: string): TraceSpan[] {
  const [id, inputs, outputs] = [asText(run.id), decoded(run.inputs), decoded(run.outputs)];
  // The run's own `session_id` is the id of its LangSmith project.
  const metadata = asFields(asFields(decoded(run.extra)).metadata ?? decoded(run.metadata));
  const span: TraceSpan = {
    format: 'langsmith',
    trace,
    session: asText(metadata.thread_id ?? metadata.session_id ?? metadata.conversation_id ?? run.thread_id),
    id,
    parent: asText(run.parent_run_id) ?? nestedIn,
    start: parseStart(run.start_time),
  };
  // A value that is not an object is recorded under `output`.
  const output = isObject(outputs) && Object.keys(outputs).join() === 'output' ? outputs.output : outputs;
  if (run.run_type === 'llm') span.model = readTracedModelCall(inputs, output);
  else if (run.run_type === 'tool')
    span.tool = readTracedTool({ name: run.name, input: inputs, output, error: asText(run.error) });
  else if (!span.parent) span.overall = readTracedExchange(inputs, output);
  return [span, ...asList(run.child_runs).flatMap((child) => readRun(asFields(child), trace, id))];
}
