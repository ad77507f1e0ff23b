import { failureBy, failureIn } from '../record/tool-failure.ts';
import { shorten } from '../redact/cut.ts';
import { privateValuesIn } from '../redact/private-values.ts';
import { messageOf } from '../util/errors.ts';
import { decoded } from '../util/exact-json.ts';
import { Fault } from '../util/fault.ts';
import { isObject, type Json, toBoundedJson } from '../util/json.ts';
import { isOutageStatus, namesNetworkFailure, statusesIn } from './error-chain.ts';
import { type Outage, OutageError, outageIn } from './infrastructure.ts';
import type { Tool } from './tool.ts';
import { type OutsideTool, type ToolEnvironment, UNSUPPORTED } from './tool.ts';
import { describeThrown, type ThrownOutcome } from './tool-error.ts';

export type ToolReply = { result: Json } | ThrownOutcome;

/** A reply, with the tool's own error where it threw one. */
export interface OutsideOutcome {
  reply: ToolReply;
  thrown?: unknown;
}

const STATUS_FIELDS = ['status', 'statusCode', 'status_code', 'httpStatus', 'http_status'];
const MAX_DEPTH = 4;

/** Runs a tool that reaches outside. Its own failure is a reply, and an outage is thrown, however the tool told of it. */
export async function callOutside(
  name: string,
  tool: OutsideTool,
  args: Json,
  environment: ToolEnvironment,
): Promise<OutsideOutcome> {
  let returned: unknown;
  try {
    returned = await tool.call(structuredClone(args), environment);
  } catch (thrown) {
    if (thrown instanceof Fault) throw thrown;
    if (isObject(thrown) && UNSUPPORTED in thrown) {
      throw new Fault('infrastructure_error', messageOf(thrown), { halts: 'bad_input' });
    }
    const outage = thrownOutage(thrown, args);
    if (outage) throw outageError(name, outage, messageOf(thrown), thrown);
    return { reply: describeThrown(thrown), thrown };
  }
  const result = toolReplyResult(name, returned);
  const failure = returnedOutage(result, tool, args);
  if (failure === undefined) return { reply: { result } };
  const advice = tool.failed ? '' : " (if this is the tool's answer, say so in its `failed`)";
  throw outageError(name, 'transient', shorten(failure, 400) + advice);
}

/** The tool did its work, so a result that cannot be stored is no failure of the call or of the agent. */
export function toolReplyResult(name: string, value: unknown): Json {
  try {
    return toBoundedJson(value, `The result of ${name}`);
  } catch (cause) {
    throw new Fault('infrastructure_error', messageOf(cause), { cause });
  }
}

function outageError(name: string, outage: Outage, message: string, cause?: unknown): OutageError {
  return Object.assign(new OutageError(outage, `The tool ${name} met an outage: ${shorten(message, 500)}`), { cause });
}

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
