import { memo } from '../../util/memo.ts';
import { type CallItem, type Item, isSystem, type ModelExchange } from '../../wire/items.ts';
import { findAncestors, type TraceSpan } from '../../wire/span.ts';
import { OpenCalls } from './builder.ts';
import { Chains, type LoneExchange } from './chains.ts';
import { followCalls, takeCallOf } from './follow-calls.ts';
import { MessageHistory, toMark } from './history.ts';
import type { Found, LogPosition } from './logged.ts';
import type { Skipped } from './skipped.ts';
import type { Spool } from './spool.ts';

export type PlacedSpan = TraceSpan & { place: LogPosition };

const NO_MESSAGES =
  "trace that holds no messages in its spans' attributes. Turn on the recording of content in its instrumentation";

/** Makes a conversation of each session, and of each chain of traces that have none. The spool holds the spans by trace. */
export function* joinTraces(
  spool: Spool<PlacedSpan>,
  sessionByTrace: Map<string, string>,
  skipped: Skipped,
): Iterable<Found> {
  const chains = new Chains();
  try {
    for (const exchange of assembleSessions(spool, sessionByTrace, skipped)) chains.add(exchange);
    yield* chains.join(skipped);
  } finally {
    chains.close();
  }
}

function* assembleSessions(
  spool: Spool<PlacedSpan>,
  sessionByTrace: Map<string, string>,
  skipped: Skipped,
): Iterable<LoneExchange> {
  const sessions = new Map<string, string[]>();
  for (const trace of spool.keys()) memo(sessions, sessionByTrace.get(trace) ?? trace, () => []).push(trace);
  for (const [id, keys] of sessions) {
    const traces = keys.map((key) => spool.take(key).sort((a, b) => a.start - b.start));
    traces.sort(([a], [b]) => (a?.start ?? 0) - (b?.start ?? 0));
    const [[first] = []] = traces;
    if (!first) continue;
    const { format, place } = first;
    if (!traces.flat().some(({ model, overall }) => model ?? overall)) {
      skipped.add(NO_MESSAGES, place);
      continue;
    }
    const exchanges = traces.map((spans) => assembleTrace(spans, skipped));
    const [only] = exchanges;
    if (only && keys.every((key) => !sessionByTrace.has(key))) yield { format, id, place, ...only };
    else {
      const history = new MessageHistory();
      for (const exchange of exchanges) history.add(exchange, false);
      yield { format, id, place, input: history.items, output: [], isWhole: true };
    }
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
    else if (span.tool && isSameCall(span, byId.get(span.parent ?? '')))
      skip('tool call that was recorded twice', span);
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
  const output = withUnlisted(overall, calls.output);
  const prompt = overall.input.some(isSystem) ? [] : calls.input.filter(isSystem);
  return { input: [...prompt, ...overall.input], output };
}

/** A framework and its instrumentation may both record one call, one span directly inside the other. */
function isSameCall({ tool }: TraceSpan, parent: TraceSpan | undefined): boolean {
  return tool?.name === parent?.tool?.name && (!tool?.id || !parent?.tool?.id || tool.id === parent.tool.id);
}

/**
 * A trace's own output, with the calls among `steps` that it does not list, such as a sub-agent's. Each goes after the
 * listed call that came before it. A listed call gets its span's outcome, since a message may not say that it failed.
 */
function withUnlisted({ input, output }: ModelExchange, steps: readonly Item[]): Item[] {
  const isCall = (item: Item): item is CallItem => item.kind === 'call';
  const earlier = new Map(input.filter(isCall).map((item) => [item.id, item]));
  const answer = new OpenCalls<CallItem>();
  for (const item of output.filter(isCall)) answer.add(item, item);
  const open = new OpenCalls<{ unlisted?: CallItem }>();
  const following = new Map<Item | undefined, Item[]>();
  let previous: CallItem | undefined;
  const keep = (item: Item): void => void memo(following, previous, () => []).push(item);
  for (const step of steps) {
    if (step.kind === 'omitted') keep(step);
    if (step.kind === 'result') {
      const { unlisted } = open.take(step) ?? {};
      // It is named, so that it is not taken for the result of a listed call that is still open.
      if (unlisted) keep({ ...step, id: unlisted.id, name: unlisted.name });
    }
    if (!isCall(step)) continue;
    const known = step.id === undefined ? undefined : earlier.get(step.id);
    // Some servers use an id again, so an earlier turn's call must be the same in all else.
    const isEarlier =
      known && toMark(known) === toMark(step) && !output.some((item) => isCall(item) && item.id === step.id);
    const listed = isEarlier ? known : takeCallOf(step, answer);
    open.add(step, listed ? {} : { unlisted: step });
    if (!listed) keep(step);
    else Object.assign(listed, { outcome: listed.outcome ?? step.outcome, hasRun: step.hasRun });
    if (listed && !isEarlier) previous = listed;
  }
  return [...(following.get(undefined) ?? []), ...output.flatMap((item) => [item, ...(following.get(item) ?? [])])];
}

/** Runs of user messages. */
function turnsIn({ input, output }: ModelExchange): number {
  const items = [...input, ...output].filter((item) => item.kind !== 'omitted');
  return items.filter((item, index) => item.kind === 'user' && items[index - 1]?.kind !== 'user').length;
}
