import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { decompressed, type HttpResponse } from '../../net/http.ts';
import { routeTo } from '../../net/route.ts';
import { EventStream } from '../../net/server-events.ts';
import { jsonIn } from '../../util/exact-json.ts';
import { asFields } from '../../wire/fields.ts';
import { isEventStream } from '../http/reply.ts';
import { hidesUsage, type ProxiedReply, USAGE_CHUNK } from './reply.ts';
import type { ProxiedRequest } from './request.ts';

const OF_ONE_CONNECTION =
  /^(?:host|connection|keep-alive|upgrade|expect|te|transfer-encoding|content-length|proxy-\w+)$/;
const MAX_KEPT_LENGTH = 64 * 2 ** 20;

export interface Forwarded extends HttpResponse {
  /** Undefined for what is neither JSON nor a stream of events. */
  reply?: ProxiedReply;
}

/** Passes one request on to `base`, and its response back as it comes. Rejects if no whole response came. */
export async function forward(
  base: URL,
  request: ProxiedRequest,
  response: ServerResponse,
  signal: AbortSignal,
): Promise<Forwarded> {
  const { body, bytes } = request;
  if (hidesUsage(request)) {
    const asking = JSON.stringify({
      ...body,
      stream_options: { ...asFields(body?.stream_options), include_usage: true },
    });
    const incoming = await send(base, request, Buffer.from(asking), signal);
    if (incoming.statusCode !== 400 && incoming.statusCode !== 422) return passBack(incoming, response, USAGE_CHUNK);
    // Not every server knows that option.
    incoming.resume();
  }
  return passBack(await send(base, request, bytes, signal), response);
}

/** Anthropic's SDK adds /v1 to a base address, and the AI SDK expects it there. */
function targetOf(base: URL, path: string): URL {
  const prefix = base.pathname.replace(/\/$/, '');
  const hasVersion = prefix.endsWith('/v1');
  const rest = hasVersion ? path.replace(/^\/v1(?=\/)/, '') : path.replace(/^(?=\/messages\b)/, '/v1');
  const url = new URL(base.origin + prefix + rest);
  for (const [name, value] of base.searchParams) if (!url.searchParams.has(name)) url.searchParams.set(name, value);
  return url;
}

async function send(base: URL, asked: ProxiedRequest, body: Buffer, signal: AbortSignal): Promise<IncomingMessage> {
  const { request, agent } = await routeTo(base);
  const headers = { ...endToEnd(asked.headers), 'accept-encoding': 'identity', 'content-length': body.length };
  return new Promise((resolve, reject) => {
    request(targetOf(base, asked.path), { method: asked.method, headers, agent, signal }, resolve)
      .on('error', reject)
      .end(body);
  });
}

function endToEnd(headers: IncomingMessage['headers']): OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !OF_ONE_CONNECTION.test(name)));
}

/** It reads to the end even if the agent does not, since the tokens are paid for. `dropped` matches lines of a stream. */
async function passBack(incoming: IncomingMessage, response: ServerResponse, dropped?: RegExp): Promise<Forwarded> {
  const { statusCode: status = 502, headers } = incoming;
  const body = decompressed(incoming);
  if (body !== incoming) {
    delete headers['content-encoding'];
    incoming.on('error', (error) => body.destroy(error));
  }
  const head = { status, headers, text: '' };
  const stream = isEventStream(head) ? new EventStream() : undefined;
  response.writeHead(status, endToEnd(headers));
  if (!stream) {
    const bytes = await buffer(body);
    response.end(bytes);
    const text = bytes.length > MAX_KEPT_LENGTH ? '' : bytes.toString();
    const json = jsonIn(text);
    return { ...head, text, reply: json === undefined ? undefined : { body: json } };
  }
  response.flushHeaders();
  let [unended, length] = ['', 0];
  for await (const piece of body.setEncoding('utf8')) {
    const text = unended + piece;
    const end = dropped ? text.lastIndexOf('\n') + 1 : text.length;
    unended = text.slice(end);
    response.write(dropped ? text.slice(0, end).replace(dropped, '') : text);
    length += piece.length;
    if (length > MAX_KEPT_LENGTH) throw new Error('the stream is over 64 MiB');
    stream.feed(piece);
  }
  response.end(unended);
  return { ...head, reply: { events: stream.all(), done: stream.isDone || undefined } };
}
