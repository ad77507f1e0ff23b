import type { CookieJar } from '../../net/cookies.ts';
import { HttpError, type HttpResponse } from '../../net/http.ts';
import { retryAfterMs } from '../../net/retry-after.ts';
import { EventStream } from '../../net/server-events.ts';
import { requestSecrets } from '../../redact/credential-fields.ts';
import { AgentError, InfrastructureError } from '../../tools/infrastructure.ts';
import { sleep } from '../../util/async.ts';
import { Fault } from '../../util/fault.ts';
import type { LookUp } from '../placeholders.ts';
import { BadReply } from './bad-reply.ts';
import type { ConnectionLimiter } from './connection-limiter.ts';
import { isEventStream, type Received, receive } from './reply.ts';
import type { AgentRequest } from './request.ts';

/** With these statuses, as with a wrong shape, one odd message may be the cause rather than the settings. */
const ABOUT_THE_MESSAGE = [400, 422];

/** The conversation that makes a request. */
export interface Caller {
  lookUp: LookUp;
  jar: CookieJar;
  signal: AbortSignal;
  traceparent?: string;
  /** Set to the response as far as it has come. */
  response?: HttpResponse;
}

/** One kind of request to the agent, for a whole run. It sends each once, and says whose fault a failure is. */
export class AgentEndpoint {
  readonly #buildRequest: (lookUp: LookUp) => AgentRequest;
  readonly #connectionLimiter: ConnectionLimiter;
  readonly #maxWaitMs: number;
  /** The requests under way, tracked until one has been answered well. */
  readonly #pending = new Set<Promise<unknown>>();
  #hasWorked = false;
  #hasConnected = false;
  #refusals = 0;

  constructor(build: (lookUp: LookUp) => AgentRequest, connectionLimiter: ConnectionLimiter, maxWaitSeconds: number) {
    this.#buildRequest = build;
    this.#connectionLimiter = connectionLimiter;
    this.#maxWaitMs = maxWaitSeconds * 1000;
  }

  async ask<T>(caller: Caller, read: (received: Received) => T): Promise<T> {
    const request = this.#buildRequest(caller.lookUp);
    if (caller.traceparent) request.headers.traceparent = caller.traceparent;
    const start = performance.now();
    const asking = this.#exchange(request, caller, read);
    if (!this.#hasWorked) this.#pending.add(asking);
    try {
      return await asking;
    } catch (error) {
      const agent = `The agent at ${request.url.origin}${request.url.pathname}`;
      if (error instanceof HttpError) throw this.#unanswered(error, agent);
      if (!(error instanceof BadReply)) throw error;
      const message = error.describe(agent, secretsIn(request));
      if (error.diagnosis.outage !== 'transient') throw await this.#attribute(error, message);
      // The conversation starts again, but not before the server wants it, nor so late that the turn times out.
      const spareMs = (this.#maxWaitMs - (performance.now() - start)) / 2;
      await sleep(Math.max(0, Math.min(retryAfterMs(error.response) ?? 0, spareMs)), caller.signal);
      throw new InfrastructureError(message);
    } finally {
      this.#pending.delete(asking);
    }
  }

  async #exchange<T>(request: AgentRequest, caller: Caller, read: (received: Received) => T): Promise<T> {
    const { jar, signal } = caller;
    const cookies = jar.headerFor(request.url);
    if (cookies) request.headers.cookie = [request.headers.cookie, cookies].filter(Boolean).join('; ');
    let stream: EventStream | undefined;
    request.onText = (piece, response) => {
      caller.response = response;
      if (isEventStream(response)) stream ??= new EventStream();
      return stream?.feed(piece);
    };
    const response = await this.#connectionLimiter.send(request, signal);
    this.#hasConnected = true;
    const cookieLines = response.headers['set-cookie'];
    if (cookieLines) await jar.keep(request.url, [cookieLines].flat());
    const value = read(receive(response, stream));
    this.#hasWorked = true;
    return value;
  }

  #unanswered({ kind, message }: HttpError, agent: string): Error {
    if (kind === 'undecodable') {
      const advice = "Name the response's encoding in its Content-Type, such as charset=iso-8859-1.";
      return new Fault('infrastructure_error', `${agent} sent a body that cannot be decoded (${message}). ${advice}`);
    }
    if (kind !== 'unreachable') return new AgentError(`${agent} gave no whole answer (${message}).`);
    const problem = `${agent} cannot be reached (${message}).`;
    if (this.#hasConnected) return new InfrastructureError(problem);
    return new Fault('infrastructure_error', `${problem} Start it, or correct system.http.url.`, {
      halts: 'unavailable',
    });
  }

  /** A request that has never worked points at the settings, and every other conversation would fail alike. */
  async #attribute(reply: BadReply, message: string): Promise<Error> {
    const { response, diagnosis } = reply;
    const { advice, outage } = diagnosis;
    if (!advice || outage === 'quota' || this.#hasWorked) return reply.toError(message);
    this.#refusals++;
    await Promise.allSettled(this.#pending);
    if (this.#hasWorked) return reply.toError(message);
    const mayBeChance = this.#refusals === 1 && (response.status < 300 || ABOUT_THE_MESSAGE.includes(response.status));
    const advised = `${message}\n${advice}`;
    // A shape that has never been read may hold a good answer, so it gets no verdict.
    if (mayBeChance && response.status >= 300) return reply.toError(advised);
    return new Fault('infrastructure_error', advised, { halts: mayBeChance ? undefined : 'bad_input' });
  }
}

/** A server may echo what it was sent. Values from the environment are removed everywhere anyway. */
function secretsIn({ url, headers }: AgentRequest): string[] {
  const fields = [...Object.entries(headers), ...url.searchParams];
  return requestSecrets(fields.filter(([name]) => /auth|key|token|secret|cookie|sig|code/i.test(name)));
}
