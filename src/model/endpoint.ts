import { AdaptiveLimiter } from '../net/limiter.ts';

/** What is known about one server. All the models on it share this. */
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

const endpoints = new Map<string, Endpoint>();

export function endpointAt(origin: string): Endpoint {
  const endpoint = endpoints.get(origin) ?? new Endpoint();
  endpoints.set(origin, endpoint);
  return endpoint;
}
