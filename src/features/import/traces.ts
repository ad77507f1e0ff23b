import { memo } from '../../util/memo.ts';
import { isSystem, type ModelExchange } from '../../wire/items.ts';
import { findAncestors, type TraceSpan } from '../../wire/span.ts';
import { followCalls } from './follow-calls.ts';
import { MessageHistory } from './history.ts';
import type { Found, LogPosition } from './logged.ts';
import type { Skipped } from './skipped.ts';
import type { Spool } from './spool.ts';

export type PlacedSpan = TraceSpan & { place: LogPosition };

/** Makes a conversation of each session, or else of each trace. The spool holds the spans by trace. */
export function* joinTraces(
  spool: Spool<PlacedSpan>,
  sessionByTrace: Map<string, string>,
  skipped: Skipped,
): Iterable<Found> {
  const sessions = new Map<string, string[]>();
  for (const trace of spool.keys()) memo(sessions, sessionByTrace.get(trace) ?? trace, () => []).push(trace);
  for (const [id, keys] of sessions) {
    const traces = keys.map((key) => spool.take(key).sort((a, b) => a.start - b.start));
    traces.sort(([a], [b]) => (a?.start ?? 0) - (b?.start ?? 0));
    const history = new MessageHistory();
    for (const spans of traces) history.add(assembleTrace(spans, skipped), false);
    const first = traces[0]?.[0];
    if (first) yield { format: first.format, id, items: history.items, place: first.place };
  }
}

/** The conversation in one trace, whose spans are given in order. */
function assembleTrace(given: readonly PlacedSpan[], skipped: Skipped): ModelExchange {
  const skip = (reason: string, { place }: PlacedSpan): void => skipped.add(reason, place);
  const byId = new Map(given.map((span, index) => [span.id ?? `#${index}`, span]));
  for (const span of given) if (span.id && byId.get(span.id) !== span) skip('span that was exported twice', span);
  const spans = [...byId.values()];
  const ancestors = (span: TraceSpan): TraceSpan[] => findAncestors(span, byId);
  // A framework and the model's client may both record one call. The inner span is closer to what was sent.
  const wrappers = new Set(spans.filter((span) => span.model).flatMap(ancestors));
  const outermost = spans.find((span) => span.overall && !ancestors(span).some((above) => above.overall || above.tool));
  const steps = spans.filter((span) => {
    if (span.model && ancestors(span).some((above) => above.tool)) skip('model call inside a tool', span);
    else if (span.tool || (span.model && !wrappers.has(span))) return true;
    else if (span !== outermost) skip('span without messages of its own', span);
    return false;
  });
  const calls = followCalls(steps);
  const overall = outermost?.overall;
  // A model's prompt is often a template around the user's words, so the trace's own input and output are preferred.
  const isWhole =
    overall?.output.some((item) => item.kind === 'agent') && turnsIn(overall) >= Math.max(turnsIn(calls), 1);
  if (!overall || (!isWhole && turnsIn(calls) > 0)) return calls;
  const hasTools = overall.output.some((item) => item.kind === 'call');
  const work = calls.output.filter((item) => item.kind === 'omitted' || (!hasTools && !('text' in item)));
  const prompt = overall.input.some(isSystem) ? [] : calls.input.filter(isSystem);
  return { input: [...prompt, ...overall.input], output: [...work, ...overall.output] };
}

/** Runs of user messages. */
function turnsIn({ input, output }: ModelExchange): number {
  const items = [...input, ...output].filter((item) => item.kind !== 'omitted');
  return items.filter((item, index) => item.kind === 'user' && items[index - 1]?.kind !== 'user').length;
}
