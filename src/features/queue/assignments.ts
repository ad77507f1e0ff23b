import type { Cassette } from '../../cassette/cassette.ts';
import type { Job } from '../../engine/run-job.ts';
import { ROLES } from '../../record/usage.ts';
import type { RunContext } from '../../run/executor.ts';
import { Fault } from '../../util/fault.ts';
import type { JobProgress, QueueJob } from './protocol.ts';

interface Assignment {
  cassette: Cassette;
  /** By replicate, for each conversation still to come: gives its use of the cassette back. */
  awaited: Map<number, () => void>;
}

/** The coordinator's account of the scenarios that are out with workers. */
export class Assignments {
  readonly #session: RunContext;
  readonly #waiting = new Map<string, Job[]>();
  readonly #out = new Map<string, Assignment>();
  readonly #saving = new Set<Promise<unknown>>();
  #returned: string[] = [];
  #conversationsOut = 0;

  constructor(session: RunContext) {
    this.#session = session;
    for (const job of session.jobs) {
      const jobs = this.#waiting.get(job.scenario.id) ?? [];
      jobs.push(job);
      this.#waiting.set(job.scenario.id, jobs);
    }
  }

  get isSettled(): boolean {
    return this.#waiting.size === 0 && this.#out.size === 0;
  }

  /** Up to `count` more scenarios, while no more than `conversations` are out. One is always allowed. */
  lend(count: number, conversations = Infinity): QueueJob[] {
    const queueJobs: QueueJob[] = [];
    for (const [scenario, jobs] of this.#waiting) {
      const isFull = this.#out.size > 0 && this.#conversationsOut + jobs.length > conversations;
      if (queueJobs.length >= count || isFull) break;
      this.#waiting.delete(scenario);
      const stored = this.#open(scenario, jobs)?.cassette.earlier;
      if (!stored) break;
      const recovered = this.#session.recovered.get(scenario) ?? [];
      queueJobs.push({ scenario, jobs: jobs.map(({ scenario: _scenario, ...job }) => job), stored, recovered });
    }
    return queueJobs;
  }

  accept(note: JobProgress): void {
    const { controls, store } = this.#session;
    const assignment = this.#out.get(note.scenario);
    if (!assignment) return;
    if (note.type === 'recording') {
      const { kind, usage } = note.recording;
      assignment.cassette.add(note.recording);
      const role = ROLES.find((candidate) => candidate === kind);
      if (role && usage) controls.onUsage?.(role, usage);
      return;
    }
    const { record, fault } = note.outcome;
    if (!assignment.awaited.has(record.replicate)) return;
    for (const event of record.events) controls.onEvent?.(event, note.scenario);
    store({ ...note.outcome, fault: fault && new Fault(fault.ending, fault.message, { halts: fault.halts }) });
    this.#giveBack(note.scenario, assignment, [record.replicate]);
  }

  /** Gives up on a scenario. False if nothing was awaited from it. */
  writeOff(scenario: string): boolean {
    const assignment = this.#out.get(scenario);
    if (assignment) this.#giveBack(scenario, assignment, [...assignment.awaited.keys()]);
    return assignment !== undefined;
  }

  /** The scenarios that have come back since the last call, once their cassettes are saved. */
  async collect(): Promise<string[]> {
    const returned = this.#returned;
    this.#returned = [];
    await Promise.all(this.#saving);
    this.#saving.clear();
    return returned;
  }

  /** Gives nothing if the cassette is damaged, which stops the run. */
  #open(scenario: string, jobs: readonly Job[]): Assignment | undefined {
    const { cache, stopper } = this.#session;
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

  #giveBack(scenario: string, { awaited }: Assignment, replicates: readonly number[]): void {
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
