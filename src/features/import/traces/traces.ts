import { MessageHistory } from '../history.ts';
import type { Found, LogPosition } from '../logged.ts';
import type { Skipped } from '../skipped.ts';
import { Spool } from '../spool.ts';
import { assembleTrace } from './assemble.ts';
import type { TraceSpan } from './span.ts';

type PlacedSpan = TraceSpan & { place: LogPosition };

/** Gathers spans, from any number of files, into a conversation for each session or else for each trace. */
export class Traces {
  readonly #spans = new Spool<PlacedSpan>();
  readonly #sessionOfTrace = new Map<string, string>();
  readonly #skipped: Skipped;

  constructor(skipped: Skipped) {
    this.#skipped = skipped;
  }

  add(span: TraceSpan, place: LogPosition): void {
    this.#spans.add(span.trace, { ...span, place });
    if (span.session) this.#sessionOfTrace.set(span.trace, span.session);
  }

  *drain(): Iterable<Found> {
    const sessions = new Map<string, string[]>();
    for (const trace of this.#spans.keys()) {
      const id = this.#sessionOfTrace.get(trace) ?? trace;
      const traces = sessions.get(id) ?? [];
      traces.push(trace);
      sessions.set(id, traces);
    }
    for (const [id, keys] of sessions) {
      const traces = keys.flatMap((key) => {
        const spans = this.#spans.take(key).sort((a, b) => a.start - b.start);
        const exchange = assembleTrace(spans, (reason, { place }) => this.#skipped.add(reason, place));
        return spans[0] ? { first: spans[0], exchange } : [];
      });
      const history = new MessageHistory();
      for (const { exchange } of traces.sort((a, b) => a.first.start - b.first.start)) history.add(exchange, false);
      const first = traces[0]?.first;
      if (first) yield { format: first.format, id, items: history.items, place: first.place };
    }
  }

  close(): void {
    this.#spans.close();
  }
}
