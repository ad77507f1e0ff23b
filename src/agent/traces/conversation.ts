import { sumUsage, type Usage } from '../../record/usage.ts';
import { settlesWithin } from '../../util/async.ts';
import { Fault } from '../../util/fault.ts';
import { findAncestors, type TraceSpan } from '../../wire/span.ts';
import type { AdapterHost } from '../adapter.ts';
import type { AnyAnswer } from '../answer.ts';
import { ObservedCalls } from '../observed-calls.ts';
import type { ObserverContext } from '../observer.ts';
import { turnSpanId } from '../turn-fields.ts';

/** Twice the interval at which an exporter sends by default. */
const WAIT_SECONDS = 10;
/** Without a server's span around the whole turn, one more span may follow the last that came. */
const QUIET_MS = 150;
/** By how much the agent's clock may be behind. */
const CLOCK_SKEW_MS = 50;

/** The spans of one conversation, and what they add to its answers. */
export class TracedConversation {
  readonly calls: ObservedCalls;
  readonly #host: AdapterHost;
  /** Since the last answer, by id. */
  readonly #spans = new Map<string, TraceSpan>();
  /** The ids of the turns that have been answered, and of their spans. */
  readonly #past = new Set<string | undefined>();
  #turn = '';
  /** When the turn under way was sent. Undefined between turns. */
  #sentAt: number | undefined;
  #answeredAt = 0;
  #fault: Fault | undefined;
  #isClosed = false;
  #onSpan: () => void = () => {};

  constructor(host: AdapterHost, context: ObserverContext) {
    this.#host = host;
    this.calls = new ObservedCalls(host, context);
  }

  add(span: TraceSpan): void {
    if (span.id === undefined || this.#past.has(span.id)) return;
    if (this.#isClosed) this.#addAfterEnd(span);
    else if (!this.#isLate(span)) this.#spans.set(span.id, span);
    else if (span.tool) this.#failLate(span.tool.name);
    else this.#dropLate(span);
    this.#onSpan();
  }

  async takeTurn(send: () => Promise<AnyAnswer>): Promise<AnyAnswer> {
    this.#turn = turnSpanId(this.#host);
    this.#sentAt = Date.now();
    this.#host.setPartialAnswer(() => {
      this.#collect();
      return this.calls.partialAnswer();
    });
    const [turn] = await Promise.allSettled([send()]);
    const waitMs = turn.status === 'fulfilled' ? WAIT_SECONDS * 1000 : QUIET_MS;
    const isWhole = await this.#host.untimed(this.#awaitSpans(waitMs));
    if (turn.status === 'rejected') throw turn.reason;
    if (this.#fault && isWhole) throw this.#fault;
    if (isWhole) return this.calls.addTo(turn.value, this.#collect());
    const came = this.#spans.size > 0 ? 'Only some of the' : 'None of the';
    const message = `${came} turn's spans came within ${WAIT_SECONDS} s, so its tool calls are not known. The agent has to export over OTLP/HTTP, and continue the trace in traceparent or name the conversation in gen_ai.conversation.id.`;
    throw new Fault('infrastructure_error', message, { errorCode: 'bad_setup' });
  }

  noteStrayCall(tool: string, isWrite: boolean): void {
    const mayBeLate = isWrite && Date.now() - this.#answeredAt < WAIT_SECONDS * 1000;
    if (this.#sentAt === undefined && !mayBeLate) return;
    const message = `During a turn or soon after it, a call of ${tool} came in a trace that belongs to no conversation, so the turn's calls are not known. Pass the trace's context on to threads and queues, or set gen_ai.conversation.id.`;
    if (this.#isClosed) this.#host.withdraw(message);
    this.#fault ??= new Fault('infrastructure_error', message, { errorCode: 'bad_setup' });
  }

  /** Throws if the spans allow no verdict. */
  close(): void {
    this.#isClosed = true;
    if (this.#fault) throw this.#fault;
    this.calls.checkSettled();
  }

  #addAfterEnd({ id, tool, model, lacksArgs }: TraceSpan): void {
    this.#past.add(id);
    if (tool) this.calls.addSpan(tool, lacksArgs);
    else if (model) this.calls.addExchange(model);
    this.calls.reportLateWrites();
  }

  /** A trace that the agent began itself names no turn, so it goes by the time at which it began. */
  #isLate({ parent, start }: TraceSpan): boolean {
    if (this.#past.size === 0) return false;
    if (this.#past.has(parent) || this.#sentAt === undefined) return true;
    return parent === undefined && start > 0 && start < this.#sentAt - CLOCK_SKEW_MS;
  }

  async #awaitSpans(waitMs: number): Promise<boolean> {
    const deadline = performance.now() + waitMs;
    const nextSpan = (ms: number): Promise<boolean> =>
      settlesWithin(new Promise<void>((resolve) => (this.#onSpan = resolve)), ms);
    while (performance.now() < deadline && !this.#host.signal.aborted) {
      const spans = [...this.#spans.values()];
      // A span is exported when it ends, so the outermost comes last.
      const tops = spans.filter(({ parent = '' }) => !this.#spans.has(parent));
      const isClosed = tops.length > 0 && tops.every(({ parent }) => parent === undefined || parent === this.#turn);
      if (isClosed && (tops.some(({ isServer }) => isServer) || !(await nextSpan(QUIET_MS)))) return true;
      if (!isClosed) await nextSpan(Math.min(deadline - performance.now(), 500));
    }
    return false;
  }

  #collect(): Usage | undefined {
    const spans = [...this.#spans.values()].sort((a, b) => a.start - b.start);
    // A framework and the model's client may both record one call. The inner span is closer to what was sent.
    const innermost = (has: (span: TraceSpan) => unknown): TraceSpan[] => {
      const wrappers = new Set(spans.filter(has).flatMap((span) => findAncestors(span, this.#spans)));
      return spans.filter((span) => has(span) && !wrappers.has(span));
    };
    const modelSpans = new Set(innermost(({ model }) => model));
    for (const span of spans) {
      const isRepeat = span.tool && this.#spans.get(span.parent ?? '')?.tool?.name === span.tool.name;
      if (span.tool && !isRepeat) this.calls.addSpan(span.tool, span.lacksArgs);
      else if (span.model && modelSpans.has(span)) this.calls.addExchange(span.model);
    }
    const usage = sumUsage(innermost((span) => span.usage).map((span) => span.usage));
    for (const id of [this.#turn, ...this.#spans.keys()]) this.#past.add(id);
    this.#spans.clear();
    this.#sentAt = undefined;
    this.#answeredAt = Date.now();
    return usage;
  }

  /** The children of a late span were exported before it, and are late too. */
  #dropLate(late: TraceSpan): void {
    this.#past.add(late.id);
    for (const span of [...this.#spans.values()].filter(({ parent }) => parent === late.id)) {
      this.#spans.delete(span.id ?? '');
      this.add(span);
    }
  }

  #failLate(tool: string): void {
    const message = `The span of ${tool} came after its turn had been recorded. Wrap each turn in one span that ends after its tools.`;
    this.#fault ??= new Fault('infrastructure_error', message, { errorCode: 'late_acts' });
    this.#host.fail(this.#fault);
  }
}
