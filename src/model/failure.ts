import { isObject } from '../base/json.ts';
import type { HttpError, HttpResponse } from './http.ts';
import { retryAfterMs } from './retry-after.ts';

export type FailureKind =
  | HttpError['kind']
  | 'throttled'
  | 'server_error'
  | 'declined'
  | 'quota'
  | 'key'
  | 'not_found'
  | 'wrong_api'
  | 'overflow'
  | 'filtered'
  | 'rejected';

/** Why one request failed. Its message quotes the server, so it may hold a key until it has been redacted. */
export class CallFailure extends Error {
  readonly kind: FailureKind;
  readonly status: number | undefined;
  readonly waitMs: number | undefined;

  constructor(kind: FailureKind, message: string, { status, waitMs }: { status?: number; waitMs?: number } = {}) {
    super(message);
    this.kind = kind;
    this.status = status;
    this.waitMs = waitMs;
  }
}

const LONGEST_WAIT_MS = 5 * 60_000;
/** Not "exceeded your current quota", which Google also says of a limit per minute. */
const SPENT =
  /insufficient_quota|enforced_spend_limit_reached|billing_hard_limit|credit balance is too low|"quotaId":\s*"\w*PerDay/;
const WRONG_KEY = /API_KEY_INVALID|invalid_api_key|(?:incorrect|invalid) api key|api key not valid/i;
const OVERFLOW =
  /context[ _](?:length|size|window)|prompt is too long|maximum (?:number of tokens|prompt length|model length)|too many (?:input )?tokens in|request too large/i;
const FILTERED = /content_filter|content[ _](?:management )?policy|moderation|was flagged/i;
const NO_SUCH_MODEL = /model_not_found|invalid model|not a valid model|unknown model/i;

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Reads an error response, or an error that came inside a 200. */
export function failureOf(response: HttpResponse): CallFailure {
  const { headers, text } = response;
  const error = errorIn(parseJson(text));
  const code = Number(error.code);
  const status = response.status >= 300 ? response.status : code >= 400 && code < 600 ? code : 500;
  const said = [error.message, isObject(error.metadata) && error.metadata.raw].filter(
    (part) => typeof part === 'string',
  );
  const target = status < 400 && `redirected to ${String(headers.location).split('?')[0]}`;
  const message = `HTTP ${response.status}: ${target || said.join(': ') || text || 'no explanation'}`;

  const waitMs = retryAfterMs(response);
  const kind = kindOf(status, text, headers['x-should-retry']);
  if ((kind === 'throttled' || kind === 'server_error') && waitMs !== undefined && waitMs > LONGEST_WAIT_MS) {
    return new CallFailure('quota', `wait ${Math.round(waitMs / 60_000)} minutes: ${message}`);
  }
  return new CallFailure(kind, message, { status, waitMs });
}

function errorIn(body: unknown): Record<string, unknown> {
  if (Array.isArray(body)) return errorIn(body[0]);
  if (typeof body === 'string') return { message: body };
  if (!isObject(body)) return {};
  const inner = body.error ?? body.choices;
  return inner ? errorIn(inner) : body;
}

function kindOf(status: number, text: string, shouldRetry: unknown): FailureKind {
  if (status < 400) return 'wrong_api';
  if (status === 402 || SPENT.test(text)) return 'quota';
  if (status === 401 || status === 407 || WRONG_KEY.test(text)) return 'key';
  if (status === 413 || OVERFLOW.test(text)) return 'overflow';
  const mayPass = status === 408 || status === 409 || status === 429 || (status >= 500 && status !== 501);
  if (mayPass && shouldRetry === 'false') return 'declined';
  if (status === 429 || status === 503 || status === 529) return 'throttled';
  if (mayPass || shouldRetry === 'true') return 'server_error';
  if (FILTERED.test(text)) return 'filtered';
  if (status === 403) return 'key';
  return status === 404 || status === 405 || status === 501 || NO_SUCH_MODEL.test(text) ? 'not_found' : 'rejected';
}
