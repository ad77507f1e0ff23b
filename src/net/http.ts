import type { ClientRequest, IncomingMessage, RequestOptions } from 'node:http';
import type { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { urlToHttpOptions } from 'node:url';
import { TextDecoder } from 'node:util';
import { type Deadline, watch } from '../util/async.ts';
import { Batcher } from '../util/batcher.ts';
import { messageOf } from '../util/errors.ts';
import { type ProxyRoute, routeTo } from './route.ts';

const MEBIBYTE = 2 ** 20;
const DEFAULT_MAX_BYTES = 16 * MEBIBYTE;
const CONNECT_TIMEOUT_MS = 5_000;
/** A server may still be saving its work after its last event, and many cancel that when the client disconnects. */
const LINGER_MS = 250;

const responses = new Batcher();

export interface HttpResponse {
  status: number;
  /** Names are in lower case; `set-cookie` is a list. */
  headers: Record<string, string | string[] | undefined>;
  text: string;
}

export interface HttpRequest {
  url: URL;
  method: string;
  headers?: Record<string, string>;
  body?: string;
  /** The longest body to accept: 16 MiB unless given. */
  maxBytes?: number;
  /** Refuse bytes that are not text in the response's charset, where they would otherwise be replaced. */
  strictText?: boolean;
  /** How long the connection may be idle and be used again. */
  idleMs?: number;
  /** How long connecting may take: five seconds unless given. */
  connectMs?: number;
  /** Gets the body piece by piece, with the response so far. Return true when no more is needed. */
  onText?: (piece: string, response: HttpResponse) => boolean | undefined;
}

/** No whole response came. Only after `unreachable` is it certain that the server did not get the request. */
export class HttpError extends Error {
  override readonly name = 'HttpError';
  readonly kind: 'unreachable' | 'broken' | 'timeout' | 'too_large' | 'undecodable';
  /** The two ways in which a server with a full queue of connections refuses one. */
  readonly backlogFull: 'ignored' | 'reset' | undefined;

  constructor(kind: HttpError['kind'], message: string, backlogFull?: HttpError['backlogFull']) {
    super(message);
    this.kind = kind;
    this.backlogFull = backlogFull;
  }
}

/**
 * Sends one request, once, and resolves whatever the status. Redirects are not followed, as they would carry keys
 * elsewhere. Rejects with an `HttpError`, the signal's reason, or whatever `onText` throws.
 */
export async function send(request: HttpRequest, deadline: Deadline): Promise<HttpResponse> {
  let route: ProxyRoute;
  try {
    route = await routeTo(request.url, request.idleMs);
  } catch (error) {
    throw new HttpError('unreachable', `the proxy setting is wrong: ${messageOf(error)}`);
  }
  await endOfLoopTurn();
  deadline.signal?.throwIfAborted();
  return await new Promise((resolve, reject) => {
    // As bytes, or Node would write the headers in the body's encoding.
    const body = request.body === undefined ? undefined : Buffer.from(request.body);
    const outgoing = open(route, request, body);
    let isConnected = outgoing.reusedSocket;
    let hasResponse = false;
    let connectTimer: NodeJS.Timeout | undefined;

    const disconnect = (): void => {
      stopWatching();
      clearTimeout(connectTimer);
      outgoing.destroy();
    };
    const fail = (reason: unknown): void => {
      reject(reason);
      disconnect();
    };
    // A host with several addresses fails with an AggregateError, which has a code but no message.
    const onError = ({ message, code, syscall }: NodeJS.ErrnoException): void => {
      // A server that has read the request and then drops it closes the connection, which no system call reports.
      const wasReset = !hasResponse && syscall !== undefined && (code === 'ECONNRESET' || code === 'EPIPE');
      const kind = isConnected ? 'broken' : 'unreachable';
      fail(new HttpError(kind, message || String(code), wasReset ? 'reset' : undefined));
    };
    const timedOut = (): Error => new HttpError('timeout', `no complete reply within ${deadline.timeoutMs / 1000} s`);
    const stopWatching = watch(deadline, timedOut, fail);

    if (!isConnected) {
      const giveUp = (): void => fail(new HttpError('unreachable', 'connecting timed out', 'ignored'));
      connectTimer = setTimeout(giveUp, request.connectMs ?? CONNECT_TIMEOUT_MS);
      onceConnected(outgoing, () => {
        isConnected = true;
        clearTimeout(connectTimer);
      });
    }
    outgoing.on('error', onError).on('response', (incoming) => {
      hasResponse = true;
      read(incoming, request, { onError, fail }, (response, isWhole) => {
        responses.add(() => resolve(response));
        if (isWhole) stopWatching();
        else disconnect();
      });
    });
    outgoing.end(body);
  });
}

let turnEnding: Promise<void> | undefined;

/** Requests that leave together, after all waiting replies have been handled, cost a fifth less than ones sent singly. */
function endOfLoopTurn(): Promise<void> {
  turnEnding ??= setImmediate().then(() => {
    turnEnding = undefined;
  });
  return turnEnding;
}

const targets = new WeakMap<ProxyRoute, { href: string; options: RequestOptions }>();

/** Most requests go where the last one to that server went, and Node would take the URL apart for each. */
function parseTarget(route: ProxyRoute, url: URL): RequestOptions {
  const last = targets.get(route);
  if (last?.href === url.href) return last.options;
  const { protocol, hostname: host, port, path, auth } = urlToHttpOptions(url);
  // Node copies these twice for each request, so there are no more than it needs.
  const options = { protocol, host, port, path, agent: route.agent, ...(auth && { auth }) };
  targets.set(route, { href: url.href, options });
  return options;
}

function open(route: ProxyRoute, { url, method, headers }: HttpRequest, body?: Buffer): ClientRequest {
  try {
    const outgoing = route.request({ ...parseTarget(route, url), method, headers });
    // Node leaves the length out for GET and DELETE.
    if (body) outgoing.setHeader('content-length', body.length);
    return outgoing;
  } catch (error) {
    throw new HttpError('unreachable', `the request cannot be sent: ${messageOf(error)}`);
  }
}

function onceConnected(outgoing: ClientRequest, listener: () => void): void {
  outgoing.once('socket', (socket) => {
    if ('encrypted' in socket && !outgoing.reusedSocket) socket.once('secureConnect', listener);
    else if (socket.connecting) socket.once('connect', listener);
    else listener();
  });
}

function read(
  incoming: IncomingMessage,
  { maxBytes = DEFAULT_MAX_BYTES, strictText = false, onText }: HttpRequest,
  { onError, fail }: { onError(error: Error): void; fail(reason: unknown): void },
  finish: (response: HttpResponse, isWhole: boolean) => void,
): void {
  const response: HttpResponse = { status: incoming.statusCode ?? 0, headers: incoming.headers, text: '' };
  let bytes = 0;
  let lingerTimer: NodeJS.Timeout | undefined;
  incoming.on('error', (error) => lingerTimer ?? onError(error));
  const undecodable = (error: unknown): void => fail(new HttpError('undecodable', messageOf(error)));
  let decoder: TextDecoder | undefined;
  /** With no listener, the body is decoded in one go, which needs no native converter. */
  const chunks: Buffer[] = [];
  const take = (chunk: Buffer, stream: boolean): string | undefined => {
    try {
      decoder ??= decoderFor(incoming.headers['content-type'], strictText);
      const piece = decoder.decode(chunk, { stream });
      response.text += piece;
      return piece;
    } catch (error) {
      undecodable(error);
    }
  };
  const body = decompressed(incoming);
  if (body !== incoming) body.on('error', undecodable);
  body.on('end', () => {
    clearTimeout(lingerTimer);
    if (take(Buffer.concat(chunks), false) !== undefined) finish(response, true);
  });
  body.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes > maxBytes) {
      fail(new HttpError('too_large', `the reply is over ${maxBytes / MEBIBYTE} MiB`));
      return void body.destroy();
    }
    if (!onText) return void chunks.push(chunk);
    const piece = take(chunk, true);
    try {
      if (piece && onText(piece, response)) lingerTimer ??= setTimeout(() => finish(response, false), LINGER_MS);
    } catch (error) {
      fail(error);
    }
  });
}

/** A response's bytes, with its `Content-Encoding` undone. Some servers compress without being asked. */
export function decompressed(incoming: IncomingMessage): Readable {
  const encoding = incoming.headers['content-encoding']?.toLowerCase();
  if (encoding !== 'gzip' && encoding !== 'deflate' && encoding !== 'br') return incoming;
  const { createBrotliDecompress, createUnzip } = process.getBuiltinModule('node:zlib');
  return incoming.pipe(encoding === 'br' ? createBrotliDecompress() : createUnzip());
}

/** Throws on an unknown charset. With `fatal`, the decoder throws on bytes that are not text in it. */
export function decoderFor(contentType: string | undefined, fatal: boolean): TextDecoder {
  return new TextDecoder(/charset="?([\w-]+)/i.exec(contentType ?? '')?.[1], { fatal });
}
