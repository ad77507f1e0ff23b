import { setImmediate } from 'node:timers';
import { UsageTracker } from '../../cassette/usage-tracker.ts';
import { DroppedAttempts } from '../../engine/dropped-attempts.ts';
import { type JobOutcome, runJob } from '../../engine/run-job.ts';
import { Slot } from '../../engine/slot.ts';
import { TimeLimitError } from '../../engine/turn-timer.ts';
import { AdaptiveLimiter } from '../../net/limiter.ts';
import { onAbort } from '../../util/async.ts';
import { Fault } from '../../util/fault.ts';
import { memo } from '../../util/memo.ts';
import type { JobBatch } from '../executor.ts';
import type { LoadedRun } from '../load-agent.ts';
import { guardEventLoop, type Recoverable } from './blocked-loop.ts';
import { RecordMemory } from './record-memory.ts';
import { RetryPolicy } from './retry-policy.ts';
import type { RunningJob, Task } from './task.ts';

const MAX_LOSSES = 2;
const RESTARTED = new Fault('infrastructure_error', 'The conversation was cut off, to be run again alone.', {
  errorCode: 'restarted',
});

/**
 * Runs conversations concurrently, so that none fails because of the others. One that times out among others, finds
 * no room in memory, or is under way when blocking code is stopped, is run again alone.
 * It is driven by callbacks, because stopping code loses the promise callbacks that were due.
 */
export class Scheduler implements Recoverable {
  readonly #plan: LoadedRun;
  readonly #running = new Set<RunningJob>();
  /** Each follows its batch's stopper, and is replaced once it has cut off the attempts under way. */
  readonly #controllers = new Map<JobBatch, AbortController>();
  readonly #policy: RetryPolicy;
  readonly #memory = new RecordMemory();
  /** The next one is last. */
  #waiting: Task[] = [];
  #limiter: AdaptiveLimiter;
  #openBatches = 0;
  #starting = 0;
  /** The next conversation was told to wait, and nothing has changed since. */
  #isRefused = false;

  constructor(plan: LoadedRun, limiter: AdaptiveLimiter) {
    this.#plan = plan;
    this.#limiter = limiter;
    this.#policy = new RetryPolicy(plan, {
      hasWaiting: () => this.#waiting.length > 0,
      takeLastWaiting: () => this.#waiting.shift(),
      store: (task, outcome) => this.#store(task, outcome),
    });
    plan.timer.hasOthers = () =>
      this.#running.size + this.#waiting.length + this.#policy.retries.size > 1 ||
      [...this.#running].some(({ isCrowded }) => isCrowded);
  }

  get seconds(): number {
    return this.#plan.hookSeconds;
  }

  /** Resolves when every job is stored, or will not start because the run has stopped. */
  run(work: JobBatch): Promise<void> {
    return new Promise<void>((resolve) => {
      let left = work.jobs.length;
      if (left === 0) return resolve();
      this.#openBatches++;
      const stopGuarding = guardEventLoop(this);
      const ignoreAbort = onAbort(work.stopper.signal, () => {
        this.#controllers.get(work)?.abort(work.stopper.signal.reason);
        this.#advance();
      });
      const done = (): void => {
        if (--left > 0) return;
        this.#controllers.delete(work);
        ignoreAbort();
        if (--this.#openBatches === 0) stopGuarding();
        // By then the last cassette has been saved.
        setImmediate(resolve);
      };
      this.#waiting = [...work.jobs.map((job) => ({ job, work, done })).reverse(), ...this.#waiting];
      this.#advance();
    }).then(() => this.#policy.warnOfSecondAttempts());
  }

  recover(culprit: Slot | undefined, wasInterrupted: boolean): void {
    // A permit, a shared call or a start may have been among the lost callbacks.
    this.#limiter = new AdaptiveLimiter();
    this.#starting = 0;
    for (const current of [...this.#running]) {
      const { task, slot } = current;
      task.opened?.cassette.pending.clear();
      if (!current.isCrowded && !wasInterrupted && slot.isWaiting && (culprit ?? slot) === slot) {
        const message = `It blocked the event loop, and did not answer within ${this.seconds} s (system.timeout_seconds).`;
        current.hasBlocked = true;
        slot.interrupt(new TimeLimitError(message, current.startedAt));
        continue;
      }
      if (!current.isCrowded) task.losses = (task.losses ?? 0) + 1;
      if ((task.losses ?? 0) > MAX_LOSSES)
        task.givenUp = 'Code from outside this conversation kept blocking the event loop.';
      current.isVoid = true;
      this.#controllers.get(task.work)?.abort(RESTARTED);
      this.#controllers.delete(task.work);
      if (slot.isWaiting) slot.abandon(RESTARTED);
      else void slot.cleanUp().then(() => this.#finish(current));
    }
    this.#advance();
  }

  /** Each conversation starts in a callback of its own, so that signals are handled and quick ones do not pile up. */
  #advance(): void {
    const { retries, concurrency } = this.#policy;
    const isLast = this.#running.size === 0 && this.#waiting.length === 0;
    for (const task of retries.takeConfirmed(isLast)) this.#store(task, task.unconfirmed);
    const wanted = retries.size > 0 ? 1 : Math.min(concurrency, this.#running.size + this.#waiting.length);
    this.#isRefused = false;
    for (; this.#running.size + this.#starting < wanted; this.#starting++) setImmediate(() => this.#startNext());
  }

  #startNext(): void {
    this.#starting = Math.max(0, this.#starting - 1);
    const { retries, concurrency } = this.#policy;
    const isRetry = retries.size > 0;
    const isRetrying = this.#running.size === 1 && [...this.#running][0]?.isRetry;
    if (isRetrying || this.#running.size >= (isRetry ? 1 : concurrency)) return;
    while (this.#waiting.at(-1)?.work.stopper.stop) this.#waiting.pop()?.done();
    const next = isRetry ? undefined : this.#waiting.at(-1);
    if (next && (this.#isRefused || !this.#isAdmitted(next))) return;
    const task = isRetry ? retries.next() : this.#waiting.pop();
    if (!task) this.#advance();
    else if (task.opened) this.#startJob(task, task.opened, isRetry);
    else this.#open(task, isRetry);
  }

  #isAdmitted({ job, work: { admit, stopper } }: Task): boolean {
    try {
      const admission = admit?.(job, { running: this.#running.size, askAgain: this.#askAgain }) ?? true;
      this.#isRefused = admission === false;
      if (typeof admission === 'boolean') return admission;
      stopper.stop ??= admission;
    } catch (error) {
      stopper.abort(error);
    }
    this.#advance();
    return false;
  }

  readonly #askAgain = (): void => void setImmediate(() => this.#advance());

  #open(task: Task, isRetry: boolean): void {
    const { job, work } = task;
    const usageTracker = new UsageTracker(job.earlier?.usage);
    let hasOpened = false;
    work.cache
      .use(job.scenario.id, (cassette) => {
        return new Promise<void>((release) => {
          hasOpened = true;
          task.opened = {
            cassette,
            usageTracker,
            dropped: new DroppedAttempts(job.scenario, this.#plan.project.rules),
            release,
          };
          this.#startJob(task, task.opened, isRetry);
        });
      })
      .catch((error: unknown) => {
        work.stopper.abort(error);
        if (!hasOpened) task.done();
        this.#advance();
      });
  }

  #startJob(task: Task, { cassette, usageTracker, dropped }: NonNullable<Task['opened']>, isRetry: boolean): void {
    const { stopper, onEvent } = task.work;
    const signal = this.#signalFor(task);
    const current: RunningJob = {
      task,
      slot: new Slot(this.seconds, (characters) => this.#makeRoom(current, characters)),
      signal,
      startedAt: performance.now(),
      characters: 0,
      isRetry,
      isCrowded: this.#running.size > 0,
      isVoid: false,
      hasBlocked: false,
    };
    if (this.#running.size === 1) for (const other of this.#running) other.isCrowded = true;
    this.#running.add(current);
    const context = { cassette, usageTracker, dropped, limiter: this.#limiter, signal, onEvent, slot: current.slot };
    runJob(this.#plan, task.job, context).then(
      (outcome) => this.#finish(current, outcome),
      (error: unknown) => {
        if (!current.isVoid) stopper.abort(error);
        this.#finish(current);
      },
    );
  }

  #makeRoom(current: RunningJob, characters: number): boolean {
    if (this.#memory.resize(current, characters, this.#running.size)) return true;
    current.isVoid = true;
    current.slot.fail(RESTARTED);
    return false;
  }

  #signalFor({ work, givenUp }: Task): AbortSignal {
    if (givenUp) return AbortSignal.abort(new Fault('infrastructure_error', givenUp));
    if (work.stopper.signal.aborted) return work.stopper.signal;
    return memo(this.#controllers, work, () => new AbortController()).signal;
  }

  #finish(current: RunningJob, outcome?: JobOutcome): void {
    if (!this.#running.delete(current)) return;
    this.#memory.resize(current, 0, this.#running.size);
    this.#policy.decide(current, outcome);
    current.slot.release();
    this.#advance();
  }

  #store(task: Task, outcome: JobOutcome | undefined): void {
    const { work, opened, done } = task;
    // Tasks live until a major garbage collection, so what they point to is released by hand.
    task.opened = undefined;
    try {
      const dropped = opened?.dropped.withBreach.filter(({ record }) => record.id !== outcome?.record.id);
      if (outcome) work.store(dropped?.length ? { ...outcome, dropped } : outcome);
    } catch (error) {
      work.stopper.abort(error);
    }
    opened?.release();
    done();
  }
}
