import { AdaptiveLimiter } from '../net/limiter.ts';
import { memo } from '../util/memo.ts';
import { perProject } from '../util/project-scope.ts';

/** What is known about one server. All of a project's models on it share this. */
export class Endpoint {
  readonly limiter = new AdaptiveLimiter();
  answers = 0;
  failuresInARow = 0;
  #lastAnswerAt = -Infinity;
  #mostAtOnce = 0;

  answered(): void {
    this.answers++;
    this.failuresInARow = 0;
    this.#lastAnswerAt = performance.now();
  }

  /**
   * Time spent in the server's queue behind our own requests is not held against a request: its clock starts again
   * with each answer to another, until so many have come that it cannot still be waiting for its turn.
   */
  extensionFor(timeoutMs: number): () => number {
    const answersBefore = this.answers;
    this.#mostAtOnce = Math.max(this.#mostAtOnce, this.limiter.active);
    return () => {
      const mayBeQueued = this.answers - answersBefore < 2 * this.#mostAtOnce;
      return mayBeQueued ? this.#lastAnswerAt + timeoutMs - performance.now() : 0;
    };
  }
}

const endpoints = perProject(() => new Map<string, Endpoint>());

export function endpointAt(origin: string): Endpoint {
  return memo(endpoints(), origin, () => new Endpoint());
}
