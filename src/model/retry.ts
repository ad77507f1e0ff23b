import { HttpError } from '../net/http.ts';
import { type Deadline, sleep } from '../util/async.ts';
import type { Endpoint } from './endpoint.ts';
import { explainFailure, type FailedModel } from './explain.ts';
import { CallFailure, type FailureKind } from './failure.ts';
import type { Model, ModelReply, ModelRequest } from './model.ts';

/** One request to a provider. Rejects with a `CallFailure`, an `HttpError` or the signal's reason. */
export type ModelAttempt = (request: ModelRequest, deadline: Deadline) => Promise<ModelReply>;

export interface RetrySettings {
  timeout_seconds?: number;
  retries?: number;
  max_concurrency?: number;
}

/** The failures that may pass. `most` caps the retries of those that are slow to try, or seldom pass. */
const BACKOFF: Partial<Record<FailureKind, { firstMs: number; longestMs: number; most?: number }>> = {
  server_error: { firstMs: 25, longestMs: 10_000 },
  broken: { firstMs: 25, longestMs: 10_000 },
  throttled: { firstMs: 500, longestMs: 30_000 },
  unreachable: { firstMs: 250, longestMs: 1_000, most: 3 },
  timeout: { firstMs: 25, longestMs: 25, most: 1 },
  wrong_api: { firstMs: 100, longestMs: 200, most: 2 },
};
/** A server that has never answered, and takes this long not to connect, is not tried again. */
const CONNECT_TIMEOUT_MS = 3_000;
/** So many failures without one answer are an outage, which every other conversation would meet too. */
const OUTAGE_FAILURES = 100;

/** Paces attempts on their endpoint, repeats those that may pass, and turns the rest into a `Fault`. */
export function withRetries(
  attempt: ModelAttempt,
  endpoint: Endpoint,
  settings: RetrySettings,
  subject: FailedModel,
): Model {
  const { timeout_seconds = 300, retries = 15, max_concurrency } = settings;
  const timeoutMs = timeout_seconds * 1000;
  endpoint.limiter.tighten({ max: max_concurrency, maxWaitMs: timeoutMs / 3 });
  let hasAnswered = false;

  return async (request, signal) => {
    const failures: FailureKind[] = [];
    for (;;) {
      const permit = await endpoint.limiter.acquire(signal);
      const start = performance.now();
      try {
        const reply = await attempt(request, { timeoutMs, signal, extension: endpoint.extensionFor(timeoutMs) });
        hasAnswered = true;
        endpoint.answered();
        permit.served();
        return reply;
      } catch (error) {
        const failure = error instanceof HttpError ? new CallFailure(error.kind, error.message) : error;
        if (signal?.aborted || !(failure instanceof CallFailure)) {
          permit.release();
          throw signal?.aborted ? signal.reason : error;
        }
        failures.push(failure.kind);
        const delayMs = delayAfter(failure, failures);
        if (delayMs !== undefined) endpoint.failuresInARow++;
        if (failure.kind === 'throttled') permit.throttled(failure.waitMs ?? delayMs ?? 0);
        else if (failure.kind === 'timeout') permit.served();
        else permit.release();

        const isAbsent =
          failure.kind === 'unreachable' && endpoint.answers === 0 && performance.now() - start > CONNECT_TIMEOUT_MS;
        if (delayMs === undefined || failures.length > retries || isAbsent) {
          const isDown = endpoint.failuresInARow >= OUTAGE_FAILURES;
          throw explainFailure(failure, subject, { attempts: failures.length, hasAnswered, isDown });
        }
        await sleep(delayMs, signal);
      }
    }
  };
}

/** Undefined when another attempt is of no use. Jitter keeps calls that failed together from returning together. */
function delayAfter({ kind, waitMs }: CallFailure, failures: FailureKind[]): number | undefined {
  const backoff = BACKOFF[kind];
  const count = failures.filter((earlier) => earlier === kind).length;
  if (!backoff || count > (backoff.most ?? Infinity)) return undefined;
  const step = Math.min(backoff.longestMs, backoff.firstMs * 2 ** (count - 1));
  // A server that keeps asking for no wait at all must not use up the retries in an instant.
  if (waitMs !== undefined) return Math.max(waitMs, Math.min(1_000, 10 * 2 ** count)) * (1 + 0.2 * Math.random());
  return step * (0.5 + 0.5 * Math.random());
}
