import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { LoopbackServer, loopbackExemption, readBody } from '../../net/loopback-server.ts';
import { InfrastructureError } from '../../tools/infrastructure.ts';
import { messageOf } from '../../util/errors.ts';
import { Fault } from '../../util/fault.ts';
import { Gate } from '../../util/gate.ts';
import { asList } from '../../wire/fields.ts';
import type { Item } from '../../wire/items.ts';
import type { AdapterHost, AgentAdapter, SessionStart } from '../adapter.ts';
import { ConnectionCheck, type Observer, type ObserverContext } from '../observer.ts';
import { type TurnWrapper, wrapTurns } from '../wrap-turns.ts';
import { Attribution } from './attribution.ts';
import type { Upstream } from './config.ts';
import { ProxiedConversation } from './conversation.ts';
import { readReply, writeRefusal } from './reply.ts';
import { type ProxiedRequest, readRequest } from './request.ts';
import { UpstreamApi } from './upstream.ts';
import { chooseVariables, placeholderKeys } from './variables.ts';

const MAX_REQUEST_BYTES = 64 * 2 ** 20;
/** Conversations that are over are remembered, so that their late requests are not taken for another's. */
const ENDED_KEPT = 256;
const NO_MODEL_CALL =
  'No call to a model came through system.model_proxy in this conversation, so its tool calls may have gone unseen. Look for a client with an address of its own. If the agent gives some answers without a model, set model_proxy.canned_answers: true.';
const UNCLAIMED = "The agent's model got a request that could belong to any of several conversations.";

/** Stands between a started agent and its model, and adds what passes to the agent's answers. */
export class ModelProxy implements Observer {
  readonly #context: ObserverContext;
  readonly #closed = new AbortController();
  /** By the secret first step of a path, which keeps other programs out. */
  readonly #routes: Map<string, { api: UpstreamApi; variables: string[] }>;
  readonly #server = new LoopbackServer('The model proxy', (request, response) => {
    this.#handle(request, response).catch((error: unknown) => writeRefusal(response, 502, messageOf(error)));
  });
  readonly #conversations = new Set<ProxiedConversation>();
  /** Oldest first. */
  readonly #ended: ProxiedConversation[] = [];
  readonly #attribution = new Attribution();
  readonly #gate = new Gate<ProxiedConversation>((a, b) => this.#attribution.mayConfuse(a, b));
  /** Turns that were let in beside others with the same message. */
  readonly #admittedLoosely = new WeakSet<ProxiedConversation>();
  readonly #connection: ConnectionCheck;
  readonly #needsModelCall: boolean;
  readonly #seen = { chats: false, tools: false };

  constructor(upstreams: readonly Upstream[], context: ObserverContext) {
    const variables = chooseVariables(upstreams);
    setMaxListeners(0, this.#closed.signal);
    this.#context = context;
    this.#needsModelCall =
      upstreams.some((one) => one.tool_calls !== false) && !upstreams.some((one) => one.canned_answers);
    this.#routes = new Map(
      upstreams.map((upstream, index) => [
        randomBytes(16).toString('hex'),
        { api: new UpstreamApi(upstream, this.#closed.signal), variables: variables[index] ?? [] },
      ]),
    );
    this.#connection = new ConnectionCheck(
      `No call to a model has come through system.model_proxy, so the agent's tool calls cannot be seen. It has to take its model's address from ${variables.flat().join(' or ')}; name another variable in env.`,
    );
  }

  async variables(): Promise<Record<string, string>> {
    const origin = await this.#server.origin();
    const addresses = [...this.#routes].flatMap(([step, route]) =>
      route.variables.map((name) => [name, `${origin}/${step}`] as const),
    );
    const { replaysModel, isReplayOnly } = this.#context;
    // In any other run a placeholder would hide the key that the agent loads for itself.
    const keys = replaysModel && isReplayOnly && placeholderKeys(addresses.map(([name]) => name));
    return { ...loopbackExemption(), ...keys, ...Object.fromEntries(addresses) };
  }

  wrap(adapter: AgentAdapter): AgentAdapter {
    return wrapTurns(adapter, this.#context, {
      open: (start, host) => this.#open(start, host),
      close: () => this.#close(),
    });
  }

  #open(start: SessionStart, host: AdapterHost): TurnWrapper {
    const conversation = new ProxiedConversation(start, host, this.#context);
    this.#conversations.add(conversation);
    return {
      host: conversation.calls.host,
      turn: async (message, send) => {
        conversation.noteMessage(message);
        try {
          const queued = this.#gate.enter(conversation, host.signal);
          if (queued) await host.untimed(queued);
          if (this.#attribution.isStrict) this.#admittedLoosely.delete(conversation);
          else this.#admittedLoosely.add(conversation);
          conversation.state = 'answering';
          return await conversation.takeTurn(send);
        } finally {
          conversation.state = host.signal.aborted ? 'abandoned' : 'waiting';
          this.#gate.leave(conversation);
        }
      },
      close: async () => {
        this.#end(conversation);
        await conversation.checkSettled();
        this.#connection.check();
        if (this.#needsModelCall && !conversation.hasAskedModel && conversation.said.length > 0)
          throw new Fault('infrastructure_error', NO_MODEL_CALL, { errorCode: 'bad_setup' });
      },
    };
  }

  #end(conversation: ProxiedConversation): void {
    conversation.state = conversation.state === 'waiting' ? 'closed' : 'abandoned';
    this.#gate.leave(conversation);
    this.#ended.push(conversation);
    for (const oldest of this.#ended.splice(0, this.#ended.length - ENDED_KEPT)) this.#conversations.delete(oldest);
  }

  async #handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    // Parsing resolves any "..", so a path cannot leave the named address.
    const { pathname, search } = new URL(`http://localhost${incoming.url}`);
    const [, step = '', rest = ''] = /^\/(\w+)(.*)/.exec(pathname) ?? [];
    const api = this.#routes.get(step)?.api;
    const bytes = await readBody(incoming, MAX_REQUEST_BYTES);
    if (!api) return writeRefusal(response, 404, 'This is not the address that the agent was given.');
    if (!bytes) return writeRefusal(response, 413, `The request is over ${MAX_REQUEST_BYTES / 2 ** 20} MiB.`);
    const request = readRequest({
      method: incoming.method ?? 'GET',
      path: rest + search,
      headers: incoming.headers,
      bytes,
    });
    const send = (): ReturnType<UpstreamApi['send']> => api.send(request, response);
    const isRecorded = this.#context.replaysModel && request.method === 'POST';
    const owners = request.api || isRecorded ? this.#attribution.findOwners(request, [...this.#conversations]) : [];
    const [owner] = owners;
    if (!owner || owner.state === 'closed') return this.#passOn(request, response, api, owner);
    if (owners.length > 1) return this.#refuseUnclaimed(owners, response);
    if (owner.state === 'abandoned') return writeRefusal(response, 400, 'The conversation is over.');
    this.#note(request, api);
    owner.relay(request, response, { send, readsTools: api.readsTools });
  }

  /** For a request of no open conversation, such as one at start-up, or one for embeddings that is not recorded. */
  async #passOn(
    request: ProxiedRequest,
    response: ServerResponse,
    api: UpstreamApi,
    closed?: ProxiedConversation,
  ): Promise<void> {
    const mayNeedIt = closed || request.api || request.method !== 'POST' ? [] : [...this.#gate.inside];
    try {
      const reply = await api.send(request, response);
      for (const conversation of mayNeedIt) conversation.noteOutcome(request);
      if (closed && reply && api.readsTools) this.#warnOfLateCall(readReply(reply, request).output);
    } catch (error) {
      for (const conversation of mayNeedIt) conversation.noteOutcome(request, error);
      if (!response.writableEnded) throw error;
    }
  }

  #warnOfLateCall(output: readonly Item[]): void {
    for (const item of output) {
      if (item.kind !== 'call' || this.#context.readOnlyTools.includes(item.name)) continue;
      this.#context.onWarning(
        `The agent's model asked for ${item.name} after a conversation had ended, so no check saw that call. Have the agent answer after its tools.`,
      );
    }
  }

  #note({ api, body }: ProxiedRequest, { readsTools }: UpstreamApi): void {
    if (!api) return;
    this.#connection.note();
    this.#seen.chats ||= readsTools;
    this.#seen.tools ||= asList(body?.tools ?? body?.functions).length > 0;
  }

  /** Those conversations start again, with their turns kept further apart. */
  #refuseUnclaimed(owners: readonly ProxiedConversation[], response: ServerResponse): void {
    if (!this.#attribution.isSerial && !owners.some((owner) => this.#admittedLoosely.has(owner))) {
      this.#attribution.isSerial = true;
      this.#context.onWarning(
        `${UNCLAIMED} From now on the agent gets one turn at a time. To run them side by side, have it pass on the traceparent header, or send the conversation's id in any header or as "user".`,
      );
    }
    for (const owner of owners) owner.fault ??= new InfrastructureError(UNCLAIMED);
    writeRefusal(response, 400, UNCLAIMED);
  }

  #close(): Promise<void> {
    if (this.#seen.chats && !this.#seen.tools) {
      this.#context.onWarning(
        'No request through system.model_proxy offered the model a tool, so it showed no tool calls.',
      );
    }
    this.#closed.abort();
    return this.#server.close();
  }
}
