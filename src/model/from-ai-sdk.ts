import { HttpError, type HttpResponse, timedOut } from '../net/http.ts';
import { watch } from '../util/async.ts';
import { InputError, messageOf } from '../util/errors.ts';
import { isObject } from '../util/json.ts';
import { type AiSdkModel, generateWithAiSdk } from './ai-sdk.ts';
import { endpointAt } from './endpoint.ts';
import { CallFailure, failureOf } from './failure.ts';
import type { Model } from './model.ts';
import { type ModelAttempt, type RetrySettings, withRetries } from './retry.ts';
import { type SamplingSettings, samplingOf } from './sampling.ts';
import { type ModelOptions, warnOnce } from './warnings.ts';

const NO_CONNECTION = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:HOST|NET)UNREACH|connect timeout/i;

/** A user's own AI SDK model, with the same retries, pacing and deadline as any other. */
export function fromAiSdk(
  model: AiSdkModel,
  settings: SamplingSettings & RetrySettings = {},
  options: ModelOptions = {},
): Model {
  if (!['v3', 'v4'].includes(model?.specificationVersion) || typeof model.doGenerate !== 'function') {
    throw new InputError('Expected an AI SDK language model of specification v3 or v4, such as openai("gpt-4o-mini").');
  }
  const warn = warnOnce(options);
  const attempt: ModelAttempt = (request, deadline) =>
    new Promise((resolve, reject) => {
      deadline.signal?.throwIfAborted();
      const controller = new AbortController();
      // Rejects here too, because a model may ignore its signal.
      const stop = (reason: unknown): void => {
        stopWatching();
        reject(reason);
        controller.abort(reason);
      };
      const stopWatching = watch(deadline, () => timedOut(deadline), stop);
      generateWithAiSdk(model, request, {
        sampling: samplingOf(settings, request),
        warn,
        abortSignal: controller.signal,
      })
        .then(resolve, (error) => reject(failureOfSdkError(error)))
        .finally(stopWatching);
    });
  // The model keeps its key to itself, so any variable that is named like one is struck from messages.
  const secrets = Object.entries(process.env).flatMap(([name, value = '']) =>
    /KEY|TOKEN|SECRET/.test(name) && value.length >= 8 ? [value] : [],
  );
  const label = `${model.modelId} at ${model.provider}`;
  const subject = { label, secrets, keyVariable: "the provider's settings" };
  return withRetries(attempt, endpointAt(model.provider), settings, subject);
}

function failureOfSdkError(error: unknown): Error {
  const message = messageOf(error);
  const { name, statusCode, responseHeaders, responseBody, isRetryable } = isObject(error) ? error : ({} as never);
  if (typeof statusCode === 'number') {
    const headers = (responseHeaders ?? {}) as HttpResponse['headers'];
    return failureOf({ status: statusCode, headers, text: String(responseBody || message) });
  }
  if (isRetryable) return new HttpError(NO_CONNECTION.test(message) ? 'unreachable' : 'broken', message);
  return new CallFailure(name === 'AI_LoadAPIKeyError' ? 'key' : 'rejected', message);
}
