import { AdaptiveLimiter } from '../net/limiter.ts';
import { memo } from '../util/memo.ts';
import { perProject } from '../util/project-scope.ts';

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

export function endpointAt(origin: string): Endpoint {
  return memo(endpoints(), origin, () => new Endpoint());
}
