import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '../util/errors.ts';
import { Fault } from '../util/fault.ts';

const LOOPBACK_HOST = /^(?:127\.0\.0\.1|localhost)(?::\d+)?$/;

/** A server for programs on this machine. It listens from its first use, and again after `close`. */
export class LoopbackServer {
  readonly #name: string;
  readonly #handle: RequestListener;
  readonly #port: number;
  #listening: Promise<Server> | undefined;

  constructor(name: string, handle: RequestListener, port = 0) {
    this.#name = name;
    this.#handle = handle;
    this.#port = port;
  }

  async origin(): Promise<string> {
    this.#listening ??= this.#listen();
    return `http://127.0.0.1:${((await this.#listening).address() as AddressInfo).port}`;
  }

  async close(): Promise<void> {
    const server = await this.#listening?.catch(() => undefined);
    this.#listening = undefined;
    server?.close().closeAllConnections();
  }

  async #listen(): Promise<Server> {
    const server = createServer(this.#handle);
    // A call that met a connection as we dropped it would count against the agent.
    server.keepAliveTimeout = 0;
    await once(server.listen(this.#port, '127.0.0.1').unref(), 'listening').catch((error: unknown) => {
      throw new Fault('infrastructure_error', `${this.#name} cannot start: ${messageOf(error)}`, {
        halts: 'unavailable',
      });
    });
    return server;
  }
}

/** A web page can reach loopback too, directly or through a name that it controls. */
export function isFromProgram({ headers: { host = '', origin } }: IncomingMessage): boolean {
  return LOOPBACK_HOST.test(host) && (origin === undefined || origin === `http://${host}`);
}

/** Undefined when it is too long. The rest is read and dropped, so that the caller gets to see the refusal. */
export async function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  request.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes <= maxBytes) chunks.push(chunk);
  });
  await once(request, 'end');
  return bytes > maxBytes ? undefined : Buffer.concat(chunks);
}

/** The variables with which a started process reaches this machine directly, and not through an HTTP proxy. */
export function loopbackExemption(): Record<string, string> {
  const exempt = [process.env.no_proxy || process.env.NO_PROXY || [], '127.0.0.1'].flat().join();
  return exempt.startsWith('*') ? {} : { no_proxy: exempt, NO_PROXY: exempt };
}
