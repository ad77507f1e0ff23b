import { CookieJar } from '../../net/cookies.ts';
import type { HttpResponse } from '../../net/http.ts';
import { InputError } from '../../util/errors.ts';
import { valueAt } from '../../util/json-path.ts';
import type { AdapterContext, AdapterHost, AgentAdapter, SessionStart } from '../adapter.ts';
import type { Answer } from '../answer.ts';
import { McpHost } from '../mcp/host.ts';
import { placeholderValue } from '../values.ts';
import { BadReply } from './bad-reply.ts';
import { type HttpConfig, placeholdersOf, type ReplyConfig, turnRequestOf } from './config.ts';
import { ConnectionLimiter } from './connection-limiter.ts';
import { AgentEndpoint } from './endpoint.ts';
import { httpProblems } from './problems.ts';
import { answerIn, foundAt, partialAnswerIn, type Received } from './reply.ts';
import { type AgentRequest, compileRequest } from './request.ts';
import { type LookUp, namesIn } from './template.ts';

interface Route {
  endpoint: AgentEndpoint;
  request(lookUp: LookUp): AgentRequest;
}

/** An agent behind a URL. */
export function httpAdapter(written: HttpConfig, { hasTools, timeout, speaksFirst }: AdapterContext): AgentAdapter {
  const http = withWholeOpen(written);
  const problems = httpProblems(http, hasTools);
  if (problems.length > 0) throw new InputError(problems);
  const connectionLimiter = new ConnectionLimiter();
  const route = (request: Route['request']): Route => ({
    endpoint: new AgentEndpoint(connectionLimiter, timeout.seconds),
    request,
  });
  const turn = route(compileRequest(turnRequestOf(http), 'http'));
  const open = http.open && route(compileRequest(http.open, 'http.open'));
  const mcpHost = placeholdersOf(http).includes('mcp_url') ? new McpHost() : undefined;
  return {
    async open(start, host) {
      const mcp = await mcpHost?.admit({ start, host });
      const session = new HttpSession(http, start, host, mcp?.url);
      const send = (message: string): Promise<Answer> => session.send(turn, message);
      try {
        const greeting = (open && (await session.open(open))) ?? (speaksFirst ? await send('') : undefined);
        return { greeting, send, close: mcp?.revoke };
      } catch (error) {
        mcp?.revoke();
        throw error;
      }
    },
    close: () => mcpHost?.close(),
  };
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

/** What one conversation has with the server: its id, its cookies and what opening it returned. */
class HttpSession {
  readonly jar = new CookieJar();
  readonly signal: AbortSignal;
  response: HttpResponse | undefined;
  readonly #http: HttpConfig;
  readonly #start: SessionStart;
  readonly #host: AdapterHost;
  readonly #mcpUrl: string | undefined;
  /** Undefined until the server has issued it, where that is the server's to do. */
  #id: unknown;
  #opened: unknown;

  constructor(http: HttpConfig, start: SessionStart, host: AdapterHost, mcpUrl: string | undefined) {
    this.signal = host.signal;
    this.#http = http;
    this.#start = start;
    this.#host = host;
    this.#mcpUrl = mcpUrl;
    this.#id = http.conversation_id ? undefined : start.conversationId;
  }

  /** Gives the greeting, if the settings say where it is. */
  open({ endpoint, request }: Route): Promise<Answer | undefined> {
    const greeting = this.#http.open?.greeting;
    if (greeting) this.#watchResponse({ reply: greeting });
    const needed = namesIn(turnRequestOf(this.#http));
    return endpoint.ask(request(this.#lookUp('')), this, (received) => {
      this.#opened = received.values[0];
      this.#takeId(received, namesIn(this.#http.url).includes('conversation_id'));
      const absent = needed.find((name) => name.startsWith('open.') && this.#lookUp('')(name) === undefined);
      if (absent) throw new BadReply(`sent nothing for {${absent}}`, received, 'Check that placeholder.');
      if (greeting && foundAt(received, greeting) === undefined) {
        throw new BadReply(`sent no greeting at "${greeting}"`, received, 'Check system.http.open.greeting.');
      }
      return greeting ? answerIn(received, { reply: greeting }) : undefined;
    });
  }

  send({ endpoint, request }: Route, message: string): Promise<Answer> {
    this.#watchResponse(this.#http);
    return endpoint.ask(request(this.#lookUp(message)), this, (received) => {
      this.#takeId(received, true);
      return answerIn(received, this.#http);
    });
  }

  #watchResponse(config: ReplyConfig): void {
    this.response = undefined;
    this.#host.setPartialAnswer(() => this.response && partialAnswerIn(this.response, config));
  }

  #takeId(received: Received, isDue: boolean): void {
    const { conversation_id: path = 'conversation_id' } = this.#http;
    this.#id = foundAt(received, path) || this.#id;
    if (this.#id !== undefined || !isDue) return;
    throw new BadReply(`sent no conversation id at "${path}"`, received, 'Check system.http.conversation_id.');
  }

  #lookUp(message: string): LookUp {
    return (name) => {
      if (name === 'message') return message;
      if (name === 'messages') return this.#host.messages();
      if (name === 'conversation_id') return this.#id;
      if (name === 'mcp_url') return this.#mcpUrl;
      return /^open\b/.test(name) ? valueAt({ open: this.#opened }, name) : placeholderValue(this.#start, name);
    };
  }
}
