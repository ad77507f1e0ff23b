import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '../../util/errors.ts';
import { jsonIn } from '../../util/exact-json.ts';
import { Fault } from '../../util/fault.ts';
import { withCase } from '../case.ts';
import { ERRORS, refusal, respond, type ServedSession } from './protocol.ts';

const MAX_BYTES = 4 * 2 ** 20;
const LOOPBACK = /^(?:127\.0\.0\.1|localhost)(?::\d+)?$/;

type Outcome = [status: number, body?: unknown];

/** Serves each conversation's tools over MCP's Streamable HTTP, on loopback, at an address that only its agent knows. */
export class McpHost {
  readonly #sessions = new Map<string, ServedSession>();
  #listening: Promise<Server> | undefined;

  async admit(session: ServedSession): Promise<{ url: string; revoke(): void }> {
    // Outside the case, which every later connection would inherit.
    this.#listening ??= withCase(undefined, () => this.#listen());
    const { port } = (await this.#listening).address() as AddressInfo;
    const path = `/mcp/${randomBytes(24).toString('base64url')}`;
    this.#sessions.set(path, session);
    return { url: `http://127.0.0.1:${port}${path}`, revoke: () => this.#sessions.delete(path) };
  }

  /** A later conversation starts it again. */
  async close(): Promise<void> {
    const server = await this.#listening?.catch(() => undefined);
    this.#listening = undefined;
    server?.close().closeAllConnections();
  }

  async #listen(): Promise<Server> {
    const server = createServer(async (request, response) => {
      const [status, body] = await this.#handle(request).catch((error) => refused(410, messageOf(error)));
      response.writeHead(status, { allow: 'POST', ...(body !== undefined && { 'content-type': 'application/json' }) });
      response.end(JSON.stringify(body));
    });
    // A call that met a connection as we dropped it would count against the agent.
    server.keepAliveTimeout = 0;
    await once(server.listen(0, '127.0.0.1').unref(), 'listening').catch((error: unknown) => {
      throw new Fault('infrastructure_error', `The MCP server cannot start: ${messageOf(error)}`, {
        halts: 'unavailable',
      });
    });
    return server;
  }

  async #handle(request: IncomingMessage): Promise<Outcome> {
    const { host = '', origin } = request.headers;
    // A web page can reach loopback too, directly or through a name that it controls.
    if (!LOOPBACK.test(host) || (origin !== undefined && origin !== `http://${host}`)) {
      return refused(403, 'Only programs on this machine may call.');
    }
    const session = this.#sessions.get(request.url?.replace(/\/$/, '') ?? '');
    if (!session) return refused(404, 'No conversation has this address. Each has its own, until it ends.');
    if (request.method !== 'POST') return refused(405, 'Use POST. This server sends nothing unasked.');

    const text = await readBody(request);
    if (text === undefined) return refused(413, `The request is over ${MAX_BYTES / 2 ** 20} MiB.`);
    const message = jsonIn(text);
    if (message === undefined) return [400, refusal(null, ERRORS.parse, 'This is not JSON.')];
    const answers = await Promise.all([message].flat().map((one) => respond(one, session)));
    const given = answers.filter(Boolean);
    return given.length === 0 ? [202] : [200, Array.isArray(message) ? given : given[0]];
  }
}

function refused(status: number, message: string): Outcome {
  return [status, refusal(null, ERRORS.request, message)];
}

/** Undefined when it is too long. The rest is read and dropped, so that the caller gets to see the refusal. */
async function readBody(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request) {
    bytes += chunk.length;
    if (bytes <= MAX_BYTES) chunks.push(chunk);
  }
  return bytes > MAX_BYTES ? undefined : Buffer.concat(chunks).toString();
}
