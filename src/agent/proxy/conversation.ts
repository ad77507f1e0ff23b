import type { ServerResponse } from 'node:http';
import { noUsage, sumUsage, type Usage } from '../../record/usage.ts';
import { AgentError } from '../../tools/infrastructure.ts';
import { settlesWithin } from '../../util/async.ts';
import { messageOf } from '../../util/errors.ts';
import { Fault } from '../../util/fault.ts';
import type { Item } from '../../wire/items.ts';
import type { AdapterHost, SessionStart } from '../adapter.ts';
import type { AnyAnswer } from '../answer.ts';
import { ObservedCalls, type ObserverContext } from '../observed-calls.ts';
import { traceIdOf } from '../turn-fields.ts';
import { Traits } from './attribution.ts';
import { describeCall, fromStored, toStored } from './recording.ts';
import { type ProxiedReply, readReply, writeRefusal, writeReply } from './reply.ts';
import type { ProxiedRequest } from './request.ts';

/** An outage that lasts for this share of the time limit is the cause of the timeout that would follow. */
const OUTAGE_SHARE = 0.9;

interface ModelCall {
  input: Item[];
  output: Item[];
  usage?: Usage;
  /** Undefined once it has settled. */
  pending?: Promise<void>;
}

/** How a request is made live. It rejects when the reply is no good, with an `AgentError` if the request was the cause. */
export interface Relay {
  send(): Promise<ProxiedReply | undefined>;
  readsTools: boolean;
}

/** The model calls of one conversation, and what they add to its answers. */
export class ProxiedConversation extends Traits {
  readonly calls: ObservedCalls;
  /** Ends the turn once the agent has answered. Until then, its requests would be taken for another's. */
  fault: unknown;
  readonly #start: SessionStart;
  readonly #host: AdapterHost;
  readonly #context: ObserverContext;
  readonly #modelCalls: ModelCall[] = [];
  readonly #replayedIds = new Set<unknown>();
  /** The provider's latest failure, unless a call has worked since. */
  #outage: unknown;

  constructor(start: SessionStart, host: AdapterHost, context: ObserverContext) {
    super(traceIdOf(start));
    this.#start = start;
    this.#host = host;
    this.#context = context;
    this.calls = new ObservedCalls(host, context);
  }

  async takeTurn(send: () => Promise<AnyAnswer>): Promise<AnyAnswer> {
    const limitMs = this.#context.timeout.seconds * 1000;
    this.#host.setPartialAnswer(() => {
      this.#collect();
      return this.calls.partialAnswer();
    });
    const timer = setTimeout(() => this.#outage && this.#host.fail(this.#outage), limitMs * OUTAGE_SHARE);
    const [turn] = await Promise.allSettled([send()]);
    clearTimeout(timer);
    const pending = this.#modelCalls.flatMap((call) => call.pending ?? []);
    if (pending.length > 0 && turn.status === 'fulfilled')
      await this.#host.untimed(settlesWithin(Promise.all(pending), limitMs));
    // An agent may hide its provider's failure behind an apology or an error of its own.
    const failure = this.fault ?? this.#outage;
    if (failure) throw failure;
    if (turn.status === 'rejected') throw turn.reason;
    return this.calls.addTo(turn.value, this.#collect());
  }

  relay(request: ProxiedRequest, response: ServerResponse, relay: Relay): void {
    this.noteRequest(request);
    const call: ModelCall = { input: request.input, output: [] };
    this.#modelCalls.push(call);
    call.pending = this.#relay(request, response, relay, call)
      .catch((error: unknown) => {
        if (!response.writableEnded) writeRefusal(response, error instanceof Fault ? 400 : 502, messageOf(error));
        this.#noteFailure(error, request);
      })
      .finally(() => {
        call.pending = undefined;
      });
  }

  async #relay(
    request: ProxiedRequest,
    response: ServerResponse,
    { send, readsTools }: Relay,
    call: ModelCall,
  ): Promise<void> {
    const { conversationId } = this.#start;
    const { replaysModel } = this.#context;
    let content: ReturnType<typeof readReply> | undefined;
    const key = replaysModel ? describeCall(request, conversationId) : { setup: {}, request: {}, label: '' };
    const { reply, replayed } = await this.#host.relayModelCall<ProxiedReply>(
      { ...key, describe: () => content && { usage: content.usage, reported: content.reported } },
      async () => {
        const live = await send();
        content = live && readReply(live, request);
        return live && replaysModel ? toStored(live, conversationId) : {};
      },
    );
    if (replayed) {
      const restored = fromStored(reply, conversationId);
      content = readReply(restored, request);
      this.#replayedIds.add(content.id);
      writeReply(restored, request, response);
    }
    if (request.api) this.#outage = undefined;
    if (!content) return;
    this.noteReply(content.id, content.output);
    Object.assign(call, { output: readsTools ? content.output : [], usage: replayed ? undefined : content.usage });
  }

  #noteFailure(error: unknown, { body }: ProxiedRequest): void {
    const earlier = body?.previous_response_id;
    if (error instanceof Fault) this.fault ??= error;
    else if (!(error instanceof AgentError)) this.#outage = error;
    else if (earlier && this.#replayedIds.has(earlier)) {
      const message = `The agent continued a recorded response, which its provider may no longer have. Run with --record. ${error.message}`;
      this.fault ??= new Fault('infrastructure_error', message, { errorCode: 'no_recording' });
    }
  }

  /** Reads the calls that have settled, in the order in which they were asked. */
  #collect(): Usage {
    const calls = this.#modelCalls.splice(0);
    for (const call of calls) this.calls.addExchange(call);
    this.#modelCalls.push(...calls.filter(({ pending }) => pending));
    return sumUsage(calls.map(({ usage }) => usage)) ?? noUsage();
  }
}
