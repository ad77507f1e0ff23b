import { CookieJar } from '../../net/cookies.ts';
import { backoffMs, sleep } from '../../util/async.ts';
import { InputError } from '../../util/errors.ts';
import { asFields, asList, type Fields } from '../../wire/fields.ts';
import type { AdapterContext, AdapterHost, AgentAdapter, AgentSession, SessionStart } from '../adapter.ts';
import type { A2aConfig } from '../adapters/a2a.ts';
import type { Answer } from '../answer.ts';
import { BadReply, failedReply } from '../http/bad-reply.ts';
import { requestProblems } from '../http/config.ts';
import { ConnectionLimiter } from '../http/connection-limiter.ts';
import { AgentEndpoint, type Caller } from '../http/endpoint.ts';
import type { Received } from '../http/reply.ts';
import { compileRequest } from '../http/request.ts';
import { underKey } from '../http/under-key.ts';
import { turnValue } from '../placeholders.ts';
import { readRichText } from '../rich-answer.ts';
import { traceparentOf, turnFields } from '../turn-fields.ts';
import { findInterface, type Interface, type Outcome, pollRequest, readTask, sendRequest } from './messages.ts';

const POLLING = { firstMs: 10, maxMs: 500 };
const ADVICE = 'Check system.a2a.url.';

/** An agent that speaks A2A over JSON-RPC. A conversation is one context. */
export function a2aAdapter({ url, headers, text_only }: A2aConfig, context: AdapterContext): AgentAdapter {
  const problems = requestProblems({ url, headers }, 'a2a');
  if (problems.length > 0) throw new InputError(problems);
  const cardUrl = url.replace(/(?<!\.json)\/?(?=\?|$)/, '/.well-known/agent-card.json');
  const limiter = new ConnectionLimiter();
  const endpointAt = (request: Parameters<typeof compileRequest>[0]): AgentEndpoint =>
    new AgentEndpoint(compileRequest(request, 'a2a'), limiter, context.timeout.seconds);
  const cardEndpoint = endpointAt({ url: /\.json(?:\?|$)/.test(url) ? url : cardUrl, method: 'GET', headers });
  let service: (Interface & { endpoint: AgentEndpoint }) | undefined;

  function readCard(received: Received): NonNullable<typeof service> {
    const found = findInterface(asFields(received.values[0]), url);
    if (!found)
      throw new BadReply('has no card with a JSON-RPC interface', received, { remedy: ADVICE, needsSetting: true });
    const version: Record<string, string> = found.isLegacy ? {} : { 'a2a-version': '1.0' };
    const request = { url: new URL(url).origin + found.path, headers: { ...version, ...headers }, isBuilt: true };
    service ??= { ...found, endpoint: endpointAt(request) };
    return service;
  }

  async function open(start: SessionStart, host: AdapterHost): Promise<AgentSession> {
    const jar = new CookieJar();
    let ids: Fields = { contextId: start.conversationId };
    const shown = new Set<string>();
    const heard = new Set<string>();

    async function send(message: string): Promise<Answer> {
      const callerWith = (request?: Fields): Caller => ({
        jar,
        signal: host.signal,
        traceparent: context.sendsTrace ? traceparentOf(start, host) : undefined,
        lookUp: (name) => (name === 'request' ? request : turnValue(start, host, message, name)),
      });
      const offer = service ?? (await cardEndpoint.ask(callerWith(), readCard));
      const ask = (request: Fields): Promise<Outcome> => offer.endpoint.ask(callerWith(request), readReply);
      let outcome = await ask(sendRequest(offer, message, ids, turnFields(start, host, context)));
      const progress = [...outcome.progress];
      for (let polls = 1; outcome.state === 'submitted' || outcome.state === 'working'; polls++) {
        await sleep(backoffMs(polls, POLLING), host.signal);
        outcome = await ask(pollRequest(offer, outcome.taskId));
        progress.push(...outcome.progress);
      }
      const { state, taskId, contextId, pieces } = outcome;
      const added = shown.size === 0 ? pieces : pieces.filter((piece) => !shown.has(JSON.stringify(piece)));
      const goesOn = state === 'input-required';
      ids = { contextId: contextId || ids.contextId, taskId: goesOn ? taskId : undefined };
      if (goesOn) for (const piece of added.filter(({ artifactId }) => artifactId)) shown.add(JSON.stringify(piece));
      else shown.clear();
      const texts = added.map(textOf);
      // A task that is continued repeats its earlier messages.
      const keyOf = (said: Fields): string => `${taskId} ${said.messageId} ${textOf(said)}`;
      const unheard = progress.filter((said) => !heard.has(keyOf(said)));
      for (const said of progress) heard.add(keyOf(said));
      const before = unheard.map(textOf).filter((text) => !texts.includes(text));
      const text = [...new Set([...before, ...texts])].filter(Boolean).join('\n\n');
      const attachments = text_only ? [] : attachmentsOf([...unheard, ...added]);
      return (attachments.length > 0 && readRichText(text, { attachments })) || text;
    }
    return { greeting: context.speaksFirst ? await send('') : undefined, send };
  }
  return underKey('a2a', context, () => ({ open }));
}

function readReply(received: Received): Outcome {
  const outcome = readTask(received.values);
  if (!outcome) throw new BadReply('sent neither a task nor a message', received, { advice: ADVICE });
  const { state, pieces } = outcome;
  const said = (): Received => ({ ...received, text: pieces.map(textOf).join(' ') });
  if (state === 'failed' || state === 'canceled') throw failedReply(`ended its task as ${state}`, said(), true);
  if (state === 'auth-required')
    throw new BadReply('asks for credentials', said(), { remedy: 'Send them in system.a2a.headers.' });
  return outcome;
}

/** A streamed artifact has a part for each of its chunks. */
function textOf(piece: Fields): string {
  const texts = spokenParts(piece)
    .map(({ text }) => text)
    .filter((text) => text !== undefined && text !== null);
  return texts.join(piece.artifactId ? '' : '\n\n');
}

/** Each poll of a working task repeats its message, so equal parts count once. */
function attachmentsOf(pieces: readonly Fields[]): Fields[] {
  const parts = pieces.flatMap(spokenParts).filter(({ text }) => typeof text !== 'string');
  return [...new Map(parts.map((part) => [JSON.stringify(part), part])).values()];
}

function spokenParts({ parts }: Fields): Fields[] {
  const all = asList(parts).map(asFields);
  return all.filter(({ metadata }) => !asFields(metadata).adk_thought && !asFields(metadata).adk_type);
}
