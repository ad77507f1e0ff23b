import { AdaptiveLimiter } from '../net/limiter.ts';
import { addQueueTime } from '../net/queue-time.ts';
import { backoffMs, type Deadline, sleep } from '../util/async.ts';
import { memo } from '../util/memo.ts';
import { perProject } from '../util/project-scope.ts';
import type { ModelConfig } from './config.ts';
import { explainFailure } from './explain.ts';
import { CallFailure, type FailureKind } from './failure.ts';
import type { Model, ModelReply, ModelRequest } from './model.ts';
import type { Server } from './server.ts';

/** One request to a provider. Rejects with a `CallFailure` or the signal's reason. */
export type ModelAttempt = (request: ModelRequest, deadline: Deadline) => Promise<ModelReply>;

/** The transient failures. `maxRetries` is for those that are slow to try, or seldom go away. */
const BACKOFF: Partial<Record<FailureKind, { firstMs: number; maxMs: number; maxRetries?: number }>> = {
  server_error: { firstMs: 25, maxMs: 10_000 },
  broken: { firstMs: 25, maxMs: 10_000 },
  throttled: { firstMs: 500, maxMs: 30_000 },
  unreachable: { firstMs: 250, maxMs: 1_000, maxRetries: 3 },
  timeout: { firstMs: 25, maxMs: 25, maxRetries: 1 },
  wrong_api: { firstMs: 100, maxMs: 200, maxRetries: 2 },
};
/** A server that has never answered, and takes this long not to connect, is not tried again. */
const CONNECT_TIMEOUT_MS = 3_000;
/** This many failures without one answer are an outage, which every other conversation would meet too. */
const OUTAGE_FAILURES = 100;

/** What is known about one server. All of a project's models on it share this. */
class Endpoint {
  readonly limiter = new AdaptiveLimiter();
  answers = 0;
  failuresInARow = 0;
  #lastAnswerAt = -Infinity;
  #maxAtOnce = 0;

  answered(): void {
    this.answers++;
    this.failuresInARow = 0;
    this.#lastAnswerAt = performance.now();
  }

  /**
   * Time spent in the server's queue behind our own requests does not count toward a request's timeout. Its timer
   * restarts with each answer to another request, until so many have come that it cannot still be queued.
   */
  extensionFor(timeoutMs: number): () => number {
    const answersBefore = this.answers;
    this.#maxAtOnce = Math.max(this.#maxAtOnce, this.limiter.active);
    return () => {
      const mayBeQueued = this.answers - answersBefore < 2 * this.#maxAtOnce;
      return mayBeQueued ? this.#lastAnswerAt + timeoutMs - performance.now() : 0;
    };
  }
}

const endpoints = perProject(() => new Map<string, Endpoint>());

/** Paces attempts on their endpoint, retries transient failures, and turns the rest into a `Fault`. */
export function withRetries(attempt: ModelAttempt, config: ModelConfig, server: Server): Model {
  const { timeout_seconds = 300, retries = 15, max_concurrency } = config;
  const endpoint = memo(endpoints(), server.origin, () => new Endpoint());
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
      } catch (failure) {
        if (signal?.aborted || !(failure instanceof CallFailure)) {
          permit.release();
          throw signal?.aborted ? signal.reason : failure;
        }
        // A request that the provider failed is no more the agent's time than the wait after it.
        addQueueTime(signal, performance.now() - start);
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
          throw explainFailure(failure, server, { attempts: failures.length, hasAnswered, isDown });
        }
        await sleep(delayMs, signal);
        addQueueTime(signal, delayMs);
      }
    }
  };
}

/** Undefined when another attempt is of no use. */
function delayAfter({ kind, waitMs }: CallFailure, failures: FailureKind[]): number | undefined {
  const backoff = BACKOFF[kind];
  const count = failures.filter((earlier) => earlier === kind).length;
  if (!backoff || count > (backoff.maxRetries ?? Infinity)) return undefined;
  // A server that keeps asking for no wait at all must not use up the retries in an instant.
  if (waitMs !== undefined) return Math.max(waitMs, Math.min(1_000, 10 * 2 ** count)) * (1 + 0.2 * Math.random());
  return backoffMs(count, backoff);
}
