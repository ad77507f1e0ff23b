import {
  classifyFailure,
  type FailureKind,
  isMalformedToolCall,
  MAX_RETRY_WAIT_MS,
  statusNamed,
} from '../model/failure.ts';
import { retryAfterMs } from '../net/retry-after.ts';
import { isObject } from '../util/json.ts';
import { type ErrorPart, errorChain, isOutageStatus, namesNetworkFailure, statusesIn } from './error-chain.ts';

/** How a service beneath the agent failed. Only a transient failure is worth another attempt. */
export type Outage =
  | 'transient'
  | 'quota'
  /** An expired credential, or a request that is over the account's limit however long it waits. */
  | 'refused'
  /** A bare 402 or 403. From a tool this is an ordinary answer, such as a declined card. */
  | 'forbidden';

// Registered symbols, because the user's module may have loaded another copy of this package.
const BRAND = Symbol.for('sparring.InfrastructureError');
/** Marks an error as a tool's result, whatever status it has. */
export const SCRIPTED = Symbol.for('sparring.scriptedError');

/** Throw this from an agent or a tool to say that something beneath it failed. The conversation starts again. */
export class InfrastructureError extends Error {
  override readonly name = 'InfrastructureError';
  readonly [BRAND] = true;
}

/** An outage that an adapter has classified already. */
export class OutageError extends InfrastructureError {
  readonly outage: Outage;

  constructor(outage: Outage, message: string) {
    super(message);
    this.outage = outage;
  }
}

/** A failure that an adapter knows to be the agent's, whatever its message quotes. */
export class AgentError extends Error {}

const NETWORK_CODE =
  /^(?:E(?:CONN(?:REFUSED|RESET|ABORTED)|TIMEDOUT|SOCKETTIMEDOUT|PIPE|NOTFOUND|AI_AGAIN|(?:HOST|NET)(?:UNREACH|DOWN)|NETRESET)|UND_ERR_(?:SOCKET|(?:CONNECT|HEADERS|BODY)_TIMEOUT|RES_CONTENT_LENGTH_MISMATCH)|ERR_(?:NETWORK|STREAM_PREMATURE_CLOSE|SOCKET_CONNECTION_TIMEOUT|HTTP2_(?:STREAM_ERROR|STREAM_CANCEL|SESSION_ERROR|GOAWAY_SESSION))|CERT_HAS_EXPIRED|53300|57P0[13]|0800[0136])$/;
/** An abort is the agent's own deadline on a request. Ours come only after the conversation has its ending. */
const NETWORK_CLASS = /^(?:API|Request|Connect|Read)?(?:Connection|Timeout|ConnectionTimeout|Abort|UserAbort)Error$/;
/** What axios, Cohere, Anthropic, OpenAI, LangChain and the AI SDK say where they give no code. */
const NETWORK_MESSAGE =
  /^(?:stream has been aborted|"timeout")$|^(?:request ended without sending any chunks|stream ended without producing a|missing finish_reason for choice|No chunks returned from|Response stream ended without a finish reason|No output generated\. The model stream ended)/;
const BUG_CLASS = /^(?:Type|Reference|Syntax|Range)Error$/;
const BUG_MESSAGE = /^Cannot (?:read|set) properties of | is not (?:a function|defined|iterable)$/;
const THROTTLED_MESSAGE =
  /\btoo many requests\b|\brate limit (?:reached|exceeded)\b|^overloaded$|\bmodel is overloaded\b/i;

const OUTAGES: Partial<Record<FailureKind, Outage>> = {
  throttled: 'transient',
  server_error: 'transient',
  quota: 'quota',
  key: 'refused',
  over_limit: 'refused',
};

/** Whether it is an `InfrastructureError` itself, of this copy of the package or another. */
export function isDeclaredOutage(error: unknown): boolean {
  return isObject(error) && BRAND in error;
}

export function isInfrastructureError(error: unknown): boolean {
  const outage = outageIn(error);
  return outage !== undefined && outage !== 'forbidden';
}

/**
 * Reads what HTTP clients and the providers' SDKs throw, and the error bodies that providers send. Undefined means
 * that the failure is the agent's. With `isOwn500`, the error comes from the agent's server, whose 500 is its own crash.
 */
export function outageIn(error: unknown, { isOwn500 = false } = {}): Outage | undefined {
  const chain = errorChain(error);
  if (chain.some(({ source }) => source instanceof AgentError || SCRIPTED in source)) return undefined;
  const declared = chain.find(({ source }) => isDeclaredOutage(source))?.source;
  if (declared) return (declared.outage as Outage | undefined) ?? 'transient';

  const text = chain.map((part) => part.text).join('\n');
  const status = findStatus(chain, isOwn500);
  if (status === undefined && chain.some(isNetworkFailure)) return 'transient';
  if ((status === undefined || status === 500) && chain.some(isBug) && !chain.some(isNetworkFailure)) return undefined;
  // A model's client repeats a 409, but from any other service it is an answer: the seat is taken.
  if (status === 409) return undefined;
  if (isMalformedToolCall(text)) return undefined;
  // A spent quota or a wrong key is named plainly enough to need no status.
  const kind = classifyFailure(status ?? 400, text);
  if ((status === 402 || status === 403) && OUTAGES[kind]) {
    if (chain.some(({ names }) => names.includes('card_error'))) return undefined;
    return OUTAGES[classifyFailure(400, text)] ?? (THROTTLED_MESSAGE.test(text) ? 'transient' : 'forbidden');
  }
  const outage = OUTAGES[kind];
  return outage === 'transient' && (waitAskedBy(error) ?? 0) > MAX_RETRY_WAIT_MS ? 'quota' : outage;
}

/** False for an error such as "An error occurred.", which could be anyone's. */
export function namesItsCause(error: unknown): boolean {
  return errorChain(error).some(
    (part) =>
      part.status !== undefined ||
      isBug(part) ||
      BUG_MESSAGE.test(part.message) ||
      classifyFailure(400, part.text) !== 'rejected',
  );
}

/** How long the response behind an error asked its client to wait, in milliseconds. */
export function waitAskedBy(error: unknown): number | undefined {
  return errorChain(error)
    .map(({ source, text }) => retryAfterMs({ headers: readHeaders(source.headers ?? source.responseHeaders), text }))
    .find((wait) => wait !== undefined);
}

function readHeaders(given: unknown): Record<string, string> {
  if (!isObject(given)) return {};
  return (Symbol.iterator in given ? Object.fromEntries(given as Iterable<[string, string]>) : given) as never;
}

/** The innermost status, because that is the cause. Services that answer 400 or 403 when they throttle name it too. */
function findStatus(chain: readonly ErrorPart[], isOwn500: boolean): number | undefined {
  const counts = (status: number | undefined): boolean => status !== undefined && !(isOwn500 && status === 500);
  const named = chain.flatMap(({ names }) => names.map(statusNamed)).filter(counts);
  const given = chain.map(({ status }) => status).findLast(counts);
  const specific = named.find((status) => status !== 500);
  if (specific !== undefined || given !== undefined) return specific ?? given;
  return named[0] ?? chain.map(statusInMessage).find(counts);
}

/** For an agent that puts the provider's response in the message of an error of its own. A 500 may be its own crash. */
function statusInMessage({ message }: ErrorPart): number | undefined {
  const stated = statusesIn(message).find((status) => status === 401 || (status !== 500 && isOutageStatus(status)));
  if (stated) return stated;
  return THROTTLED_MESSAGE.test(message) ? 429 : undefined;
}

function isNetworkFailure({ names, message }: ErrorPart): boolean {
  const isNamed = names.some((name) => NETWORK_CODE.test(name) || NETWORK_CLASS.test(name));
  return isNamed || NETWORK_MESSAGE.test(message) || namesNetworkFailure(message);
}

function isBug({ names }: ErrorPart): boolean {
  return names.some((name) => BUG_CLASS.test(name));
}
