import type { JobOutcome } from '../../engine/run-job.ts';
import { conversationKey } from '../../store/result.ts';
import { counted } from '../../util/text.ts';
import type { JobBatch } from '../executor.ts';
import type { LoadedRun } from '../load-agent.ts';
import { Retries } from './retries.ts';
import type { RunningJob, Task } from './task.ts';

const MIN_BLOCKS_TO_HALT = 5;
const MIN_BLOCKED_SECONDS_TO_HALT = 20;
/** Turns that share an agent may slow one another this many times more than an even split would. */
const SHARING_OVERHEAD = 2;
/** A wait below this share of the time limit may be the machine's own jitter. */
const MIN_WAIT_SHARE = 0.25;

/** What the policy needs of the scheduler. */
interface Queue {
  hasWaiting(): boolean;
  takeLastWaiting(): Task | undefined;
  store(task: Task, outcome: JobOutcome | undefined): void;
}

/** Decides which attempt of a conversation counts, when to lower the concurrency, and when the agent is down. */
export class RetryPolicy {
  readonly retries = new Retries();
  concurrency: number;
  readonly #plan: LoadedRun;
  readonly #queue: Queue;
  #blocksInARow = 0;
  /** Conversations that timed out among others and not alone. */
  readonly #slowed = { sinceHalving: 0, sinceWarning: 0 };
  #hasProbed = false;

  constructor(plan: LoadedRun, queue: Queue) {
    this.#plan = plan;
    this.#queue = queue;
    this.concurrency = plan.concurrency;
  }

  /** Stores an attempt that has ended, or sets its conversation aside. Without an outcome, the attempt was lost. */
  decide(current: RunningJob, outcome?: JobOutcome): void {
    const { task, slot, isCrowded, isRetry, isVoid, hasBlocked } = current;
    const { timeout } = slot;
    if ((isVoid || timeout) && outcome && task.opened?.dropped.hasCriticalBreach(outcome.record)) {
      this.#queue.store(task, outcome);
    } else if (isVoid || (timeout && isCrowded)) {
      if (timeout) task.timedOut ??= { error: timeout, outcome: timeout.unqueued && outcome };
      this.#setAside(current, outcome);
      this.retries.add(task);
    } else if (timeout && isRetry && !task.isLastAttempt && !hasBlocked) {
      task.unconfirmed = outcome;
      this.#setAside(current, outcome);
      this.retries.keepUnconfirmed(task, performance.now() - current.startedAt);
      if (this.retries.isAgentDown) this.#haltOrProbe(task.work);
    } else if (timeout || current.signal.aborted) {
      this.#queue.store(task, outcome);
      if (hasBlocked) this.#countBlock(task.work);
    } else {
      this.#storeAnswered(current, outcome);
    }
  }

  warnOfSecondAttempts(): void {
    if (this.#slowed.sinceWarning === 0) return;
    this.#plan.onWarning(
      `${counted(this.#slowed.sinceWarning, 'conversation')} timed out among others and not alone, and only the second attempt was scored. Either the agent cannot keep up, or it is slow at random. A lower concurrency tells which.`,
    );
    this.#slowed.sinceWarning = 0;
  }

  #setAside({ task: { job, work, opened }, slot }: RunningJob, outcome?: JobOutcome): void {
    const record = outcome?.record ?? slot.recordSoFar?.();
    if (record) opened?.dropped.add(record);
    work.onSetAside?.(conversationKey({ scenario: job.scenario.id, replicate: job.replicate }));
  }

  #storeAnswered({ task, isRetry }: RunningJob, outcome?: JobOutcome): void {
    const first = task.timedOut?.outcome;
    const timeoutStands = first && outcome && this.#crowdCannotExplain(task, outcome);
    const wasSlowed = isRetry && task.timedOut !== undefined && !timeoutStands;
    if (timeoutStands) task.opened?.dropped.add(outcome.record);
    // Both attempts share one usage tracker, so the first outcome has the cost of the second too.
    this.#queue.store(task, timeoutStands ? first : outcome);
    this.#blocksInARow = 0;
    this.#hasProbed = false;
    this.retries.noteSuccess(wasSlowed && this.#plan.timer.hasAbandoned);
    if (!wasSlowed) return;
    this.#slowed.sinceWarning++;
    if (++this.#slowed.sinceHalving < this.concurrency / 4) return;
    this.#slowed.sinceHalving = 0;
    this.concurrency = Math.ceil(this.concurrency / 2);
  }

  /** The attempt alone shows how much work an answer takes, and so how long the open turns together could have needed. */
  #crowdCannotExplain({ timedOut }: Task, { record }: JobOutcome): boolean {
    const wait = timedOut?.error.unqueued;
    const times = record.events.flatMap((event) =>
      event.type === 'agent' && event.span_ms ? (event.ms ?? event.span_ms[1] - event.span_ms[0]) : [],
    );
    if (!wait || times.length === 0) return false;
    const explainedMs = SHARING_OVERHEAD * wait.openTurns * Math.max(...times);
    return wait.ms > explainedMs + MIN_WAIT_SHARE * this.#plan.timer.seconds * 1000;
  }

  /** One conversation from the far end of the suite first shows whether it is only these scenarios that hang. */
  #haltOrProbe(work: JobBatch): void {
    const probe = this.#hasProbed || work.stopper.stop ? undefined : this.#queue.takeLastWaiting();
    this.#hasProbed = true;
    if (probe) this.retries.addFirst(probe);
    else
      this.#halt(
        work,
        `The agent does not answer within ${this.#plan.hookSeconds} s (system.timeout_seconds), even in one conversation at a time.`,
      );
  }

  /** Blocking conversations can only time out one after another, which is not what a higher concurrency asks for. */
  #countBlock(work: JobBatch): void {
    const blocks = ++this.#blocksInARow;
    if (this.#plan.concurrency === 1 || blocks < MIN_BLOCKS_TO_HALT) return;
    if (blocks * this.#plan.hookSeconds < MIN_BLOCKED_SECONDS_TO_HALT) return;
    this.#halt(work, `The event loop was blocked in ${blocks} conversations in a row.`);
  }

  #halt({ stopper }: JobBatch, cause: string): void {
    if (this.retries.size === 0 && !this.#queue.hasWaiting()) return;
    const reason = `${cause} With --concurrency 1, every timeout is waited for and scored.`;
    stopper.stop ??= { status: 'incomplete', reason };
    this.retries.giveUp(reason);
  }
}
