import { isMalformedToolCall } from '../../model/failure.ts';
import type { HttpResponse } from '../../net/http.ts';
import type { StreamEvent } from '../../net/server-events.ts';
import { failureIn } from '../../record/tool-failure.ts';
import { namesItsCause } from '../../tools/infrastructure.ts';
import { isObject, type Json } from '../../util/json.ts';
import { valueAt } from '../../util/json-path.ts';
import { asFields, type Fields } from '../../wire/fields.ts';
import { ollama } from '../../wire/ollama.ts';
import { candidatesIn } from '../../wire/shapes.ts';
import { BadReply, failedReply } from './bad-reply.ts';

// Failures that come with status 200.

const ERROR_EVENT = /^(?:(?:thread\.run|run|response|stream|message)[._-])?(?:error|failed|exception)$/i;
/** What these events say of a failure concerns one step, which the agent may recover from. */
const ABOUT_A_STEP = /tool|function|mcp|step|status|progress|^data-/i;
/** These describe what became of the user's request, and may come with a valid answer. */
const BUSINESS_STATUS = /^(?:declined|denied|rejected)$/i;

/** Throws if a JSON body reports a failure. */
export function checkBody(body: unknown, response: HttpResponse): void {
  if (!isObject(body)) return;
  if (body.object === 'response' && body.status === 'incomplete') throw incomplete(response);
  if (hasError(body)) throw failedReply('answered with an error', response, body.object === 'response');
  if (isFlagged(body)) throw flagged(body, response);
}

/** Throws at the first event that reports a failure. */
export function checkEvents(events: readonly StreamEvent[], whole: HttpResponse): void {
  const first = events[0]?.data;
  for (const event of events) {
    const failure = findFailure(event, whole, isObject(first) && ollama.isEvent('', first));
    if (failure) throw failure;
  }
}

export function findFailure(event: StreamEvent, whole: HttpResponse, fromOllama = false): BadReply | undefined {
  const { kind, name, data } = event;
  const response = (): HttpResponse => ({ ...whole, text: typeof data === 'string' ? data : JSON.stringify(data) });
  if (kind === 'response.incomplete')
    return incomplete({ ...whole, text: JSON.stringify(valueAt(data, 'response.incomplete_details') ?? data) });
  if (ERROR_EVENT.test(kind) || name === 'error') return streamedError(data, response());
  if (!isObject(data) || ABOUT_A_STEP.test(kind)) return undefined;
  if (hasError(data)) return streamedError(data, response(), fromOllama);
  return isFlagged(data) ? flagged(data, response()) : undefined;
}

/** Without the `message` of an envelope, which is about the failure. */
export function withoutErrorMessage(body: unknown): unknown {
  const isEnvelope = isObject(body) && typeof body.message === 'string' && (hasError(body) || isFlagged(body));
  return isEnvelope ? { ...body, message: undefined } : body;
}

function hasError({ error, errors, type, object, choices, finishReason }: Fields): boolean {
  const finish = Array.isArray(choices) ? choices[0]?.finish_reason : finishReason;
  if (type === 'error' || object === 'error' || finish === 'error') return true;
  return (error ?? errors) !== undefined && failureIn({ error, errors } as Json) !== undefined;
}

function isFlagged(body: Fields): boolean {
  const { isError, is_error, success, ok, status, statusCode, status_code, code } = body;
  // Every streamed event passes through here, and few have any of these.
  if ((isError ?? is_error ?? success ?? ok ?? status ?? statusCode ?? status_code ?? code) === undefined) return false;
  const stated = BUSINESS_STATUS.test(String(status)) ? undefined : status;
  const flags = { isError, is_error, success, ok, status: stated, statusCode: statusCode ?? code, status_code };
  return failureIn(flags as Json) !== undefined;
}

/** An envelope's `message` is about the failure. Text in any other place may be meant for the user. */
function flagged(body: Fields, response: HttpResponse): BadReply {
  const failure = failedReply('answered with an error', response);
  if (failure.diagnosis.outage || !candidatesIn({ ...body, message: undefined }).some(({ text }) => text))
    return failure;
  const remedy =
    'It is not known whether the user would see that text. Send an answer without the flag, or an `error`.';
  return new BadReply('sent text in a response that is flagged as failed', response, { remedy });
}

function incomplete(response: HttpResponse): BadReply {
  return new BadReply('marked its response as incomplete', response);
}

/** The AI SDK, AG-UI and Ollama report a provider's failure and the agent's own alike, as a line of text. */
function streamedError(data: unknown, response: HttpResponse, fromOllama = false): BadReply {
  const { errorText, type, finishReason } = asFields(data);
  const inner = errorText ?? valueAt(data, 'response.error') ?? valueAt(data, 'choices.0.error');
  const text = typeof inner === 'string' ? inner : inner ? JSON.stringify(inner) : response.text;
  const failure = failedReply('streamed an error', { ...response, text }, true);
  const mayHideCause =
    (fromOllama && !isMalformedToolCall(text)) ||
    errorText !== undefined ||
    type === 'RUN_ERROR' ||
    (finishReason ?? valueAt(data, 'choices.0.finish_reason')) === 'error';
  if (failure.diagnosis.outage || !mayHideCause || namesItsCause(text)) return failure;
  const remedy =
    "It is not known whether the agent or its provider failed. Put the error's name and status in the stream; with the AI SDK, pass onError: (e) => JSON.stringify({ name: e.name, status: (e.lastError ?? e).statusCode, message: e.message }).";
  return new BadReply('streamed an error that does not give its cause', failure.response, {
    remedy,
    errorCode: 'broken_stream',
  });
}
