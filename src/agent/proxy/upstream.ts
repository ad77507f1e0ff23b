import type { ServerResponse } from 'node:http';
import { requestSecrets } from '../../redact/credential-fields.ts';
import { InfrastructureError } from '../../tools/infrastructure.ts';
import { messageOf } from '../../util/errors.ts';
import { Fault } from '../../util/fault.ts';
import { asFields } from '../../wire/fields.ts';
import { PROTOCOLS } from '../../wire/formats.ts';
import { type BadReply, failedReply } from '../http/bad-reply.ts';
import type { Upstream } from './config.ts';
import { type Forwarded, forward } from './forward.ts';
import type { ProxiedReply } from './reply.ts';
import type { ProxiedRequest } from './request.ts';

/** The API behind the proxy. It says whose fault a failed call is. */
export class UpstreamApi {
  readonly readsTools: boolean;
  readonly #base: URL;
  readonly #signal: AbortSignal;
  #hasWorked = false;

  constructor({ base_url, tool_calls = true }: Upstream, signal: AbortSignal) {
    this.readsTools = tool_calls;
    this.#base = new URL(base_url);
    this.#signal = signal;
  }

  /** The agent gets the response whatever it is. Undefined for a good one that cannot be read, such as audio. */
  async send(request: ProxiedRequest, response: ServerResponse): Promise<ProxiedReply | undefined> {
    const name = `The agent's model at ${this.#base.origin}${this.#base.pathname}`;
    const forwarded = await forward(this.#base, request, response, this.#signal).catch(
      (error: NodeJS.ErrnoException) => {
        throw new InfrastructureError(`${name} gave no whole reply (${messageOf(error) || error.code}).`);
      },
    );
    const { status, reply } = forwarded;
    const failure = findFailure(forwarded);
    const describe = (bad: BadReply): string =>
      bad.describe(
        name,
        requestSecrets(
          Object.entries(request.headers).flatMap(([key, value]) =>
            /auth|key/.test(key) ? [[key, String(value)] as const] : [],
          ),
        ),
      );
    const isMisplaced = status === 404 || (status >= 300 && status < 400) || (!failure && !reply);
    if (request.api && isMisplaced && !this.#hasWorked) {
      const message = describe(failure ?? failedReply('did not answer as a model does', forwarded));
      throw new Fault('infrastructure_error', `${message}\nCheck system.model_proxy.base_url.`, { halts: 'bad_input' });
    }
    if (failure) throw failure.toError(describe(failure));
    if (request.api && !isWhole(request.api, reply)) throw new InfrastructureError(`${name} broke off its reply.`);
    this.#hasWorked ||= request.api !== undefined;
    return reply;
  }
}

function findFailure(forwarded: Forwarded): BadReply | undefined {
  const { status, reply } = forwarded;
  if (status >= 300) return failedReply(`answered HTTP ${status}`, forwarded, true);
  const values = (reply?.events?.map(({ data }) => data) ?? [reply?.body]).map(asFields);
  const failed = values
    .map((data) => asFields(data.response ?? data))
    .find(({ error, type }) => error || type === 'error');
  const text = failed && JSON.stringify(failed.error ? { error: failed.error } : failed);
  return text ? failedReply('answered with an error', { ...forwarded, text }, true) : undefined;
}

/** A reply that stops at the agent's own limit on tokens is whole. */
function isWhole(api: NonNullable<ProxiedRequest['api']>, reply?: ProxiedReply): boolean {
  const { events, done } = reply ?? {};
  if (!events) return reply !== undefined;
  return done === true || PROTOCOLS[api].isFinished(events) || events.at(-1)?.kind === 'response.incomplete';
}
