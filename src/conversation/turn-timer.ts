import { performance } from 'node:perf_hooks';
import { isDebugging } from '../base/time-limit.ts';
import { noteProgress } from '../base/watchdog.ts';
import { TimeLimitError } from './timeout.ts';

const MIN_GRACE_MS = 2000;
/** Above this share of busy time, an agent in this process is taken to be computing and not waiting. */
const BUSY_LOOP = 0.5;

interface Turn {
  timeout: NodeJS.Timeout;
}

/** Stops a turn's clock, and times it out if it is late. `answered` is false when the turn was given up. */
export type StopClock = (answered: boolean) => void;

/**
 * Times the agent's turns across a run. A turn that takes longer than the limit has timed out, whenever it is answered.
 * It is still awaited for a while, so that later turns do not queue behind work that nobody waits for.
 */
export class TurnTimer {
  readonly seconds: number;
  /** Whether any conversation besides one is under way or to come. */
  hasOthers: () => boolean = () => false;
  /** A turn was given up unanswered, so the agent may still be at work on it. */
  hasAbandoned = false;
  /** Oldest first. */
  readonly #open = new Set<Turn>();
  #isWaitingUseful = true;

  constructor(seconds: number) {
    this.seconds = seconds;
  }

  start(onTimeout: (error: TimeLimitError) => void): StopClock {
    const startedAt = performance.now();
    const limitMs = this.seconds * 1000;
    const timeOut = (): void =>
      onTimeout(
        new TimeLimitError(`The agent did not answer within ${this.seconds} s (system.timeout_seconds).`, startedAt),
      );
    const abandon = (): void => {
      this.#open.delete(turn);
      this.hasAbandoned = true;
      this.#isWaitingUseful = false;
      timeOut();
    };
    const waitLonger = (rounds: number): void => {
      const since = performance.eventLoopUtilization();
      const expire = (): void => {
        const isBusy = performance.eventLoopUtilization(since).utilization > BUSY_LOOP;
        if (isBusy && rounds > 1) waitLonger(rounds - 1);
        else abandon();
      };
      turn.timeout = setTimeout(expire, Math.max(limitMs, MIN_GRACE_MS));
    };
    const onLimit = (): void => (this.#isWaitingUseful && this.hasOthers() ? waitLonger(this.#open.size) : abandon());
    const turn = { timeout: setTimeout(onLimit, limitMs) };
    this.#open.add(turn);

    return (answered) => {
      if (!this.#open.has(turn)) return;
      clearTimeout(turn.timeout);
      noteProgress();
      if (answered) this.#extendTurnsAfter(turn);
      this.#open.delete(turn);
      if (performance.now() - startedAt <= limitMs || isDebugging()) return;
      this.#isWaitingUseful ||= answered;
      timeOut();
    };
  }

  /** They may have been queued behind it. */
  #extendTurnsAfter(turn: Turn): void {
    let isLater = false;
    for (const other of this.#open) {
      if (isLater) other.timeout.refresh();
      isLater ||= other === turn;
    }
  }
}
