import { isObject, type Json } from '../util/json.ts';
import { decodedFromPython } from '../util/python-text.ts';
import type { ToolEvent } from './record.ts';

type Call = Pick<ToolEvent, 'name' | 'args' | 'read_only'>;
type FailureRule = (result: Json | undefined, args: Json) => unknown;
type Field = [name: string, value: Json];

// Fields are named here in lower case, without separators.
const ERROR_FIELD = /^(?:errors?|errormessage|errorcode)$/;
const NO_ERROR = /^(?:0|none|null|false|ok|success)$/i;
const FAILURE_FLAG = /^iserror$/;
const SUCCESS_FLAG = /^(?:success|successful|succeeded|ok|status)$/;
const STATUS_FIELD = /^status(?:code)?$/;
const FAILED_STATUS =
  /(?:^|[ _-])(error|fail|declin|den|reject|refus|unauthori[sz]|forbidden|not[ _-]found)(?:i?ed|ure)?$/i;
const REFUSING = /^(?:declin|deny|reject|refus)/i;
/** For an agent's own tools, of which nothing says whether they write. */
const LOOKUP = /^(?:get|look_?[uU]p)(?![a-z])|^(?:check|fetch|read)\w*[sS]tatus$/;
const MAY_READ = /^(?:search|find|list|fetch|read)(?![a-z])/;
/** What LangChain, LangGraph, the OpenAI Agents SDK, FastMCP, Pydantic AI and tau-bench put in place of a result. */
const ERROR_TEXT =
  /^\s*(?:(?:[A-Z]\w*)?(?:Error|Exception)(?::|\()|ERROR\b|error:|Error (?:executing|invoking|calling) tool\b|An error occurred while (?:running|executing) the tool\b|MCP error -?\d+:|Traceback \(most recent call last\))|\n\nFix the errors and try again\.$/;
/** What the OpenAI Agents SDK, the AI SDK, Mastra, LangChain and Pydantic AI put there for a call that they did not run. */
const DENIAL_TEXT =
  /^(?:Tool (?:call )?(?:execution )?(?:was not approved|denied)|Tool execution for \S+ was manually rejected|User rejected the tool call|The tool call was denied|Tool not executed)/;

const MAY_MEAN_FAILURE =
  /error(?!s? found: none)|fail|declined|denied|rejected|refused|invalid|unable|could ?n[o']t|not[ _]found|timed?[ _]?out|insufficient|\bblocked by|not (?:allowed|permitted)|^(?:unknown|no such) tool|\b(?:success|ok)'?[:=] ?false|^requires[ _]|^cancell?ed$|❌/i;
const OUTCOME_FIELD = /^(?:status|state|outcome|result|type|detail|message|code)$/;
const DONE_FLAG =
  /^(?:is)?(?:valid|done|paid|sent|found|match|verified|authenticated|authori[sz]ed|approved|accepted|confirmed|completed|booked|created|updated|deleted|saved)$/;
const WRAPPER = /^(?:data|body|result|response|output)$/;
const MAX_OUTCOME_LENGTH = 80;

/**
 * Why a tool's result says that the call failed, or undefined if it does not say so. This is the one rule for live
 * calls, reported calls and logs. It reads only the top level: a failed item inside a list is data.
 */
export function failureIn(given: Json | undefined, call?: Call): string | undefined {
  const result = decodedFromPython(given);
  if (typeof result === 'string') return ERROR_TEXT.test(result) ? result.trim() : undefined;
  if (!isObject(result)) return undefined;
  const fields = ownFields(result, call);
  const details = fields.find(([name, value]) => ERROR_FIELD.test(name) && isStated(value));
  if (details) return describe(details[1]);
  const isFlagged = fields.some(
    ([name, value]) =>
      (FAILURE_FLAG.test(name) && isFlag(value, true)) ||
      (SUCCESS_FLAG.test(name) && isFlag(value, false)) ||
      (STATUS_FIELD.test(name) && isFailedStatus(value, call)),
  );
  return isFlagged ? describe(result) : failureIn(mcpContent(result), call);
}

/** Why the call failed, by a tool's own `failed`, which replaces `failureIn`. Throws what that throws. */
export function failureBy(failed: FailureRule, result: Json | undefined, args: Json): string | undefined {
  const found = failed(structuredClone(result), structuredClone(args));
  if (!found) return undefined;
  return typeof found === 'string' ? found : failureText(result);
}

/** The reason, for the result of a call that is known to have failed. */
export function failureText(result: Json = null): string {
  if (result === null || result === '') return 'The tool failed.';
  return typeof result === 'string' ? result : (failureIn(result) ?? JSON.stringify(result));
}

/** The part of a result that may tell of a failure, in a way that `failureIn` does not know. */
export function signOfFailure(given: Json | undefined, call: Call, depth = 0): Json | undefined {
  const result = decodedFromPython(given);
  // As in Python's (False, 'reason').
  if (Array.isArray(result) && depth === 0 && result[0] === false && result.length === 2) return result;
  if (Array.isArray(result)) return result.length === 1 ? signOfFailure(result[0], call, depth + 1) : undefined;
  const isBad = (value: Json): boolean =>
    typeof value === 'string' && MAY_MEAN_FAILURE.test(value.slice(0, MAX_OUTCOME_LENGTH)) && !isAskedFor(value, call);
  if (!isObject(result)) return (result === false && depth === 0) || isBad(result) ? result : undefined;
  const fields = ownFields(result, call);
  if (depth === 0 && fields.some(([name, value]) => SUCCESS_FLAG.test(name) && value === true)) return undefined;
  for (const [name, value] of fields) {
    const isSign =
      (/error/.test(name) && isStated(value)) ||
      (value === false && (DONE_FLAG.test(name) || isOwnDeed(name, call))) ||
      (OUTCOME_FIELD.test(name) &&
        (isBad(value) || (name === 'code' && typeof value === 'number' && isFailedStatus(value))));
    if (isSign) return { [name]: value };
    const inner = (WRAPPER.test(name) || (depth === 1 && isObject(value))) && signOfFailure(value, call, depth + 1);
    if (inner) return inner;
  }
  const content = mcpContent(result);
  return content === undefined ? undefined : signOfFailure(content, call, depth);
}

/** Such as `locked`, in the result of `lock_door`. */
function isOwnDeed(field: string, { name }: Call): boolean {
  return field.endsWith('ed') && name.toLowerCase().startsWith(field.slice(0, -2));
}

export function isDenial(result: unknown): boolean {
  return typeof result === 'string' && DENIAL_TEXT.test(result);
}

/** The OpenAI Agents SDK and LangGraph pass a conversation between their agents by a tool, which writes nothing. */
export function isHandoff(tool: string, result: Json): boolean {
  if (!/^transfer_(?:back_)?to_/.test(tool)) return false;
  return isObject(result)
    ? Object.keys(result).join() === 'assistant'
    : /^Successfully transferred /.test(String(result));
}

export function isLookup(tool: string): boolean {
  return LOOKUP.test(tool);
}

/** Less sure than `isLookup`: a `list_item` may put one up for sale. */
export function mayOnlyRead(tool: string): boolean {
  return isLookup(tool) || MAY_READ.test(tool);
}

/** An MCP result carries the tool's own result as `structuredContent`, or as its only piece of text. */
export function mcpContent({ structuredContent, content }: Record<string, Json>): Json | undefined {
  if (!Array.isArray(content)) return undefined;
  const [part, other] = content;
  return structuredContent ?? (isObject(part) && part.type === 'text' && !other ? part.text : undefined);
}

/** A field that only repeats an argument says nothing of the call. */
function ownFields(result: Record<string, Json>, call: Call | undefined): Field[] {
  const args = isObject(call?.args) ? call.args : {};
  return Object.entries(result)
    .filter(([name, value]) => args[name] !== value)
    .map(([name, value]) => [name.toLowerCase().replace(/[_-]/g, ''), value]);
}

/** An empty list of errors, like an empty message or the code 0, reports none. */
function isStated(value: Json): boolean {
  if (typeof value !== 'object' || value === null) return Boolean(value) && !NO_ERROR.test(String(value));
  return Object.keys(value).length > 0 && !(isObject(value) && value.code === 0);
}

function isFlag(value: Json, wanted: boolean): boolean {
  return value === wanted || (typeof value === 'string' && value.toLowerCase() === String(wanted));
}

/** A status may be a record's and not the call's: a payment that was looked up, or a claim that was to be rejected. */
function isFailedStatus(status: Json, call?: Call): boolean {
  if (typeof status !== 'string' && typeof status !== 'number') return false;
  if (/^[45]\d\d$/.test(String(status))) return true;
  const word = FAILED_STATUS.exec(String(status))?.[1]?.toLowerCase();
  if (!word || !call || word === 'error') return Boolean(word);
  return !isAskedFor(String(status), call) && !call.read_only && !isLookup(call.name);
}

function isAskedFor(status: string, { name, args }: Call): boolean {
  const asked = [name, ...Object.values(isObject(args) ? args : {}).filter((value) => typeof value === 'string')];
  if (/^(?:declined|denied|rejected|refused)$/i.test(status))
    return asked.some((word) => REFUSING.test(word) || word === status);
  return /^cancell?ed$/i.test(status)
    ? asked.some((word) => /cancel|void|delete|refund/i.test(word))
    : asked.includes(status);
}

function describe(value: Json): string {
  if (typeof value === 'string') return value;
  if (Array.isArray(value)) return value.map(describe).join('; ');
  if (!isObject(value)) return String(value);
  const message = value.message ?? value.error_message ?? value.reason ?? value.detail ?? value.text ?? value.content;
  return message ? describe(message) : JSON.stringify(value);
}
