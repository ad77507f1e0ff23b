import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { stringifySafely } from '../redact/secrets.ts';
import { InputError, messageOf } from '../util/errors.ts';
import { createRaterActions, createRaterViews, raterStart } from './data/labelling.ts';
import { createActions, createViews, openSubject, type ViewerSubject } from './data/views.ts';
import { renderPage } from './page.ts';

const DEFAULT_PORT = 7727;
const MAX_BODY_BYTES = 65_536;
// Guards against DNS rebinding, which cannot forge the host's name. Any port is allowed, since a tunnel may change it.
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;
const HEADERS = {
  'cache-control': 'no-store',
  // The rest of the policy is in the page, so that an exported one has it too.
  'content-security-policy': "frame-ancestors 'none'",
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

export interface ViewerOptions extends ViewerSubject {
  /** 0 takes any free one. By default 7727, or a free one when that is taken. */
  port?: number;
  /** Serves only what a rater needs, and no verdict. A criterion's name starts on its queue. */
  label?: boolean | string;
}

export interface Viewer {
  url: string;
  close(): Promise<void>;
}

type Handlers = Record<string, (input: never) => unknown>;

/** Serves a project's runs on loopback, until it is closed. */
export async function startViewer({ port, label, ...subject }: ViewerOptions = {}): Promise<Viewer> {
  const opened = openSubject(subject);
  const { cache } = opened;
  const forRaters = label
    ? raterStart(cache.run(opened.run ?? 'latest'), label === true ? undefined : label)
    : undefined;
  const handlers: Record<string, Handlers> = forRaters
    ? { GET: { stamp: () => cache.stamp(), ...createRaterViews(cache) }, POST: createRaterActions(cache) }
    : { GET: createViews(opened), POST: createActions(opened) };
  const page = renderPage(undefined, forRaters);
  /** Parses the run while the browser starts the page. An error is reported later, when the page asks for the run. */
  const readAhead = (): Promise<unknown> =>
    Promise.resolve(opened.run)
      .then((run) => run && opened.cache.run(run).results())
      .catch(() => {});
  const server = createServer(async (request, response) => {
    const refusal = findRefusal(request);
    if (refusal) return send(response, 403, { error: refusal });
    if (request.method === 'GET' && request.url === '/') {
      response.writeHead(200, { ...HEADERS, 'content-type': 'text/html; charset=utf-8' });
      return void response.end(page, readAhead);
    }
    send(response, ...(await answer(request, handlers[request.method ?? ''] ?? {})));
  });
  const listen = (on: number): Promise<unknown> => once(server.listen(on, '127.0.0.1'), 'listening');
  await listen(port ?? DEFAULT_PORT).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EADDRINUSE') throw error;
    if (port !== undefined) throw new InputError(`Port ${port} is in use. Give another, or leave --port out.`);
    return listen(0);
  });
  const bound = server.address() as AddressInfo;
  return {
    url: `http://${bound.address}:${bound.port}/${forRaters ?? opened.start}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

async function answer(request: IncomingMessage, handlers: Handlers): Promise<[status: number, body: unknown]> {
  const [, name = '', query] = /^\/api\/(\w+)(?:\?(.*))?$/.exec(request.url ?? '') ?? [];
  const handler = Object.hasOwn(handlers, name) ? handlers[name] : undefined;
  if (!handler) return [404, { error: 'There is nothing at this address.' }];
  const isWrite = request.method === 'POST';
  if (isWrite && !(Number(request.headers['content-length']) <= MAX_BODY_BYTES)) {
    return [413, { error: `A label and its note can be up to ${MAX_BODY_BYTES / 1024} KiB.` }];
  }
  try {
    const input = Object.fromEntries(new URLSearchParams(isWrite ? await text(request) : query));
    return [200, (await handler(input as never)) ?? null];
  } catch (error) {
    return [error instanceof InputError ? 400 : 500, { error: messageOf(error) }];
  }
}

function send(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { ...HEADERS, 'content-type': 'application/json' }).end(stringifySafely(body));
}

/** Why a request is refused, if it is. Other sites can make a browser send requests to loopback. */
function findRefusal({ method, url = '', headers }: IncomingMessage): string | undefined {
  const { host = '', origin, 'sec-fetch-site': site = 'none' } = headers;
  if (!LOOPBACK_HOST.test(host)) return 'The viewer answers only to localhost and 127.0.0.1.';
  const isForeign = origin !== undefined && origin !== `http://${host}`;
  // A link from another site may open the page, which contains no data.
  if (isForeign || (url !== '/' && site !== 'none' && site !== 'same-origin')) {
    return 'The viewer answers only its own page.';
  }
  return method !== 'GET' && origin === undefined ? "Only the viewer's own page can change labels." : undefined;
}
