import { performance } from 'node:perf_hooks';
import { AgentError } from '../tools/infrastructure.ts';
import { isDebugging } from '../watchdog/time-limit.ts';
import { noteProgress } from '../watchdog/watchdog.ts';
import type { MiddlewareClock } from './middleware-clock.ts';

const MIN_GRACE_MS = 2000;
/** Middleware is taken to hang once it has run for this long, or for the agent's limit if that is longer. */
const MIDDLEWARE_LIMIT_MS = 30_000;
/** Above this share of busy time, an agent in this process is taken to be computing and not waiting. */
const BUSY_LOOP = 0.5;
/** Sparring's own work on a full set of conversations takes less than this. */
const MIN_CROWDED_MS = 50;
/** A smaller extension would change nothing, and each answer would restart every other turn's timer for it. */
const MIN_EXTENSION_MS = 10;

interface Turn {
  timeout: NodeJS.Timeout;
  /** When its timer last began. */
  since: number;
}

/** Stops a turn's clock, and times it out if it is late. `answered` is false when the turn was given up. */
export type StopClock = (answered: boolean) => void;

/**
 * Times the agent's turns across a run. A turn that takes longer than the limit has timed out, whenever it is answered.
 * It is still awaited for a while, so that later turns do not queue behind work that nobody waits for.
 */
export class TurnTimer {
  readonly seconds: number;
  /** Whether the conversation under way has had others beside it, or others are to come. */
  hasOthers: () => boolean = () => false;
  /** A turn was given up unanswered, so the agent may still be at work on it. */
  hasAbandoned = false;
  /** Oldest first. */
  readonly #open = new Set<Turn>();
  #isWaitingUseful = true;
  #started = 0;
  /** Of the turns that were answered in time, the number of the one that began last. */
  #newestAnswered = 0;
  #lateAnswers = 0;

  constructor(seconds: number) {
    this.seconds = seconds;
  }

  /** The number that the next turn will have. */
  get nextNumber(): number {
    return this.#started + 1;
  }

  /**
   * Call this before a turn starts, and its result when the turn is over. That gives the time for which the process was
   * busy meanwhile, if other turns were open and it was busy enough to have kept this one waiting.
   */
  watchCrowding(): () => number | undefined {
    const since = performance.eventLoopUtilization();
    const [hadOthers, number] = [this.#open.size > 0, this.nextNumber];
    return () => {
      if (!hadOthers && this.#open.size === 0 && this.#newestAnswered <= number) return undefined;
      const { active, utilization } = performance.eventLoopUtilization(since);
      return active >= MIN_CROWDED_MS && utilization > BUSY_LOOP ? Math.round(active) : undefined;
    };
  }

  /**
   * Time that is spent in `middleware` does not count. A turn that goes on after a pause gives its `firstNumber`,
   * because its answer has not overtaken the turns that began meanwhile.
   */
  start(onTimeout: (error: TimeLimitError) => void, middleware?: MiddlewareClock, firstNumber?: number): StopClock {
    const startedAt = performance.now();
    const limitMs = this.seconds * 1000;
    const middlewareBefore = middleware?.totalMs ?? 0;
    const leftMs = (): number =>
      limitMs - (performance.now() - startedAt) + (middleware?.totalMs ?? 0) - middlewareBefore;
    const number = ++this.#started;
    const lateBefore = this.#lateAnswers;
    let overdue: { since: number; busyMs: number; openTurns: number; isAlone: boolean } | undefined;
    // If a later turn was answered in time, this one was not waiting in a queue. A late answer since it began suggests
    // a queue after all.
    const wasOvertaken = (): boolean => this.#newestAnswered > number && this.#lateAnswers === lateBefore;
    const unqueuedWait = (answered: boolean): UnqueuedWait | undefined => {
      if (!overdue || !(overdue.isAlone || (!answered && wasOvertaken()))) return undefined;
      const busyMs = performance.eventLoopUtilization().active - overdue.busyMs;
      return { ms: performance.now() - overdue.since - busyMs, openTurns: overdue.openTurns };
    };
    const timeOut = (answered: boolean): void => {
      const message = `The agent did not answer within ${this.seconds} s (system.timeout_seconds).`;
      onTimeout(new TimeLimitError(message, startedAt, unqueuedWait(answered)));
    };
    const abandon = (): void => {
      this.#open.delete(turn);
      this.hasAbandoned = true;
      this.#isWaitingUseful = false;
      timeOut(false);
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
    const onLimit = (): void => {
      if (middleware && leftMs() > 0 && middleware.currentMs < Math.max(limitMs, MIDDLEWARE_LIMIT_MS)) {
        turn.timeout = setTimeout(onLimit, leftMs());
        return;
      }
      const openTurns = this.#open.size;
      const isAlone = openTurns === 1 && !this.hasAbandoned;
      overdue = { since: performance.now(), busyMs: performance.eventLoopUtilization().active, openTurns, isAlone };
      if ((this.#isWaitingUseful || wasOvertaken()) && this.hasOthers()) waitLonger(openTurns);
      else abandon();
    };
    const turn = { timeout: setTimeout(onLimit, limitMs), since: startedAt };
    this.#open.add(turn);

    return (answered) => {
      if (!this.#open.has(turn)) return;
      clearTimeout(turn.timeout);
      noteProgress();
      if (answered) this.#extendTurnsAfter(turn);
      this.#open.delete(turn);
      if (leftMs() >= 0 || isDebugging()) {
        if (answered) this.#newestAnswered = Math.max(this.#newestAnswered, firstNumber ?? number);
        return;
      }
      this.#isWaitingUseful ||= answered;
      if (answered) this.#lateAnswers++;
      timeOut(answered);
    };
  }

  /** Gives later turns more time, because they may have been queued behind this one. */
  #extendTurnsAfter(turn: Turn): void {
    const now = performance.now();
    let isLater = false;
    for (const other of this.#open) {
      if (isLater && now - other.since >= MIN_EXTENSION_MS) {
        other.timeout.refresh();
        other.since = now;
      }
      isLater ||= other === turn;
    }
  }
}

/** How long an overdue turn went unanswered although it was in no queue, and with how many turns it shared the agent. */
export interface UnqueuedWait {
  ms: number;
  openTurns: number;
}

/** The agent or a hook took too long. Among other conversations that proves nothing, so the scheduler retries it alone. */
export class TimeLimitError extends AgentError {
  readonly startedAt: number;
  readonly unqueued: UnqueuedWait | undefined;

  constructor(message: string, startedAt: number, unqueued?: UnqueuedWait) {
    super(message);
    this.startedAt = startedAt;
    this.unqueued = unqueued;
  }
}
