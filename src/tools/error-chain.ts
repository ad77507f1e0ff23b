import { jsonIn } from '../util/exact-json.ts';
import { isObject } from '../util/json.ts';

/** An error, or a cause, response or body inside one. */
export interface ErrorPart {
  source: Record<string, unknown>;
  /** An HTTP status of failure. */
  status: number | undefined;
  /** Its class, type and code. */
  names: string[];
  message: string;
  /** All of its words, to search for a provider's phrases. */
  text: string;
}

const MAX_PARTS = 32;
const MAX_TEXT_LENGTH = 8_000;
/** Where SDKs and HTTP clients keep what lies behind an error. */
const INNER_KEYS = ['cause', 'response', 'error', 'body', 'responseBody', 'data', 'detail'];
/** Providers' error codes as JSON or a Python dict spells them, and Python's exception classes. */
const NAME_IN_MESSAGE = /(?<=["'](?:type|code|status)["']: ?["'])\w{1,60}|\b[A-Z]\w{1,60}(?:Error|Exception)(?=[:()])/g;

// An agent or a tool that catches its client's error often passes on only the message.

/** What Node, fetch and the common HTTP clients say, also inside a longer message. */
const NETWORK =
  /\b(?:ECONN(?:RESET|REFUSED|ABORTED)|ETIMEDOUT|EPIPE|EAI_AGAIN|ENOTFOUND|E(?:HOST|NET)UNREACH|UND_ERR_\w+)\b|(?:^|: )(?:fetch failed|socket hang up|other side closed|Network Error|Connection error|Request timed out)\b|The operation was aborted due to timeout|\btimeout of \d+ms exceeded|^(?:TypeError: )?terminated$/i;
/** What gRPC and the clients of PostgreSQL, MySQL and Redis say. */
const BACKEND =
  /\b(?:14 UNAVAILABLE|4 DEADLINE_EXCEEDED|8 RESOURCE_EXHAUSTED):|(?:^|: )(?:Connection terminated(?: unexpectedly| due to connection timeout)?$|sorry, too many clients already|the database system is (?:starting up|shutting down)|Connection lost: The server closed|Too many connections$|Connection is closed\.)/;
const OUTAGE_STATUS = /^(?:408|429|50[0234]|52[0-49])$/;
/** A status counts only with a label or its reason phrase, so that "order 429" and "returned 503 rows" do not. */
const LABELLED_STATUS =
  /\b(?:HTTP|status(?:[ _]?code)?|error(?: code)?|(?:respon(?:se|ded)(?: with)?|returned)(?! \d+ (?!status)\w+s\b))\W{1,4}([45]\d\d)(?![\w-]|[.,]\d)/gi;
const REASONS = Object.entries({
  408: 'Request Time-?out',
  429: 'Too Many Requests',
  500: 'Internal Server Error',
  502: 'Bad Gateway',
  503: 'Service (?:Temporarily )?Unavailable',
  504: 'Gateway Time-?out',
}).map(([status, reason]): [number, RegExp] => [
  Number(status),
  new RegExp(String.raw`\b[45]\d\d\W{1,3}${reason}|(?:^|: )${reason}\.?$`, 'i'),
]);

/** The parts of anything that was thrown or sent as an error, from the outside in. */
export function errorChain(error: unknown): ErrorPart[] {
  const parts: ErrorPart[] = [];
  const pending = new Set([error]);
  for (const value of pending) {
    const source = toObject(value);
    if (!source) continue;
    if (parts.push(readPart(source)) === MAX_PARTS) break;
    // Of the AI SDK's retries only the last says why the call was given up.
    const attempts = source.lastError ? [source.lastError] : Array.isArray(source.errors) ? source.errors : [];
    for (const inner of [...INNER_KEYS.map((key) => source[key]), ...attempts]) pending.add(inner);
  }
  return parts;
}

function toObject(value: unknown): Record<string, unknown> | undefined {
  if (Array.isArray(value)) return isObject(value[0]) ? value[0] : undefined;
  if (typeof value !== 'string') return isObject(value) ? value : undefined;
  return (/^\s*[{[]/.test(value) ? toObject(jsonIn(value)) : undefined) ?? { message: value };
}

function readPart(source: Record<string, unknown>): ErrorPart {
  const { name, type, code, status, statusCode, status_code, $metadata, details } = source;
  const message = typeof source.message === 'string' ? source.message.slice(0, MAX_TEXT_LENGTH) : '';
  const statuses = [status, statusCode, status_code, isObject($metadata) && $metadata.httpStatusCode, code];
  const names = [source.constructor?.name, name, type, code, status, ...(message.match(NAME_IN_MESSAGE) ?? [])].filter(
    (given) => typeof given === 'string',
  );
  return {
    source,
    status: statuses
      .map((given) => (typeof given === 'string' || typeof given === 'number' ? Number(given) : 0))
      .find((given) => given >= 400 && given < 600),
    names,
    message,
    text: [...names, message, detailsText(details)].join(' '),
  };
}

/** Google names the quota and the delay there. */
function detailsText(details: unknown): string {
  try {
    return JSON.stringify(details)?.slice(0, MAX_TEXT_LENGTH) ?? '';
  } catch {
    return '';
  }
}

export function isOutageStatus(status: unknown): boolean {
  return OUTAGE_STATUS.test(String(status));
}

export function namesNetworkFailure(text: string): boolean {
  return NETWORK.test(text) || BACKEND.test(text);
}

/** The error statuses that a message gives. */
export function statusesIn(text: string): number[] {
  const labelled = [...text.matchAll(LABELLED_STATUS)].map(([, status]) => Number(status));
  return [...labelled, ...REASONS.flatMap(([status, reason]) => (reason.test(text) ? status : []))];
}
