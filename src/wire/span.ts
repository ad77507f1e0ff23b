import type { Usage } from '../record/usage.ts';
import type { Json } from '../util/json.ts';
import type { LoggedOutcome, ModelExchange } from './items.ts';

/** A step of a trace, whichever tool recorded it. */
export interface TraceSpan {
  format: string;
  trace: string;
  session?: string;
  id?: string;
  parent?: string;
  /** In milliseconds. */
  start: number;
  /** A call to a model. */
  model?: ModelExchange;
  /** What an agent, a chain or the whole trace was asked and answered. */
  overall?: ModelExchange;
  tool?: { id?: string; name: string; args: Json; outcome?: LoggedOutcome };
  /** The span is a tool's, and was recorded without its arguments. */
  lacksArgs?: boolean;
  /** It covers the whole of a request to a server. */
  isServer?: boolean;
  usage?: Usage;
}

/** Far above real traces. It keeps one long chain of spans from costing quadratic time. */
const MAX_ANCESTORS = 100;

export function findAncestors(span: TraceSpan, byId: ReadonlyMap<string, TraceSpan>): TraceSpan[] {
  const found = new Set<TraceSpan>();
  for (let above = byId.get(span.parent ?? ''); above && !found.has(above); above = byId.get(above.parent ?? '')) {
    if (found.add(above).size === MAX_ANCESTORS) break;
  }
  return [...found];
}
