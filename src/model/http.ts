import { StringDecoder } from 'node:string_decoder';
import type { Dispatcher } from 'undici';
import { dispatcherFor } from './dispatcher.ts';
import { type Deadline, watch } from './waiting.ts';

const MEBIBYTE = 2 ** 20;
const DEFAULT_MAX_BYTES = 16 * MEBIBYTE;

export interface HttpResponse {
  status: number;
  /** Names are in lower case; a repeated header is a list. */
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
  /** Gets the body piece by piece, with the response so far. Return true to hang up and keep what has come. */
  onText?: (piece: string, response: HttpResponse) => boolean | undefined;
}

/** No whole response came. Only after `unreachable` is it certain that the server did not get the request. */
export class HttpError extends Error {
  override readonly name = 'HttpError';
  readonly kind: 'unreachable' | 'broken' | 'timeout' | 'too_large';

  constructor(kind: HttpError['kind'], message: string) {
    super(message);
    this.kind = kind;
  }
}

export function timedOut({ timeoutMs }: Deadline): HttpError {
  return new HttpError('timeout', `no complete reply within ${timeoutMs / 1000} s`);
}

/**
 * Sends one request, once, and resolves whatever the status. Redirects are not followed, as they would carry keys
 * elsewhere. Rejects with an `HttpError`, the signal's reason, or whatever `onText` throws.
 */
export function send(request: HttpRequest, deadline: Deadline): Promise<HttpResponse> {
  return new Promise((resolve, reject) => {
    deadline.signal?.throwIfAborted();
    const { url, method, headers, body, maxBytes = DEFAULT_MAX_BYTES, onText } = request;
    const dispatcher = dispatcherFor(url);
    const response: HttpResponse = { status: 0, headers: {}, text: '' };
    const decoder = new StringDecoder();
    let connection: Dispatcher.DispatchController | undefined;
    let bytes = 0;
    let isOver = false;

    const hangUp = (): void => {
      isOver = true;
      stopWatching();
      connection?.abort(new Error('The request was given up.'));
    };
    const fail = (reason: unknown): void => {
      reject(reason);
      hangUp();
    };
    const stopWatching = watch(deadline, () => timedOut(deadline), fail);

    dispatcher.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method, headers, body },
      {
        onRequestStart(controller) {
          connection = controller;
          if (isOver) hangUp();
        },
        onResponseStart(_, status, responseHeaders) {
          response.status = status;
          response.headers = responseHeaders;
        },
        onResponseData(_, chunk) {
          bytes += chunk.length;
          if (bytes > maxBytes) return fail(new HttpError('too_large', `the reply is over ${maxBytes / MEBIBYTE} MiB`));
          const piece = decoder.write(chunk);
          response.text += piece;
          try {
            if (!onText?.(piece, response)) return;
            resolve(response);
            hangUp();
          } catch (error) {
            fail(error);
          }
        },
        onResponseEnd() {
          stopWatching();
          response.text += decoder.end();
          resolve(response);
        },
        onResponseError(_, error: NodeJS.ErrnoException) {
          stopWatching();
          // A host with several addresses fails with an AggregateError, which has a code but no message.
          reject(new HttpError(connection ? 'broken' : 'unreachable', error.message || (error.code ?? error.name)));
        },
      },
    );
  });
}
