import { type EventLoopUtilization, performance } from 'node:perf_hooks';

interface TimedCall {
  name: string;
  startedAt: number;
  loop: EventLoopUtilization;
  /** Set once it is over. */
  waitedMs?: number;
}

/** How long a conversation's outside calls waited. Time in which code ran is not the backend's. */
export class SlowCalls {
  readonly #calls: TimedCall[] = [];

  time<Reply>(name: string, call: () => Promise<Reply>): Promise<Reply> {
    const timed: TimedCall = { name, startedAt: performance.now(), loop: performance.eventLoopUtilization() };
    this.#calls.push(timed);
    return call().finally(() => {
      timed.waitedMs = measureWait(timed);
    });
  }

  /** The tool whose one call took at least half of an overdue turn's limit, and without which it was in time. */
  causeOfTimeout(turnStartedAt: number, limitMs: number): string | undefined {
    const least = Math.max(limitMs / 2, performance.now() - turnStartedAt - limitMs);
    return this.#calls.find((call) => call.startedAt >= turnStartedAt && measureWait(call) >= least)?.name;
  }
}

function measureWait({ waitedMs, loop }: TimedCall): number {
  return waitedMs ?? performance.eventLoopUtilization(loop).idle;
}
