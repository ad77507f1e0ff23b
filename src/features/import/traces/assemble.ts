import type { ModelExchange } from '../../../wire/items.ts';
import { isSystem } from '../../../wire/items.ts';
import { followCalls } from './follow.ts';
import type { TraceSpan } from './span.ts';

/** Far above real traces. It keeps one long chain of spans from costing quadratic time. */
const MAX_ANCESTORS = 100;

/** The conversation in one trace, whose spans are given in order. `skip` is called for each span that adds nothing to it. */
export function assembleTrace<S extends TraceSpan>(
  given: readonly S[],
  skip: (reason: string, span: S) => void,
): ModelExchange {
  const byId = new Map(given.map((span, index) => [span.id ?? `#${index}`, span]));
  for (const span of given) if (span.id && byId.get(span.id) !== span) skip('span that was exported twice', span);
  const spans = [...byId.values()];
  const ancestors = (span: TraceSpan): TraceSpan[] => ancestorsOf(span, byId);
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

function ancestorsOf(span: TraceSpan, byId: ReadonlyMap<string, TraceSpan>): TraceSpan[] {
  const found = new Set<TraceSpan>();
  for (let above = byId.get(span.parent ?? ''); above && !found.has(above); above = byId.get(above.parent ?? '')) {
    if (found.add(above).size === MAX_ANCESTORS) break;
  }
  return [...found];
}

/** Runs of user messages. */
function turnsIn({ input, output }: ModelExchange): number {
  const items = [...input, ...output].filter((item) => item.kind !== 'omitted');
  return items.filter((item, index) => item.kind === 'user' && items[index - 1]?.kind !== 'user').length;
}
