import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { Queue } from 'bullmq';
import type { RunContext } from '../../run/executor.ts';
import type { RunPlan } from '../../run/plan.ts';
import { isSystemError } from '../../util/errors.ts';
import { counted } from '../../util/text.ts';
import { Assignments } from './assignments.ts';
import { type QueueConnection, reasonOf } from './connection.ts';
import { PROTOCOL, type QueueJob, type RunAnnouncement, settingsDigest, type WorkerMessage } from './protocol.ts';
import type { QueueOptions } from './run-on-queue.ts';
import { openAnnouncements, QueueState, removeAbandonedRuns } from './state.ts';

const POLL_MS = 50;
/** Enough that no worker waits for the next poll, and few enough that the server never holds a suite's cassettes. */
const JOBS_AHEAD = 128;
const MAX_WAIT_MS = 2000;
const REMIND_MS = 60_000;

type CoordinatorOptions = Pick<QueueOptions, 'concurrency' | 'onNotice'>;

/** Hands one session's scenarios to workers, and stores what they send back. */
export class Coordinator {
  readonly #link: QueueConnection;
  readonly #plan: RunPlan;
  readonly #session: RunContext;
  readonly #options: CoordinatorOptions;
  readonly #call: RunAnnouncement;
  readonly #queueState: QueueState;
  readonly #assignments: Assignments;
  readonly #abandoned: string[] = [];
  #lastHeard = performance.now();
  #lastReminder = -Infinity;

  constructor(link: QueueConnection, plan: RunPlan, session: RunContext, options: CoordinatorOptions) {
    const { system, suite_digest, instrument, sources, simulated_user, cassette_mode, replicates } = plan.run;
    this.#link = link;
    this.#plan = plan;
    this.#session = session;
    this.#options = options;
    this.#call = {
      protocol: PROTOCOL,
      session: randomUUID(),
      run: session.id,
      setup: { system, suite_digest, instrument, sources },
      settings: settingsDigest(plan),
      system: plan.project.systems.slice(1).find(({ name }) => name === system.name)?.name,
      user: simulated_user?.name,
      mode: cassette_mode,
      replicates,
      concurrency: options.concurrency,
    };
    this.#queueState = new QueueState(link.redis, this.#call);
    this.#assignments = new Assignments(session);
  }

  async run(): Promise<void> {
    const { bullmq, redis, address } = this.#link;
    const { stopper, recover } = this.#session;
    const queue = new bullmq.Queue<QueueJob>(this.#call.session, this.#queueState.queueOptions);
    // A failure also rejects the command that meets it.
    queue.on('error', () => {});
    const stop = (error: unknown): void => {
      stopper.stop ??= { status: 'incomplete', reason: `The queue at ${address} failed: ${reasonOf(error)}` };
    };
    try {
      await openAnnouncements(redis);
      await this.#queueState.read((note) => note.type === 'recording' && this.#store(() => recover(note)));
      await this.#queueState.open();
      while (await this.#step(queue)) await delay(POLL_MS);
    } catch (error) {
      stop(error);
    }
    // Without the server there is nothing to do: the call lapses, and whoever comes next removes the keys.
    if (redis.status === 'ready') await this.#leave(queue).catch(stop);
    if (this.#abandoned.length === 0) return;
    const which = `${counted(this.#abandoned.length, 'scenario')}, such as ${this.#abandoned[0]}`;
    stopper.stop ??= { status: 'incomplete', reason: `No worker could finish ${which}.` };
  }

  /** Whether to go on. */
  async #step(queue: Queue<QueueJob>): Promise<boolean> {
    const { stopper } = this.#session;
    if (!(await this.#queueState.keepOpen()))
      throw new Error('it has lost the run. It restarted, or this process slept.');
    // Asked first, so that all the notes of a job that has ended are read below.
    const [counts, failed] = await Promise.all([queue.getJobCounts('wait', 'active'), queue.getFailed()]);
    await this.#receive();
    for (const job of failed) {
      this.#abandon(job.data.scenario, job.failedReason);
      await job.remove();
    }
    if (this.#assignments.isSettled || stopper.signal.aborted) return false;
    const isHeard = await this.#checkListeners();
    if (stopper.stop) {
      const wasPaused = await queue.isPaused();
      if (!wasPaused) await queue.pause();
      return !wasPaused || (isHeard && counts.active !== 0);
    }
    const queueJobs = this.#assignments.lend(JOBS_AHEAD - (counts.wait ?? 0), this.#options.concurrency);
    if (queueJobs.length > 0) {
      await queue.addBulk(queueJobs.map((data) => ({ name: data.scenario, data, opts: { removeOnComplete: true } })));
    }
    return true;
  }

  async #receive(): Promise<void> {
    await this.#queueState.read((note) => this.#handle(note));
    await this.#queueState.forget(await this.#assignments.collect());
  }

  #handle(note: WorkerMessage): void {
    if (note.type === 'joined') this.#options.onNotice?.(`The worker ${note.worker} has joined.`);
    else if (note.type === 'refused') this.#plan.onWarning(`The worker ${note.worker} cannot help. ${note.reason}`);
    else this.#store(() => this.#assignments.accept(note));
  }

  /** Tells a failure here, such as a full disk, from one of the queue's. The note stays in the inbox. */
  #store(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.#session.stopper.abort(error);
      throw error;
    }
  }

  #abandon(scenario: string, reason: string): void {
    if (!this.#assignments.writeOff(scenario)) return;
    const advice = 'Its workers kept falling silent. If the agent blocks its process for long, raise: worker --lease';
    this.#plan.onWarning(`${scenario} was given up. ${reason.includes('stalled') ? advice : reason}`);
    this.#abandoned.push(scenario);
  }

  async #checkListeners(): Promise<boolean> {
    const now = performance.now();
    if (await this.#queueState.hasListener()) [this.#lastHeard, this.#lastReminder] = [now, -Infinity];
    if (now - this.#lastHeard < MAX_WAIT_MS) return true;
    if (now - this.#lastReminder < REMIND_MS) return false;
    this.#lastReminder = now;
    const advice = 'The run waits until one is free, or you start one in this project: sparring worker --queue URL';
    this.#options.onNotice?.(`No worker is listening at ${this.#link.address}. ${advice}`);
    return false;
  }

  async #leave(queue: Queue<QueueJob>): Promise<void> {
    await this.#queueState.close();
    await queue.close();
    await removeAbandonedRuns(this.#link.redis, this.#call.session);
    // After a full disk the inbox stays, for the resumed run.
    if (isSystemError(this.#session.stopper.error)) return;
    await this.#queueState.read((note) => this.#handle(note));
    await this.#assignments.collect();
    await this.#queueState.removeInbox();
  }
}
