import { isObject, type Json } from '../base/json.ts';
import { privateValuesIn } from '../base/private-values.ts';
import { decoded } from '../input/json-text.ts';
import { failureIn } from '../record/tool-failure.ts';
import { type Outage, outageIn } from './infrastructure.ts';

const STATUS = '408|429|50[0234]|52[0-49]';
const OUTAGE_STATUS = new RegExp(`^(?:${STATUS})$`);
const REASON =
  'Request Time-?out|Too Many Requests|Internal Server Error|Bad Gateway|Service (?:Temporarily )?Unavailable|Gateway Time-?out';
/** What Node, fetch and the common HTTP clients say. A tool that catches their errors often passes on only this. */
const OUTAGE_TEXT = new RegExp(
  [
    String.raw`\b(?:ECONN(?:RESET|REFUSED|ABORTED)|ETIMEDOUT|EPIPE|EAI_AGAIN|ENOTFOUND|E(?:HOST|NET)UNREACH|UND_ERR_\w+)\b`,
    String.raw`(?:^|: )(?:fetch failed|socket hang up|other side closed|Network Error|Connection error|Request timed out)\b`,
    String.raw`The operation was aborted due to timeout|\btimeout of \d+ms exceeded|^(?:TypeError: )?terminated$`,
    String.raw`\b(?:HTTP(?: error)?|status(?: code)?|respon(?:se|ded)(?: with)?|returned)\W{1,3}(?:${STATUS})(?![\w-]|[.,]\d)`,
    String.raw`\b(?:${STATUS})\W{1,3}(?:${REASON})|(?:^|: )(?:${REASON})\.?$`,
  ].join('|'),
  'i',
);
const STATUS_FIELDS = ['status', 'statusCode', 'status_code', 'httpStatus', 'http_status'];
const MAX_DEPTH = 4;

/** How the backend failed, if what an outside tool threw says that it could not answer just then. */
export function thrownOutage(error: unknown, args: Json): Outage | undefined {
  const outage = outageIn(error);
  if (outage === 'forbidden') return undefined;
  // A backend that refuses a password or token which the agent gave has answered.
  if (outage === 'refused' && privateValuesIn(args, new Set()).length > 0) return undefined;
  const isStated = isObject(error) && STATUS_FIELDS.some((field) => typeof error[field] === 'number');
  return (
    outage ??
    (!isStated && OUTAGE_TEXT.test(isObject(error) ? String(error.message) : String(error)) ? 'transient' : undefined)
  );
}

/** The failure's text, if a result says that the call failed and that an outage was the cause. */
export function returnedOutage(result: Json | undefined): string | undefined {
  const failure = failureIn(result);
  return failure !== undefined && showsOutage([decoded(result), decoded(failure)], 0) ? failure : undefined;
}

function showsOutage(value: unknown, depth: number): boolean {
  if (typeof value === 'string') return OUTAGE_TEXT.test(value);
  if (depth > MAX_DEPTH) return false;
  if (Array.isArray(value)) return value.some((item) => showsOutage(item, depth + 1));
  if (!isObject(value)) return false;
  const statuses = [...STATUS_FIELDS, 'code'].map((field) => String(value[field]));
  if (statuses.some((status) => OUTAGE_STATUS.test(status))) return true;
  // A stated status of another kind, such as 404, outranks whatever the message quotes.
  if (statuses.some((status) => /^4\d\d$/.test(status))) return false;
  return [value.code, value.message, value.error, value.errors, value.cause, value.response].some((inner) =>
    showsOutage(inner, depth + 1),
  );
}
