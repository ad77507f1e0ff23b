import { CookieJar } from '../../net/cookies.ts';
import { InputError } from '../../util/errors.ts';
import { valueAt } from '../../util/json-path.ts';
import type { AdapterContext, AdapterHost, AgentAdapter, AgentSession, SessionStart } from '../adapter.ts';
import type { Answer } from '../answer.ts';
import { namesIn, turnValue } from '../placeholders.ts';
import { traceparentOf, turnFields } from '../turn-fields.ts';
import { BadReply } from './bad-reply.ts';
import { buildTurnRequest, type HttpConfig, httpProblems, type ReplyConfig } from './config.ts';
import { ConnectionLimiter } from './connection-limiter.ts';
import { AgentEndpoint, type Caller } from './endpoint.ts';
import { answerIn, foundAt, partialAnswerIn, type Received } from './reply.ts';
import { compileRequest } from './request.ts';
import { openThread } from './threads/open-thread.ts';

/** An agent behind a URL. */
export function httpAdapter(written: HttpConfig, context: AdapterContext): AgentAdapter {
  const { timeout, speaksFirst, sendsTrace } = context;
  const http = withWholeOpen(written);
  const problems = httpProblems(http);
  if (problems.length > 0) throw new InputError(problems);
  const limiter = new ConnectionLimiter();
  const turnRequest = buildTurnRequest(http);
  const turn = new AgentEndpoint(compileRequest(turnRequest, 'http'), limiter, timeout.seconds);
  const opener = http.open && new AgentEndpoint(compileRequest(http.open, 'http.open'), limiter, timeout.seconds);
  const { conversation_id: idPath = 'conversation_id', text_only, ends_on_close } = http;

  async function open(start: SessionStart, host: AdapterHost): Promise<AgentSession> {
    const thread = turnRequest.isBuilt ? openThread(http, host) : undefined;
    const jar = new CookieJar();
    /** Undefined until the server has issued it, where that is the server's to do. */
    let id: unknown = http.conversation_id ? undefined : start.conversationId;
    let opened: unknown;

    function lookUp(name: string, message = ''): unknown {
      if (name === 'request')
        return thread?.request(message, { ...turnFields(start, host, context), conversation_id: id });
      if (name === 'conversation_id') return id;
      return /^open\b/.test(name) ? valueAt({ open: opened }, name) : turnValue(start, host, message, name);
    }

    /** `reading` finds the answer in a response that breaks off. */
    function createCaller(message: string, reading?: ReplyConfig): Caller {
      const traceparent = sendsTrace ? traceparentOf(start, host) : undefined;
      const caller: Caller = { jar, signal: host.signal, traceparent, lookUp: (name) => lookUp(name, message) };
      if (reading) host.setPartialAnswer(() => caller.response && partialAnswerIn(caller.response, reading));
      return caller;
    }

    function takeId(received: Received, isDue: boolean): void {
      id = foundAt(received, idPath) || id;
      if (id !== undefined || !isDue) return;
      const advice = 'Check system.http.conversation_id.';
      throw new BadReply(`sent no conversation id at "${idPath}"`, received, { advice });
    }

    /** Gives the greeting, if the settings say where it is. */
    function askToOpen(endpoint: AgentEndpoint, reply?: string): Promise<Answer | undefined> {
      return endpoint.ask(createCaller('', reply ? { reply } : undefined), (received) => {
        opened = received.values[0];
        takeId(received, namesIn(http.url).includes('conversation_id'));
        const absent = namesIn(turnRequest).find((name) => name.startsWith('open.') && lookUp(name) === undefined);
        if (absent) throw new BadReply(`sent nothing for {${absent}}`, received, { advice: 'Check that placeholder.' });
        if (!reply) return undefined;
        if (foundAt(received, reply) !== undefined) return answerIn(received, { reply, text_only, ends_on_close });
        throw new BadReply(`sent no greeting at "${reply}"`, received, { advice: 'Check system.http.open.greeting.' });
      });
    }

    function send(message: string): Promise<Answer> {
      return turn.ask(createCaller(message, http), (received) => {
        takeId(received, true);
        const answer = answerIn(received, http, message);
        return thread?.add?.(received.events ?? [], answer) ?? answer;
      });
    }

    const greeting = opener && (await askToOpen(opener, http.open?.greeting));
    return { greeting: greeting ?? (speaksFirst ? await send('') : undefined), send };
  }
  return { open };
}

/** The opening request may give only a path. On the agent's own server it has the agent's headers too. */
function withWholeOpen(http: HttpConfig): HttpConfig {
  const { open } = http;
  const originOf = (url: string): string => /^\w+:\/\/[^/?#]*/.exec(url)?.[0] ?? '';
  if (!open) return http;
  const url = open.url.startsWith('/') ? originOf(http.url) + open.url : open.url;
  const shared = Object.entries(originOf(url) === originOf(http.url) ? { ...http.headers } : {}).filter(
    ([name, value]) => !/^content-type$/i.test(name) && !namesIn(value).some((used) => /^open\b/.test(used)),
  );
  return { ...http, open: { ...open, url, headers: { ...Object.fromEntries(shared), ...open.headers } } };
}
