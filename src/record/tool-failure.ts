import { isObject, type Json } from '../base/json.ts';
import { decoded } from '../input/json-text.ts';
import type { ToolEvent } from './record.ts';

type Call = Pick<ToolEvent, 'name' | 'args' | 'read_only'>;

/** The `error` of a call that was only proposed, such as one that waits for the user's approval. */
export const NOT_RUN = 'The call has no result, so it did not run.';

const FAILED_STATUS = /^(?:error|fail|declin|den|reject|refus|unauthori[sz]|forbidden|not[ _-]found)(?:i?ed|ure)?$/i;
/** For an agent's own tools, of which nothing says whether they write. */
const LOOKUP = /^(?:get|look_?[uU]p)(?![a-z])|^(?:check|fetch|read)\w*[sS]tatus$/;
const FAILURE_FLAGS = ['isError', 'is_error'];
const SUCCESS_FLAGS = ['success', 'ok'];
/** What LangChain, LangGraph, the OpenAI Agents SDK, FastMCP and tau-bench put in place of a result. */
const ERROR_TEXT =
  /^\s*(?:(?:[A-Z]\w*)?(?:Error|Exception)(?::|\()|ERROR:|error:|Error (?:executing|invoking|calling) tool\b|An error occurred while (?:running|executing) the tool\b|MCP error -?\d+:|Traceback \(most recent call last\))/;

/**
 * Why a tool's result says that the call failed, or undefined if it does not say so. This is the one rule for live
 * calls, reported calls and logs. It reads only the top level: a failed item inside a list is data.
 */
export function failureIn(given: Json | undefined, call?: Call): string | undefined {
  const result = decoded(given);
  if (typeof result === 'string') return ERROR_TEXT.test(result) ? result.trim() : undefined;
  if (!isObject(result)) return undefined;
  const details = [result.error, result.errors].find(isStated);
  if (details !== undefined) return describe(details);
  const isFlagged =
    FAILURE_FLAGS.some((flag) => isFlag(result[flag], true)) ||
    SUCCESS_FLAGS.some((flag) => isFlag(result[flag], false)) ||
    [result.status, result.statusCode, result.status_code].some((status) => isFailedStatus(status, call));
  return isFlagged ? describe(result) : failureIn(envelopeContent(result), call);
}

/** An empty list of errors, like an empty message, reports none. */
function isStated(value: Json | undefined): boolean {
  return typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}

function isFlag(value: Json | undefined, wanted: boolean): boolean {
  return value === wanted || (typeof value === 'string' && value.toLowerCase() === String(wanted));
}

/** A status may be a record's and not the call's: a payment that was looked up, or a claim that was to be rejected. */
function isFailedStatus(status: Json | undefined, call: Call | undefined): boolean {
  if (typeof status === 'number') return status >= 400 && status < 600;
  if (typeof status !== 'string' || !FAILED_STATUS.test(status)) return false;
  const word = status.toLowerCase();
  if (!call || word === 'error') return true;
  const stem = word === 'denied' ? 'deny' : word.replace(/ed$/, '');
  const values = Object.values(isObject(call.args) ? call.args : {}).map((value) => String(value).toLowerCase());
  const wasAskedFor =
    call.name.toLowerCase().startsWith(stem) || values.some((value) => [word, stem, `${stem}e`].includes(value));
  return !wasAskedFor && !call.read_only && !LOOKUP.test(call.name);
}

/** An MCP result carries the tool's own result as `structuredContent`, or as its only piece of text. */
function envelopeContent({ structuredContent, content }: Record<string, Json>): Json | undefined {
  if (!Array.isArray(content)) return undefined;
  const [part, other] = content;
  return structuredContent ?? (isObject(part) && part.type === 'text' && !other ? part.text : undefined);
}

function describe(value: Json): string {
  if (typeof value === 'string') return value;
  if (Array.isArray(value)) return value.map(describe).join('; ');
  if (!isObject(value)) return String(value);
  const message = value.message ?? value.error_message ?? value.reason ?? value.detail ?? value.text ?? value.content;
  return message ? describe(message) : JSON.stringify(value);
}
