import type { ServerResponse } from 'node:http';
import { noUsage, sumUsage, type Usage } from '../../record/usage.ts';
import { AgentError, InfrastructureError } from '../../tools/infrastructure.ts';
import { settlesWithin } from '../../util/async.ts';
import { digestText } from '../../util/digest.ts';
import { messageOf } from '../../util/errors.ts';
import { Fault } from '../../util/fault.ts';
import type { Item } from '../../wire/items.ts';
import type { AdapterHost, SessionStart } from '../adapter.ts';
import type { AnyAnswer } from '../answer.ts';
import { ObservedCalls } from '../observed-calls.ts';
import type { ObserverContext } from '../observer.ts';
import { traceIdOf } from '../turn-fields.ts';
import { describeCall, fromStored, toStored } from './recording.ts';
import { type ProxiedReply, type ReplyContent, readReply, writeRefusal, writeReply } from './reply.ts';
import type { ProxiedRequest } from './request.ts';
import { RequestOwner } from './request-owner.ts';

/** An outage that lasts for this share of the time limit is the cause of the timeout that would follow. */
const OUTAGE_SHARE = 0.9;
/** So is a single call that has taken this share. */
const STALLED_SHARE = 0.5;

interface ModelCall {
  input: Item[];
  output: Item[];
  usage?: Usage;
  startedAt: number;
  /** It began between turns. */
  isLate: boolean;
  /** Undefined once it has settled. */
  pending?: Promise<void>;
}

/** How a request is made live. It rejects when the reply is no good, with an `AgentError` if the request was the cause. */
export interface Relay {
  send(): Promise<ProxiedReply | undefined>;
  readsTools: boolean;
  /** Gets whether the reply asks for a call, or nothing if there was no reply. */
  onSettled?(hasCalls?: boolean): void;
}

/** The model calls of one conversation, and what they add to its answers. */
export class ProxiedConversation extends RequestOwner {
  readonly calls: ObservedCalls;
  /** It has answered a message with no call through the proxy. */
  hasSkippedModel = false;
  #hasAskedModel = false;
  /** What this turn's requests show may be another conversation's, so it is not recorded. */
  #isDisputed = false;
  readonly #askedTools = new Set<string>();
  readonly #start: SessionStart;
  readonly #host: AdapterHost;
  readonly #context: ObserverContext;
  readonly #modelCalls: ModelCall[] = [];
  readonly #replayedIds = new Set<unknown>();
  /** The provider's failures that no later call has made good, by `outageKey`. */
  readonly #outages = new Map<string, unknown>();

  constructor(start: SessionStart, host: AdapterHost, context: ObserverContext) {
    super(traceIdOf(start), start.scenario);
    this.#start = start;
    this.#host = host;
    this.#context = context;
    this.calls = new ObservedCalls(host, context);
  }

  /** `onAnswered` comes once the turn's model calls are in, and may have to wait to learn whose they were. */
  async takeTurn(send: () => Promise<AnyAnswer>, onAnswered: () => Promise<void> | undefined): Promise<AnyAnswer> {
    this.#outages.clear();
    this.#hasAskedModel = false;
    this.#host.setPartialAnswer(() => {
      if (this.#isDisputed || this.turn?.findDoubts().length) this.#modelCalls.length = 0;
      this.#collect();
      return this.calls.partialAnswer();
    });
    this.#host.setTimeoutCause(() => this.#awaitOutage());
    // The limit does not run while a process warms up, and is extended among other turns. An outage need not wait for it.
    const timer = setInterval(() => {
      const outage = this.#findOutage();
      if (outage) this.#host.fail(outage);
    }, this.#limitMs * OUTAGE_SHARE);
    const [turn] = await Promise.allSettled([send()]);
    clearInterval(timer);
    const pending = turn.status === 'fulfilled' && this.#awaitCalls(this.#limitMs);
    if (pending) await this.#host.untimed(pending);
    const doubts = onAnswered();
    if (doubts) await this.#host.untimed(settlesWithin(doubts, this.#limitMs));
    // An agent may hide its provider's failure behind an apology or an error of its own.
    const failure = this.fault ?? this.#findOutage();
    if (failure) throw failure;
    if (turn.status === 'rejected') throw turn.reason;
    this.hasSkippedModel ||= !this.#hasAskedModel && this.said[0]?.trim() !== '';
    return this.calls.addTo(turn.value, this.#collect());
  }

  dispute(reason: string, advice: string): void {
    this.#isDisputed = true;
    if (this.hasEnded) this.#host.withdraw(`${reason} ${advice}`);
    else this.fault ??= new InfrastructureError(reason);
  }

  /** For a model call that began after the conversation had closed. */
  addAfterEnd(request: ProxiedRequest, content?: ReplyContent): void {
    this.noteRequest(request);
    if (content) this.noteReply(content.id, content.output);
    this.calls.addExchange({ input: request.input, output: content?.output ?? [] });
    this.calls.reportLateWrites();
  }

  /** Throws if what the agent did after its last answer allows no verdict. */
  async checkSettled(): Promise<void> {
    // Closing has the same time limit as a turn.
    if (this.state === 'closed') await this.#awaitCalls(this.#limitMs * STALLED_SHARE);
    if (this.fault) throw this.fault;
    this.#collect();
    this.calls.checkSettled();
  }

  /** `error` is undefined for a request that has worked. One that the provider refused is the agent's doing. */
  noteOutcome(request: ProxiedRequest, error?: unknown): void {
    if (!error) this.#outages.delete(outageKey(request));
    else if (!(error instanceof AgentError)) {
      this.#outages.set(outageKey(request), error);
      // The agent's wait before it tries again cannot be told from its work.
      this.#host.omitTime();
    }
  }

  relay(request: ProxiedRequest, response: ServerResponse, relay: Relay): void {
    this.noteRequest(request);
    this.#hasAskedModel ||= request.api !== undefined;
    if (relay.readsTools) this.#checkHistory(request.input);
    let hasCalls: boolean | undefined;
    const call: ModelCall = {
      input: request.input,
      output: [],
      startedAt: performance.now(),
      isLate: this.state !== 'answering',
    };
    this.#modelCalls.push(call);
    call.pending = this.#relay(request, response, relay, call)
      .then(() => {
        hasCalls = call.output.some(({ kind }) => kind === 'call');
      })
      .catch((error: unknown) => {
        if (!response.writableEnded) writeRefusal(response, error instanceof Fault ? 400 : 502, messageOf(error));
        this.#noteFailure(error, request);
      })
      .finally(() => {
        call.pending = undefined;
        relay.onSettled?.(hasCalls);
      });
  }

  /** A call in this turn's history that no reply asked for came from a model that the proxy did not see. */
  #checkHistory(input: readonly Item[]): void {
    const known = (name: string): boolean =>
      this.#askedTools.has(name) || this.#context.readOnlyTools.includes(name) || name.startsWith('transfer_');
    const unseen = input
      .slice(input.findLastIndex(({ kind }) => kind === 'user') + 1)
      .find((item) => item.kind === 'call' && !known(item.name));
    if (unseen?.kind !== 'call') return;
    const message = `The agent told its model of a call of ${unseen.name} that no reply through system.model_proxy had asked for, so other calls may have gone unseen. Look for a client with an address of its own. If the agent's code adds that call and it changes nothing, list it in system.read_only.`;
    this.fault ??= new Fault('infrastructure_error', message, { errorCode: 'bad_setup' });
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
    this.noteOutcome(request);
    if (!content) return;
    this.noteReply(content.id, content.output);
    for (const item of content.output) if (item.kind === 'call') this.#askedTools.add(item.name);
    Object.assign(call, { output: readsTools ? content.output : [], usage: replayed ? undefined : content.usage });
  }

  get #limitMs(): number {
    return this.#context.timeout.seconds * 1000;
  }

  /** Undefined when no call is under way. */
  #awaitCalls(ms: number): Promise<unknown> | undefined {
    const pending = this.#modelCalls.flatMap((call) => call.pending ?? []);
    return pending.length > 0 ? settlesWithin(Promise.all(pending), ms) : undefined;
  }

  /** The turn's latest model call if that is under way, and how much longer it may take before it has stalled. */
  #findWaiting(): { pending: Promise<void>; startedAt: number; leftMs: number } | undefined {
    const { pending, isLate, startedAt = 0 } = this.#modelCalls.at(-1) ?? {};
    if (!pending || isLate) return undefined;
    return { pending, startedAt, leftMs: startedAt + this.#limitMs * STALLED_SHARE - performance.now() };
  }

  #findOutage(): unknown {
    const [failure] = this.#outages.values();
    const waiting = this.#findWaiting();
    return failure ?? (waiting && waiting.leftMs <= 0 ? stalled(waiting.startedAt) : undefined);
  }

  /** At the time limit. A call that began late in the turn gets the rest of its share, as only that shows whether it has stalled. */
  async #awaitOutage(): Promise<unknown> {
    const waiting = this.#findWaiting();
    if (waiting && !(await settlesWithin(waiting.pending, Math.max(0, waiting.leftMs))))
      return stalled(waiting.startedAt);
    return this.#findOutage();
  }

  #noteFailure(error: unknown, request: ProxiedRequest): void {
    const earlier = request.body?.previous_response_id;
    this.noteOutcome(request, error);
    if (error instanceof Fault) this.fault ??= error;
    else if (error instanceof AgentError && earlier && this.#replayedIds.has(earlier)) {
      const message = `The agent continued a recorded response, which its provider may no longer have. Run with --record. ${error.message}`;
      this.fault ??= new Fault('infrastructure_error', message, { errorCode: 'no_recording' });
    }
  }

  /** Reads the calls that have settled, in the order in which they were asked. */
  #collect(): Usage {
    const calls = this.#modelCalls.splice(0);
    for (const call of calls) {
      if (call.isLate) this.calls.addLateExchange(call);
      else this.calls.addExchange(call);
    }
    this.#modelCalls.push(...calls.filter(({ pending }) => pending));
    return sumUsage(calls.map(({ usage }) => usage)) ?? noUsage();
  }
}

function stalled(startedAt: number): InfrastructureError {
  const seconds = Math.round((performance.now() - startedAt) / 1000);
  return new InfrastructureError(
    `The agent's model had not finished a reply after ${seconds} s. If it is that slow, raise system.timeout_seconds.`,
  );
}

/** Any chat that works makes up for one that failed, as with a fallback model. Other requests need a retry of their own. */
function outageKey({ api, path, bytes }: ProxiedRequest): string {
  return api ? 'chat' : digestText(path + bytes.toString('base64'));
}
