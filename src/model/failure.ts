import type { HttpError, HttpResponse } from '../net/http.ts';
import { retryAfterMs } from '../net/retry-after.ts';
import { jsonIn } from '../util/exact-json.ts';
import { isObject } from '../util/json.ts';

export type FailureKind =
  | HttpError['kind']
  | 'throttled'
  | 'server_error'
  | 'declined'
  | 'quota'
  | 'over_limit'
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

/** A server that asks for a longer wait has no quota left. */
export const MAX_RETRY_WAIT_MS = 5 * 60_000;
/** Not "exceeded your current quota", which Google also says of a limit per minute. */
const QUOTA_SPENT =
  /insufficient_quota|enforced_spend_limit_reached|billing_hard_limit|billing_not_active|billing_error|credit balance is too low|reached your specified [\w ]{0,20}usage limits|ServiceQuotaExceededException|"quotaId":\s*"\w*PerDay/;
const WRONG_KEY =
  /API_KEY_INVALID|invalid_api_key|(?:incorrect|invalid) api key|api key (?:not valid|expired)|authentication_error|ExpiredToken|UnrecognizedClientException|InvalidSignatureException|CredentialsProviderError|\binvalid_grant\b/i;
const OVERFLOW =
  /context[ _](?:length|size|window)|prompt is too long|maximum (?:number of tokens|prompt length|model length)|too many (?:input )?tokens in|request too large/i;
const FILTERED = /content_filter|content[ _](?:management )?policy|moderation|was flagged/i;
const RATE_LIMITED = /rate_limit_exceeded/;
/** The error types of OpenAI, Anthropic, Google and AWS, for errors that come inside a stream and so have no status. */
const NAMED_STATUSES: [name: RegExp, status: number][] = [
  [
    /^(?:rate_limit_(?:error|exceeded)|too_many_requests|RateLimitError|RESOURCE_EXHAUSTED|[Tt]hrottlingException|TooManyRequestsException)$/,
    429,
  ],
  [
    /^(?:overloaded_error|server_is_overloaded|OverloadedError|UNAVAILABLE|[Ss]erviceUnavailableException|ModelNotReadyException|[Mm]odelStreamErrorException|ModelErrorException)$/,
    503,
  ],
  [/^(?:timeout_error|DEADLINE_EXCEEDED|[Mm]odelTimeoutException)$/, 504],
  [/^(?:UNAUTHENTICATED|AuthenticationError)$/, 401],
  [/^(?:api_error|server_error|INTERNAL|[Ii]nternalServerException)$/, 500],
];
const NO_SUCH_MODEL = /model_not_found|invalid model|not a valid model|unknown model/i;

/** Reads an error response, or an error that came inside a 200. */
export function readFailure(response: HttpResponse): CallFailure {
  const { headers, text } = response;
  const error = errorIn(jsonIn(text));
  const code = Number(error.code);
  const status = response.status >= 300 ? response.status : code >= 400 && code < 600 ? code : 500;
  const said = [error.message, isObject(error.metadata) && error.metadata.raw].filter(
    (part) => typeof part === 'string',
  );
  const target = status < 400 && `redirected to ${String(headers.location).split('?')[0]}`;
  const message = `HTTP ${response.status}: ${target || said.join(': ') || text || 'no explanation'}`;

  const waitMs = retryAfterMs(response);
  const kind = classifyFailure(status, text, headers['x-should-retry']);
  if ((kind === 'throttled' || kind === 'server_error') && waitMs !== undefined && waitMs > MAX_RETRY_WAIT_MS) {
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

/** Ollama and llama.cpp answer 500 when the model writes a malformed tool call, which is no outage. */
export function isMalformedToolCall(text: string): boolean {
  return /pars(?:e|ing) (?:the )?tool[ _]call/i.test(text);
}

/** The status that a provider's error type stands for, where that is an outage. */
export function statusNamed(name: string): number | undefined {
  return NAMED_STATUSES.find(([pattern]) => pattern.test(name))?.[1];
}

export function classifyFailure(status: number, text: string, shouldRetry?: unknown): FailureKind {
  if (status < 400) return 'wrong_api';
  if (status === 402 || QUOTA_SPENT.test(text)) return 'quota';
  if (status === 401 || status === 407 || WRONG_KEY.test(text)) return 'key';
  // Groq answers 413, and OpenAI 429, to one request that has more tokens than the account may use in a minute.
  const isRateLimit = status === 429 || RATE_LIMITED.test(text);
  if (isRateLimit && /request too large/i.test(text)) return 'over_limit';
  if (isRateLimit) return shouldRetry === 'false' ? 'declined' : 'throttled';
  if (status === 413 || OVERFLOW.test(text)) return 'overflow';
  const isTransient = status === 408 || status === 409 || (status >= 500 && status !== 501);
  if (isTransient && shouldRetry === 'false') return 'declined';
  if (status === 503 || status === 529) return 'throttled';
  if (isTransient || shouldRetry === 'true') return 'server_error';
  if (FILTERED.test(text)) return 'filtered';
  if (status === 403) return 'key';
  return status === 404 || status === 405 || status === 501 || NO_SUCH_MODEL.test(text) ? 'not_found' : 'rejected';
}
