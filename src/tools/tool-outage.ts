import { failureBy, failureIn } from '../record/tool-failure.ts';
import { privateValuesIn } from '../redact/private-values.ts';
import { decoded } from '../util/exact-json.ts';
import { isObject, type Json } from '../util/json.ts';
import { type Outage, outageIn } from './infrastructure.ts';
import { isOutageStatus, namesNetworkFailure, statusesIn } from './outage-text.ts';
import type { Tool } from './tool.ts';

const STATUS_FIELDS = ['status', 'statusCode', 'status_code', 'httpStatus', 'http_status'];
const MAX_DEPTH = 4;

/** How the backend failed, if what an outside tool threw says that it could not answer just then. */
export function thrownOutage(error: unknown, args: Json): Outage | undefined {
  const outage = outageIn(error);
  if (outage === 'forbidden') return undefined;
  // A backend that refuses a password or token which the agent gave has answered.
  if (outage === 'refused' && privateValuesIn(args, new Set()).length > 0) return undefined;
  const isStated = isObject(error) && STATUS_FIELDS.some((field) => typeof error[field] === 'number');
  const message = String(isObject(error) ? error.message : error);
  return outage ?? (!isStated && isOutageText(message) ? 'transient' : undefined);
}

/** The failure's text, if a result says that the call failed and that an outage was the cause. */
export function returnedOutage(result: Json, tool: Tool, args: Json): string | undefined {
  const failure = findFailure(result, tool, args);
  return failure !== undefined && showsOutage([decoded(result), decoded(failure)], 0) ? failure : undefined;
}

/** A tool's own rule may throw on a result of another shape, such as a gateway's error, so the usual one then decides. */
function findFailure(result: Json, { failed }: Tool, args: Json): string | undefined {
  try {
    if (failed) return failureBy(failed, result, args);
  } catch {}
  // Without the tool's name: a lookup's failed status may be an outage too. An argument that is repeated is none.
  return failureIn(result, { name: '', args });
}

function isOutageText(text: string): boolean {
  return namesNetworkFailure(text) || statusesIn(text).some(isOutageStatus);
}

function showsOutage(value: unknown, depth: number): boolean {
  if (typeof value === 'string') return isOutageText(value);
  if (depth > MAX_DEPTH) return false;
  if (Array.isArray(value)) return value.some((item) => showsOutage(item, depth + 1));
  if (!isObject(value)) return false;
  const statuses = [...STATUS_FIELDS, 'code'].map((field) => String(value[field]));
  if (statuses.some(isOutageStatus)) return true;
  // A stated status of another kind, such as 404, outranks whatever the message quotes.
  if (statuses.some((status) => /^4\d\d$/.test(status))) return false;
  const inner = [value.code, value.message, value.error, value.errors, value.cause, value.response];
  return inner.some((item) => showsOutage(item, depth + 1));
}
