import type { Cassette } from '../../cassette/cassette.ts';
import type { Job } from '../../engine/run-job.ts';
import type { RunContext } from '../../run/executor.ts';
import { conversationKey } from '../../store/result.ts';
import { Fault } from '../../util/fault.ts';
import { memo } from '../../util/memo.ts';
import type { JobProgress, QueueJob } from './protocol.ts';

const doNothing = (): void => {};

interface Assignment {
  cassette: Cassette;
  /** By replicate, for each conversation still to come: ends its use of the cassette. */
  awaited: Map<number, () => void>;
}

/** The coordinator's record of which conversations are with workers. */
export class Assignments {
  readonly #context: RunContext;
  readonly #waiting = new Map<string, Job[]>();
  readonly #out = new Map<string, Assignment>();
  readonly #saving = new Set<Promise<unknown>>();
  #returned: string[] = [];
  #conversationsOut = 0;

  constructor(context: RunContext) {
    this.#context = context;
    for (const job of context.jobs) memo(this.#waiting, job.scenario.id, () => []).push(job);
  }

  get isSettled(): boolean {
    return this.#waiting.size === 0 && this.#out.size === 0;
  }

  /** Up to `count` more scenarios, while no more than `conversations` are out. One is always allowed. */
  assign(count: number, conversations = Infinity): QueueJob[] {
    const queueJobs: QueueJob[] = [];
    for (const [scenario, waiting] of this.#waiting) {
      // Its other replicates follow once these are back, because they share a cassette.
      if (this.#out.has(scenario)) continue;
      const isFull = this.#out.size > 0 && this.#conversationsOut + waiting.length > conversations;
      if (queueJobs.length >= count || isFull) break;
      const jobs = waiting.splice(0, this.#countAdmitted(waiting));
      if (waiting.length === 0) this.#waiting.delete(scenario);
      const cassette = this.#open(scenario, jobs)?.cassette;
      if (!cassette) break;
      queueJobs.push({
        scenario,
        jobs: jobs.map(({ scenario: _scenario, ...job }) => job),
        stored: cassette.earlier,
        recovered: cassette.added,
        callCosts: this.#context.guard?.callCosts,
      });
    }
    return queueJobs;
  }

  #countAdmitted(jobs: readonly Job[]): number {
    const { admit, stopper } = this.#context;
    for (const [index, job] of jobs.entries()) {
      // The coordinator polls, so it asks again by itself.
      const admission = admit?.(job, { running: this.#conversationsOut + index, askAgain: doNothing }) ?? true;
      if (admission === true) continue;
      if (admission) stopper.stop ??= admission;
      return index;
    }
    return jobs.length;
  }

  accept(message: JobProgress): void {
    const { onEvent, guard, store } = this.#context;
    const assignment = this.#out.get(message.scenario);
    if (!assignment) return;
    if (message.type === 'recording') {
      assignment.cassette.add(message.recording);
      return;
    }
    const { record, fault } = message.outcome;
    if (!assignment.awaited.has(record.replicate)) return;
    for (const event of record.events) onEvent?.(event, message.scenario);
    guard?.learn(message.callCosts ?? {});
    store({ ...message.outcome, fault: fault && new Fault(fault.ending, fault.message, { halts: fault.halts }) });
    this.#release(message.scenario, assignment, [record.replicate]);
  }

  /** Gives up on a scenario. False if nothing was awaited from it. */
  abandon(scenario: string): boolean {
    const assignment = this.#out.get(scenario);
    if (!assignment) return false;
    const replicates = [...assignment.awaited.keys()];
    for (const replicate of replicates) this.#context.onSetAside?.(conversationKey({ scenario, replicate }));
    this.#waiting.delete(scenario);
    this.#release(scenario, assignment, replicates);
    return true;
  }

  /** The scenarios that have come back since the last call, once their cassettes are saved. */
  async collect(): Promise<string[]> {
    const returned = this.#returned;
    this.#returned = [];
    await Promise.all(this.#saving);
    this.#saving.clear();
    return returned;
  }

  /** Gives nothing without jobs, or if the cassette is damaged, which stops the run. */
  #open(scenario: string, jobs: readonly Job[]): Assignment | undefined {
    const { cache, stopper } = this.#context;
    const awaited: Assignment['awaited'] = new Map();
    for (const { replicate } of jobs) {
      const use = cache
        .use(scenario, (cassette) => {
          this.#out.set(scenario, { cassette, awaited });
          this.#conversationsOut++;
          return new Promise<void>((resolve) =>
            awaited.set(replicate, () => {
              this.#saving.add(use);
              resolve();
            }),
          );
        })
        .catch((error: unknown) => stopper.abort(error));
    }
    return this.#out.get(scenario);
  }

  #release(scenario: string, { awaited }: Assignment, replicates: readonly number[]): void {
    for (const replicate of replicates) {
      awaited.get(replicate)?.();
      awaited.delete(replicate);
      this.#conversationsOut--;
    }
    if (awaited.size > 0) return;
    this.#out.delete(scenario);
    this.#returned.push(scenario);
  }
}
