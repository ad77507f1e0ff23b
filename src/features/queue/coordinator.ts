import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { Queue } from 'bullmq';
import { NOTHING, plus } from '../../run/budget/guard.ts';
import type { RunContext } from '../../run/executor.ts';
import type { ResolvedRun } from '../../run/resolve.ts';
import { isSystemError } from '../../util/errors.ts';
import { counted } from '../../util/text.ts';
import { Assignments } from './assignments.ts';
import { type QueueConnection, reasonOf } from './connection.ts';
import { PROTOCOL, type QueueJob, type RunAnnouncement, settingsDigest, type WorkerMessage } from './protocol.ts';
import type { QueueOptions } from './run-on-queue.ts';
import { openAnnouncements, QueueState, removeSession } from './state.ts';

const POLL_MS = 50;
/** Enough that no worker waits for the next poll, and few enough that the server never holds a suite's cassettes. */
const JOBS_AHEAD = 128;
const MAX_WAIT_MS = 2000;
const REMIND_MS = 60_000;
/** BullMQ gives no code for this failure, only this fixed text. */
const STALLED = 'job stalled more than allowable limit';

type CoordinatorOptions = Pick<QueueOptions, 'concurrency' | 'onNotice'>;

/** Hands one session's scenarios to workers, and stores what they send back. */
export class Coordinator {
  readonly #connection: QueueConnection;
  readonly #resolved: ResolvedRun;
  readonly #context: RunContext;
  readonly #options: CoordinatorOptions;
  readonly #announcement: RunAnnouncement;
  readonly #queueState: QueueState;
  readonly #assignments: Assignments;
  readonly #abandoned: string[] = [];
  /** The budget's spending, as last agreed with the server. */
  #synced = NOTHING;
  #workerSeenAt = performance.now();
  #lastReminder = -Infinity;

  constructor(connection: QueueConnection, resolved: ResolvedRun, context: RunContext, options: CoordinatorOptions) {
    const { system, suite_digest, instrument, sources } = resolved.run;
    this.#connection = connection;
    this.#resolved = resolved;
    this.#context = context;
    this.#options = options;
    this.#announcement = {
      protocol: PROTOCOL,
      session: randomUUID(),
      run: context.id,
      setup: { system, suite_digest, instrument, sources },
      settings: settingsDigest(resolved),
      spec: resolved.spec,
      budget: context.guard && { limits: context.guard.limits, prices: resolved.run.prices },
      concurrency: options.concurrency,
    };
    this.#queueState = new QueueState(connection.redis, this.#announcement);
    this.#assignments = new Assignments(context);
  }

  async run(): Promise<void> {
    const { bullmq, redis, address } = this.#connection;
    const { stopper, recover } = this.#context;
    const queue = new bullmq.Queue<QueueJob>(this.#announcement.session, this.#queueState.queueOptions);
    // A failure also rejects the command that meets it.
    queue.on('error', () => {});
    const stop = (error: unknown): void => {
      stopper.stop ??= { status: 'incomplete', reason: `The queue at ${address} failed: ${reasonOf(error)}` };
    };
    try {
      await openAnnouncements(redis);
      await this.#queueState.read((message) => message.type === 'recording' && this.#store(() => recover(message)));
      await this.#queueState.open();
      while (await this.#step(queue)) await delay(POLL_MS);
    } catch (error) {
      stop(error);
    }
    // Without the server there is nothing to do: the announcement lapses, and whoever comes next removes the keys.
    if (redis.status === 'ready') await this.#leave(queue).catch(stop);
    if (this.#abandoned.length === 0) return;
    const which = `${counted(this.#abandoned.length, 'scenario')}, such as ${this.#abandoned[0]}`;
    stopper.stop ??= { status: 'incomplete', reason: `No worker could finish ${which}.` };
  }

  /** Whether to go on. */
  async #step(queue: Queue<QueueJob>): Promise<boolean> {
    const { stopper } = this.#context;
    if (!(await this.#queueState.keepOpen()))
      throw new Error('it has lost the run. It restarted, or this process slept.');
    // Asked first, so that all the messages of a job that has ended are read below.
    const [counts, failed] = await Promise.all([queue.getJobCounts('wait', 'active'), queue.getFailed()]);
    await this.#receive();
    await this.#syncSpending();
    for (const job of failed) {
      this.#abandon(job.data.scenario, job.failedReason);
      await job.remove();
    }
    if (this.#assignments.isSettled || stopper.signal.aborted) return false;
    const hasWorker = await this.#checkListeners();
    if (stopper.stop) {
      const wasPaused = await queue.isPaused();
      if (!wasPaused) await queue.pause();
      return !wasPaused || (hasWorker && counts.active !== 0);
    }
    const queueJobs = this.#assignments.assign(JOBS_AHEAD - (counts.wait ?? 0), this.#options.concurrency);
    if (queueJobs.length > 0) {
      await queue.addBulk(queueJobs.map((data) => ({ name: data.scenario, data, opts: { removeOnComplete: true } })));
    }
    return true;
  }

  /** Adds the budget's other runs to the server's total, and the workers' calls to the budget. */
  async #syncSpending(): Promise<void> {
    const { guard } = this.#context;
    if (!guard) return;
    const before = guard.spent;
    this.#synced = await this.#queueState.spend(plus(before, this.#synced, -1));
    guard.spent = plus(guard.spent, plus(this.#synced, before, -1));
  }

  async #receive(): Promise<void> {
    await this.#queueState.read((message) => this.#handle(message));
    await this.#queueState.forget(await this.#assignments.collect());
  }

  #handle(message: WorkerMessage): void {
    if (message.type === 'joined') this.#options.onNotice?.(`The worker ${message.worker} has joined.`);
    else if (message.type === 'refused')
      this.#resolved.onWarning(`The worker ${message.worker} cannot help. ${message.reason}`);
    else this.#store(() => this.#assignments.accept(message));
  }

  /** Tells a failure here, such as a full disk, from one of the queue's. The message stays in the inbox. */
  #store(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.#context.stopper.abort(error);
      throw error;
    }
  }

  #abandon(scenario: string, reason: string): void {
    if (!this.#assignments.abandon(scenario)) return;
    const advice = 'Its workers kept falling silent. If the agent blocks its process for long, raise: worker --lease';
    this.#resolved.onWarning(`${scenario} was given up. ${reason === STALLED ? advice : reason}`);
    this.#abandoned.push(scenario);
  }

  async #checkListeners(): Promise<boolean> {
    const now = performance.now();
    if (await this.#queueState.hasListener()) [this.#workerSeenAt, this.#lastReminder] = [now, -Infinity];
    if (now - this.#workerSeenAt < MAX_WAIT_MS) return true;
    if (now - this.#lastReminder < REMIND_MS) return false;
    this.#lastReminder = now;
    const advice = 'The run waits until one is free, or you start one in this project: sparring worker --queue URL';
    this.#options.onNotice?.(`No worker is listening at ${this.#connection.address}. ${advice}`);
    return false;
  }

  async #leave(queue: Queue<QueueJob>): Promise<void> {
    if (await this.#queueState.isOpen()) await this.#syncSpending();
    await this.#queueState.close();
    await queue.close();
    await removeSession(this.#connection.redis, this.#announcement.session);
    // After a full disk the inbox stays, for the resumed run.
    if (isSystemError(this.#context.stopper.error)) return;
    await this.#queueState.read((message) => this.#handle(message));
    await this.#assignments.collect();
    await this.#queueState.removeInbox();
  }
}
