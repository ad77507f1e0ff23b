import { HttpError, type HttpRequest, type HttpResponse, send } from '../../net/http.ts';
import { AdaptiveLimiter, type Permit } from '../../net/limiter.ts';
import { addQueueTime } from '../../net/queue-time.ts';
import { LOOPBACK } from '../../net/route.ts';
import { InfrastructureError } from '../../tools/infrastructure.ts';

/** On this machine a connection is made at once, unless the server's queue is full. */
const LOCAL_CONNECT_MS = 200;

/**
 * Lets as many requests through as the server has room for. A development server may queue only five connections,
 * and the rest would wait for minutes or be reset through no fault of the agent's.
 */
export class ConnectionLimiter {
  readonly #limiter = new AdaptiveLimiter();

  async send(request: HttpRequest, signal: AbortSignal): Promise<HttpResponse> {
    let permit: Permit | undefined = await this.#limiter.acquire(signal);
    for (;;) {
      const triedAt = performance.now();
      const wasPaced = this.#limiter.limit !== Infinity;
      const hasOtherRequests = this.#limiter.active > (permit ? 1 : 0);
      request.connectMs = hasOtherRequests && LOOPBACK.test(request.url.hostname) ? LOCAL_CONNECT_MS : undefined;
      try {
        // The turn's own clock ends a request, through the signal.
        const response = await send(request, { timeoutMs: Infinity, signal });
        permit?.served();
        return response;
      } catch (error) {
        const backlogFull = hasOtherRequests && error instanceof HttpError && error.backlogFull;
        if (backlogFull) permit?.throttled(0);
        else permit?.release();
        if (backlogFull === 'reset') throw new InfrastructureError("The agent's server had no room for a connection.");
        if (!backlogFull || request.connectMs === undefined) throw error;
        addQueueTime(signal, performance.now() - triedAt);
        // The request was never sent. If it has waited in the queue once, it skips it now, or its turn could time out.
        permit = wasPaced ? undefined : await this.#limiter.acquire(signal);
      }
    }
  }
}
