import type { ToolEvent } from '../record/record.ts';
import { failureIn, failureText, NOT_RUN } from '../record/tool-failure.ts';
import { messageOf } from '../util/errors.ts';
import { jsonIn } from '../util/exact-json.ts';
import { isObject, type Json, toBoundedJson } from '../util/json.ts';

/** For a call whose report leaves open whether it ran. It must not reach a record. */
export const OUTCOME_UNKNOWN = 'The report does not say whether the call ran.';

export const NOT_FINISHED = 'The call did not finish.';

const FINISHED_STATE =
  /^(?:ok|success(?:ful)?|succeeded|completed?|done|finished|executed|result|output-available|2\d\d)$/i;
const UNFINISHED_STATE =
  /pending|await|waiting|approval|requires|needs|denied|cancel|abort|skip|block|interrupt|time[d_ -]*out|progress|running|queued|incomplete|^input-|^(?:partial-)?call$|^(?:calling|proposed|requested|not[_ -]?(?:run|executed))$/i;

/** Takes the spellings of OpenAI, Anthropic, LangChain and the AI SDK too. Undefined for what is not a call. */
export function reportedCall(given: unknown): Omit<ToolEvent, 'turn'> | undefined {
  const call = isObject(given) ? { ...given, ...(isObject(given.function) && given.function) } : {};
  const name = call.name ?? call.toolName ?? call.tool_name ?? call.tool;
  if (typeof name !== 'string') return undefined;
  const id = call.call_id ?? call.toolCallId ?? call.tool_call_id ?? call.id;
  const result = toBoundedJson(parsedIfJson(call.result ?? call.output), `The result of ${name}`);
  const error = errorOn(call, result);
  return {
    type: 'tool',
    by: 'agent',
    ...(typeof id === 'string' && id !== '' && { id }),
    name,
    args: toBoundedJson(parsedIfJson(call.args ?? call.arguments ?? call.input ?? {}), `The input of ${name}`),
    result,
    ...(error !== undefined && { error }),
    source: 'reported',
    ...((call.readOnly ?? call.read_only) === true && { read_only: true }),
  };
}

/** What the call says of itself. What its result says is read when the conversation is scored. */
function errorOn(call: Record<string, unknown>, result: Json): string | undefined {
  const { isError, is_error, success, ok, status, state, errors } = call;
  const stated = call.error || call.errorText || call.error_message || call.errorMessage;
  if (stated === true) return failureText(result);
  if (stated) return isObject(stated) && !(stated instanceof Error) ? JSON.stringify(stated) : messageOf(stated);

  const progress = String(status ?? state ?? '');
  const flags = { isError, is_error, success, ok, errors, status: status ?? state };
  if (failureIn(flags as Json) !== undefined || progress === 'output-error') return failureText(result);
  const approved = isObject(call.approval) ? call.approval.approved : call.approved;
  const wasWithheld = approved === false || call.executed === false || call.denied === true;
  if (wasWithheld || (isObject(result) && result.type === 'execution-denied')) return NOT_RUN;
  if (UNFINISHED_STATE.test(progress)) return `The call did not finish: it is reported as "${progress}".`;
  return progress && result === null && !FINISHED_STATE.test(progress) ? OUTCOME_UNKNOWN : undefined;
}

/** Chat APIs carry arguments and results as JSON text. Unlike `decoded`, this leaves deep nesting to be refused. */
function parsedIfJson(value: unknown): unknown {
  return (typeof value === 'string' && /^\s*[[{]/.test(value) && jsonIn(value)) || value;
}
