import type { IncomingMessage } from 'node:http';
import { gunzipSync } from 'node:zlib';
import { isFromProgram, LoopbackServer, loopbackExemption, readBody } from '../../net/loopback-server.ts';
import { messageOf } from '../../util/errors.ts';
import { Fault } from '../../util/fault.ts';
import { asFields } from '../../wire/fields.ts';
import { readOtel } from '../../wire/otel.ts';
import type { TraceSpan } from '../../wire/span.ts';
import type { AgentAdapter } from '../adapter.ts';
import { LateWait } from '../late-wait.ts';
import { ConnectionCheck, type Observer, type ObserverContext } from '../observer.ts';
import { traceIdOf } from '../turn-fields.ts';
import { wrapTurns } from '../wrap-turns.ts';
import { TracedConversation } from './conversation.ts';
import { decodeSpans } from './otlp.ts';

const MAX_BYTES = 64 * 2 ** 20;
const MAX_OTHER_TRACES = 1000;
/** Conversations that are over are remembered, for their late spans. */
const ENDED_KEPT = 1000;

/** Receives the agent's spans over OTLP/HTTP, and adds the tool calls in them to its answers. */
export class TraceReceiver implements Observer {
  readonly #context: ObserverContext;
  readonly #server: LoopbackServer;
  readonly #conversations = new Map<string, TracedConversation>();
  /** Traces that the agent began itself: their spans so far, or the conversation that one of them has named. */
  readonly #otherTraces = new Map<string, TraceSpan[] | TracedConversation>();
  readonly #connection = new ConnectionCheck(
    "No span has shown a model's messages or a tool call, so the agent's tool calls cannot be seen. Instrument its framework, with the recording of content on.",
  );
  /** Their ids, oldest first. */
  readonly #ended: string[] = [];
  readonly #late: LateWait;
  #hasSpans = false;

  constructor(port: number, context: ObserverContext) {
    this.#context = context;
    this.#late = new LateWait(context.lateWaitSeconds);
    this.#server = new LoopbackServer(
      'The receiver of traces',
      async (request, response) => {
        const status = await this.#receive(request).catch((error: unknown) => {
          context.onWarning(`An export of spans could not be read: ${messageOf(error)}`);
          return 400;
        });
        const isJson = /json/.test(request.headers['content-type'] ?? '');
        response.writeHead(status, { 'content-type': isJson ? 'application/json' : 'application/x-protobuf' });
        response.end(isJson ? '{}' : '');
      },
      port,
    );
  }

  async variables(): Promise<Record<string, string>> {
    return {
      ...loopbackExemption(),
      OTEL_TRACES_EXPORTER: 'otlp',
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${await this.#server.origin()}/v1/traces`,
      OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'http/protobuf',
      OTEL_TRACES_SAMPLER: 'always_on',
      OTEL_BSP_SCHEDULE_DELAY: '10',
      // An exporter drops spans when its queue is full.
      OTEL_BSP_MAX_QUEUE_SIZE: '65536',
      OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT:
        process.env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? 'true',
    };
  }

  wrap(adapter: AgentAdapter): AgentAdapter {
    return wrapTurns(adapter, this.#context, {
      reserve: () => this.#server.origin().then(() => () => {}),
      open: (start, host) => {
        const conversation = new TracedConversation(host, this.#context);
        this.#conversations.set(traceIdOf(start), conversation);
        return {
          host: conversation.calls.host,
          turn: (_, send) =>
            conversation
              .takeTurn(send)
              .catch((error: unknown) => Promise.reject(this.#haltIfUnconnected(error)))
              .finally(() => this.#late.noteActivity()),
          close: () => {
            this.#ended.push(traceIdOf(start));
            for (const id of this.#ended.splice(0, this.#ended.length - ENDED_KEPT)) this.#conversations.delete(id);
            conversation.close();
            this.#connection.check();
          },
        };
      },
      settle: async (signal) => {
        await this.#late.wait(signal);
        for (const { calls } of this.#conversations.values()) calls.reportLateWrites(true);
      },
      close: () => this.#server.close(),
    });
  }

  /** If no conversation has ever had a span, every other would wait in vain too. */
  #haltIfUnconnected(error: unknown): unknown {
    const isUnconnected = error instanceof Fault && error.errorCode === 'bad_setup' && !this.#hasSpans;
    return isUnconnected ? new Fault(error.ending, error.message, { halts: 'bad_input' }) : error;
  }

  async #receive(request: IncomingMessage): Promise<number> {
    const given = await readBody(request, MAX_BYTES);
    if (!isFromProgram(request)) return 403;
    // An exporter with one address for everything sends its metrics and logs here too.
    if (request.method !== 'POST' || /\/(?:metrics|logs)$/.test(request.url ?? '')) return 200;
    if (!given) throw new Error(`it is over ${MAX_BYTES / 2 ** 20} MiB`);
    const bytes =
      request.headers['content-encoding'] === 'gzip' ? gunzipSync(given, { maxOutputLength: MAX_BYTES }) : given;
    const isJson = /json/.test(request.headers['content-type'] ?? '');
    for (const span of readOtel(isJson ? asFields(JSON.parse(bytes.toString())) : decodeSpans(bytes)) ?? [])
      this.#route(span);
    return 200;
  }

  /** A whole trace that names no conversation. Its calls may belong to any turn that is under way. */
  #noteStrayTrace(spans: readonly TraceSpan[]): void {
    const [call] = spans.flatMap(
      ({ tool, model }) => tool ?? model?.output.filter((item) => item.kind === 'call') ?? [],
    );
    if (!call) return;
    const isWrite = !this.#context.readOnlyTools.includes(call.name);
    for (const conversation of this.#conversations.values()) conversation.noteStrayCall(call.name, isWrite);
  }

  #route(span: TraceSpan): void {
    const other = this.#otherTraces.get(span.trace) ?? [];
    const owner =
      this.#conversations.get(span.trace.toLowerCase()) ??
      (Array.isArray(other) ? this.#conversations.get(span.session?.replaceAll('-', '') ?? '') : other);
    const spans = Array.isArray(other) ? other : [];
    spans.push(span);
    if (!this.#conversations.has(span.trace)) this.#otherTraces.set(span.trace, owner ?? spans);
    if (this.#otherTraces.size > MAX_OTHER_TRACES)
      this.#otherTraces.delete(this.#otherTraces.keys().next().value ?? '');
    if (!owner) return void (span.parent === undefined && this.#noteStrayTrace(spans));
    this.#hasSpans = true;
    for (const one of spans) {
      if (one.tool || one.model) {
        this.#connection.note();
        this.#late.noteActivity();
      }
      owner.add(one);
    }
  }
}
