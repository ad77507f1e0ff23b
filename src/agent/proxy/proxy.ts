import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { LoopbackServer, loopbackExemption, readBody } from '../../net/loopback-server.ts';
import { sleep } from '../../util/async.ts';
import { messageOf } from '../../util/errors.ts';
import { Fault } from '../../util/fault.ts';
import { Gate } from '../../util/gate.ts';
import type { AdapterHost, AgentAdapter, SessionStart } from '../adapter.ts';
import { LateWait } from '../late-wait.ts';
import { ConnectionCheck, type Observer, type ObserverContext } from '../observer.ts';
import { type TurnWrapper, wrapTurns } from '../wrap-turns.ts';
import { Attribution, UNCLAIMED } from './attribution.ts';
import type { Upstream } from './config.ts';
import { ProxiedConversation } from './conversation.ts';
import { readReply, writeRefusal } from './reply.ts';
import { type ProxiedRequest, readRequest } from './request.ts';
import { UpstreamApi } from './upstream.ts';
import { chooseVariables, placeholderKeys } from './variables.ts';

const MAX_REQUEST_BYTES = 64 * 2 ** 20;
const NO_MODEL_CALL =
  'No call to a model came through system.model_proxy in a turn of this conversation, so its tool calls may have gone unseen. Look for a client with an address of its own. If the agent gives some answers without a model, set model_proxy.canned_answers: true.';
/** Before a suspect's turn, so that what is only late comes while no turn is under way. */
const QUIET_MS = 1000;

/** Stands between a started agent and its model, and adds what passes to the agent's answers. */
export class ModelProxy implements Observer {
  readonly #context: ObserverContext;
  readonly #closed = new AbortController();
  /** By the secret first step of a path, which keeps other programs out. */
  readonly #routes: Map<string, { api: UpstreamApi; variables: string[] }>;
  readonly #server = new LoopbackServer('The model proxy', (request, response) => {
    this.#handle(request, response).catch((error: unknown) => writeRefusal(response, 502, messageOf(error)));
  });
  readonly #attribution: Attribution<ProxiedConversation>;
  readonly #gate = new Gate<ProxiedConversation>((a, b) => this.#attribution.mayConfuse(a, b));
  readonly #connection: ConnectionCheck;
  readonly #needsModelCall: boolean;
  readonly #mayMissTools: boolean;
  readonly #late: LateWait;

  constructor(upstreams: readonly Upstream[], context: ObserverContext) {
    const variables = chooseVariables(upstreams);
    setMaxListeners(0, this.#closed.signal);
    this.#context = context;
    this.#attribution = new Attribution(context.onWarning);
    this.#late = new LateWait(context.lateWaitSeconds);
    this.#needsModelCall =
      upstreams.some((one) => one.tool_calls !== false) && !upstreams.some((one) => one.canned_answers);
    this.#mayMissTools = !context.hasTraces && upstreams.every((one) => one.tool_calls !== false && !one.sees_all);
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
      settle: (signal) => this.#settle(signal),
      close: () => this.#close(),
    });
  }

  #open(start: SessionStart, host: AdapterHost): TurnWrapper {
    const conversation = new ProxiedConversation(start, host, this.#context);
    this.#attribution.add(conversation);
    return {
      host: conversation.calls.host,
      turn: async (message, send) => {
        conversation.noteMessage(message);
        try {
          const queued = this.#gate.enter(conversation, host.signal);
          if (queued) await host.untimed(queued);
          if (this.#attribution.isSuspect(conversation)) await host.untimed(sleep(QUIET_MS, host.signal));
          const turn = this.#attribution.beginTurn(conversation);
          if (this.#mayMissTools) host.noteToolsOffered([]);
          const answer = await conversation.takeTurn(send, () => this.#attribution.endTurn(turn));
          this.#late.noteActivity();
          return answer;
        } finally {
          conversation.turn?.end();
          conversation.state = host.signal.aborted ? 'abandoned' : 'waiting';
          this.#gate.leave(conversation);
        }
      },
      close: async () => {
        this.#attribution.end(conversation);
        this.#gate.leave(conversation);
        await conversation.checkSettled();
        this.#connection.check();
        if (this.#needsModelCall && conversation.hasSkippedModel)
          throw new Fault('infrastructure_error', NO_MODEL_CALL, { errorCode: 'bad_setup' });
      },
    };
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
    const { owners = [], words = undefined } = request.api || isRecorded ? this.#attribution.claim(request) : {};
    const [owner] = owners;
    if (owners.length > 1) return writeRefusal(response, 400, UNCLAIMED);
    if (!owner) return this.#passOn(request, response, api);
    if (owner.state === 'closed') return this.#late.during(this.#passOn(request, response, api, owner));
    if (owner.state === 'abandoned') return writeRefusal(response, 400, 'The conversation is over.');
    if (request.api) this.#connection.note();
    if (this.#mayMissTools) owner.calls.host.noteToolsOffered(request.tools.split(',').filter(Boolean));
    const turns = this.#attribution.openTurns;
    const onSettled = owner.state === 'answering' ? owner.turn?.noteRequest(request.tools, words, turns) : undefined;
    owner.relay(request, response, { send, readsTools: api.readsTools, onSettled });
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
      if (api.readsTools) closed?.addAfterEnd(request, reply && readReply(reply, request));
    } catch (error) {
      for (const conversation of mayNeedIt) conversation.noteOutcome(request, error);
      if (!response.writableEnded) throw error;
    }
  }

  async #settle(signal: AbortSignal): Promise<void> {
    await this.#late.wait(signal);
    for (const one of this.#attribution.ended) if (one.state === 'closed') one.calls.reportLateWrites(true);
    this.#attribution.disputeLateWork();
  }

  #close(): Promise<void> {
    this.#closed.abort();
    return this.#server.close();
  }
}
