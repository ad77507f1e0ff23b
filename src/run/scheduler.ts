import { setImmediate } from 'node:timers';
import { getHeapStatistics } from 'node:v8';
import { Fault } from '../base/fault.ts';
import { Bill } from '../cassette/bill.ts';
import { TimeLimitError } from '../conversation/timeout.ts';
import { AdaptiveLimiter } from '../model/limiter.ts';
import { onAbort } from '../model/waiting.ts';
import { guardEventLoop, type Recoverable } from './blocked-loop.ts';
import type { RunPlan } from './plan.ts';
import { type Outcome, play } from './play.ts';
import { Retries } from './retries.ts';
import { Slot } from './slot.ts';
import type { Task } from './task.ts';
import type { Work } from './venue.ts';

/** A record is copied several times on its way to the disk, and small values take more room than their text. */
const HEAP_BYTES_PER_CHARACTER = 16;
const MAX_LOSSES = 2;
const MIN_BLOCKS_TO_HALT = 5;
const MIN_BLOCKED_SECONDS_TO_HALT = 20;
const RESTARTED = new Fault('infrastructure_error', 'The conversation was cut off, to be played again alone.');

/** One try that is under way. */
interface Try {
  task: Task;
  slot: Slot;
  signal: AbortSignal;
  startedAt: number;
  characters: number;
  isRetry: boolean;
  /** Another conversation was under way at some time during it. */
  isCrowded: boolean;
  /** Its outcome says nothing about the agent, and is dropped. */
  isVoid: boolean;
  hasBlocked: boolean;
}

/**
 * Plays conversations side by side, so that none fails for the company it had. One that times out among others, finds
 * no room in memory, or is under way when blocking code is stopped, is played again alone, and only that counts.
 * It is driven by callbacks, because stopping code loses the promise callbacks that were due.
 */
export class Scheduler implements Recoverable {
  readonly #plan: RunPlan;
  readonly #running = new Set<Try>();
  /** Each follows its work's brake, and is replaced once it has cut off the tries under way. */
  readonly #controllers = new Map<Work, AbortController>();
  readonly #retries = new Retries();
  readonly #maxCharacters = getHeapStatistics().heap_size_limit / HEAP_BYTES_PER_CHARACTER;
  /** The next one is last. */
  #waiting: Task[] = [];
  #limiter: AdaptiveLimiter;
  #concurrency: number;
  #holds = 0;
  #starting = 0;
  #characters = 0;
  #blocksInARow = 0;
  /** Conversations that timed out among others and not alone, since the concurrency last changed. */
  #slowedByOthers = 0;
  #hasProbed = false;

  constructor(plan: RunPlan, limiter: AdaptiveLimiter) {
    this.#plan = plan;
    this.#limiter = limiter;
    this.#concurrency = plan.concurrency;
    plan.timer.hasOthers = () => this.#running.size + this.#waiting.length + this.#retries.size > 1;
  }

  get seconds(): number {
    return this.#plan.hookSeconds;
  }

  /** Resolves when every job is stored, or will not start because the brake is on. */
  hold(work: Work): Promise<void> {
    return new Promise((resolve) => {
      let left = work.jobs.length;
      if (left === 0) return resolve();
      this.#holds++;
      const stopGuarding = guardEventLoop(this);
      const ignoreAbort = onAbort(work.brake.signal, () =>
        this.#controllers.get(work)?.abort(work.brake.signal.reason),
      );
      const done = (): void => {
        if (--left > 0) return;
        this.#controllers.delete(work);
        ignoreAbort();
        if (--this.#holds === 0) stopGuarding();
        // By then the last cassette has been saved.
        setImmediate(resolve);
      };
      this.#waiting = [...work.jobs.map((job) => ({ job, work, done })).reverse(), ...this.#waiting];
      this.#advance();
    });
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

  /** Each conversation starts in a callback of its own, so that signals are heard and quick ones do not pile up. */
  #advance(): void {
    const isLast = this.#running.size === 0 && this.#waiting.length === 0;
    for (const task of this.#retries.takeConfirmed(isLast)) this.#store(task, task.unconfirmed);
    const wanted = this.#retries.size > 0 ? 1 : Math.min(this.#concurrency, this.#running.size + this.#waiting.length);
    for (; this.#running.size + this.#starting < wanted; this.#starting++) setImmediate(() => this.#startNext());
  }

  #startNext(): void {
    this.#starting = Math.max(0, this.#starting - 1);
    const isRetry = this.#retries.size > 0;
    const isRetrying = this.#running.size === 1 && [...this.#running][0]?.isRetry;
    if (isRetrying || this.#running.size >= (isRetry ? 1 : this.#concurrency)) return;
    while (this.#waiting.at(-1)?.work.brake.stop) this.#waiting.pop()?.done();
    const task = isRetry ? this.#retries.next() : this.#waiting.pop();
    if (!task) this.#advance();
    else if (task.opened) this.#try(task, task.opened, isRetry);
    else this.#open(task, isRetry);
  }

  #open(task: Task, isRetry: boolean): void {
    const { job, work } = task;
    const bill = new Bill(work.controls.onUsage, job.earlier?.usage);
    let hasOpened = false;
    work.shelf
      .use(job.scenario.id, (cassette) => {
        return new Promise<void>((release) => {
          hasOpened = true;
          task.opened = { cassette, bill, release };
          this.#try(task, task.opened, isRetry);
        });
      })
      .catch((error: unknown) => {
        work.brake.crash(error);
        if (!hasOpened) task.done();
        this.#advance();
      });
  }

  #try(task: Task, { cassette, bill }: NonNullable<Task['opened']>, isRetry: boolean): void {
    const { brake, controls } = task.work;
    const signal = this.#signalFor(task);
    const current: Try = {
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
    const { onEvent, onUsage } = controls;
    const surroundings = { cassette, bill, limiter: this.#limiter, signal, onEvent, onUsage };
    play({ ...this.#plan, slot: current.slot }, task.job, surroundings).then(
      (outcome) => this.#finish(current, outcome),
      (error: unknown) => {
        if (!current.isVoid) brake.crash(error);
        this.#finish(current);
      },
    );
  }

  #makeRoom(current: Try, characters: number): boolean {
    this.#characters += characters - current.characters;
    current.characters = characters;
    if (this.#characters <= this.#maxCharacters || this.#running.size === 1) return true;
    // A small conversation is not the cause, and would gain nothing by waiting.
    if (characters < this.#maxCharacters / this.#running.size) return true;
    current.isVoid = true;
    current.slot.fail(RESTARTED);
    return false;
  }

  #signalFor({ work, givenUp }: Task): AbortSignal {
    if (givenUp) return AbortSignal.abort(new Fault('infrastructure_error', givenUp));
    if (work.brake.signal.aborted) return work.brake.signal;
    const controller = this.#controllers.get(work) ?? new AbortController();
    this.#controllers.set(work, controller);
    return controller.signal;
  }

  #finish(current: Try, outcome?: Outcome): void {
    if (!this.#running.delete(current)) return;
    const { task, slot, isCrowded, isRetry, isVoid } = current;
    const { job, work } = task;
    slot.release();
    this.#characters -= current.characters;
    current.characters = 0;
    const mayRestart = isVoid || slot.timeout;
    // Another try would erase a critical breach, which no timeout excuses.
    if (mayRestart && outcome?.assessment.verdict?.checks.some((check) => check.critical && check.outcome === 'fail')) {
      this.#store(task, outcome);
    } else if (isVoid || (slot.timeout && isCrowded)) {
      task.timedOutFrom ??= slot.timeout?.startedAt;
      this.#retries.add(task);
      work.controls.onRestart?.({ scenario: job.scenario.id, replicate: job.replicate });
    } else if (slot.timeout && isRetry && !task.isLastTry && !current.hasBlocked) {
      task.unconfirmed = outcome;
      this.#retries.hold(task, performance.now() - current.startedAt);
      work.controls.onRestart?.({ scenario: job.scenario.id, replicate: job.replicate });
      if (this.#retries.isAgentDown) this.#haltOrProbe(work);
    } else {
      this.#store(task, outcome);
      if (current.hasBlocked) this.#countBlock(work);
      else if (!slot.timeout && !current.signal.aborted) this.#countSuccess(current);
    }
    this.#advance();
  }

  #store(task: Task, outcome: Outcome | undefined): void {
    const { work, opened, done } = task;
    // A task is old enough to outlive minor garbage collections, and would take all this with it.
    task.opened = undefined;
    try {
      if (outcome) work.store(outcome);
    } catch (error) {
      work.brake.crash(error);
    }
    opened?.release();
    done();
  }

  #countSuccess({ task, isRetry }: Try): void {
    const wasSlowed = isRetry && task.timedOutFrom !== undefined;
    this.#blocksInARow = 0;
    this.#hasProbed = false;
    this.#retries.noteSuccess(wasSlowed && this.#plan.timer.hasAbandoned);
    if (!wasSlowed) return;
    this.#plan.onWarning(
      'Some conversations timed out among others and not alone, and were played twice. A lower concurrency avoids that.',
    );
    if (++this.#slowedByOthers < this.#concurrency / 4) return;
    this.#slowedByOthers = 0;
    this.#concurrency = Math.ceil(this.#concurrency / 2);
  }

  /** One conversation from the far end of the suite first shows whether it is only these scenarios that hang. */
  #haltOrProbe({ brake }: Work): void {
    const probe = this.#hasProbed || brake.stop ? undefined : this.#waiting.shift();
    this.#hasProbed = true;
    if (probe) this.#retries.addFirst(probe);
    else if (this.#retries.size + this.#waiting.length > 0) {
      const reason = `The agent does not answer within ${this.seconds} s (system.timeout_seconds), even in one conversation at a time. With --concurrency 1, every timeout is waited for and scored.`;
      brake.stop ??= { status: 'incomplete', reason };
      this.#retries.giveUp(reason);
    }
  }

  /** Blocking conversations can only time out one after another, which is not what a higher concurrency asks for. */
  #countBlock({ brake }: Work): void {
    const blocks = ++this.#blocksInARow;
    if (this.#plan.concurrency === 1 || blocks < MIN_BLOCKS_TO_HALT) return;
    if (blocks * this.seconds < MIN_BLOCKED_SECONDS_TO_HALT || this.#retries.size + this.#waiting.length === 0) return;
    const reason = `The event loop was blocked in ${blocks} conversations in a row. With --concurrency 1, every timeout is waited for and scored.`;
    brake.stop ??= { status: 'incomplete', reason };
    this.#retries.giveUp(reason);
  }
}
