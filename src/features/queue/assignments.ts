import type { Cassette } from '../../cassette/cassette.ts';
import { ROLES } from '../../record/usage.ts';
import type { Session } from '../../run/executor.ts';
import type { Job } from '../../run/run-job.ts';
import { Fault } from '../../util/fault.ts';
import type { Progress, Ticket } from './protocol.ts';

interface Loan {
  cassette: Cassette;
  /** By replicate, for each conversation still to come: gives its use of the cassette back. */
  awaited: Map<number, () => void>;
}

/** The coordinator's account of the scenarios that are out with workers. */
export class Loans {
  readonly #session: Session;
  readonly #waiting = new Map<string, Job[]>();
  readonly #out = new Map<string, Loan>();
  readonly #saving = new Set<Promise<unknown>>();
  #returned: string[] = [];
  #conversationsOut = 0;

  constructor(session: Session) {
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
  lend(count: number, conversations = Infinity): Ticket[] {
    const tickets: Ticket[] = [];
    for (const [scenario, jobs] of this.#waiting) {
      const isFull = this.#out.size > 0 && this.#conversationsOut + jobs.length > conversations;
      if (tickets.length >= count || isFull) break;
      this.#waiting.delete(scenario);
      const stored = this.#open(scenario, jobs)?.cassette.earlier;
      if (!stored) break;
      const recovered = this.#session.recovered.get(scenario) ?? [];
      tickets.push({ scenario, jobs: jobs.map(({ scenario: _scenario, ...job }) => job), stored, recovered });
    }
    return tickets;
  }

  accept(note: Progress): void {
    const { controls, store } = this.#session;
    const loan = this.#out.get(note.scenario);
    if (!loan) return;
    if (note.type === 'recording') {
      const { kind, usage } = note.recording;
      loan.cassette.add(note.recording);
      const role = ROLES.find((candidate) => candidate === kind);
      if (role && usage) controls.onUsage?.(role, usage);
      return;
    }
    const { record, fault } = note.outcome;
    if (!loan.awaited.has(record.replicate)) return;
    for (const event of record.events) controls.onEvent?.(event, note.scenario);
    store({ ...note.outcome, fault: fault && new Fault(fault.ending, fault.message, { halts: fault.halts }) });
    this.#giveBack(note.scenario, loan, [record.replicate]);
  }

  /** Gives up on a scenario. False if nothing was awaited from it. */
  writeOff(scenario: string): boolean {
    const loan = this.#out.get(scenario);
    if (loan) this.#giveBack(scenario, loan, [...loan.awaited.keys()]);
    return loan !== undefined;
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
  #open(scenario: string, jobs: readonly Job[]): Loan | undefined {
    const { shelf, brake } = this.#session;
    const awaited: Loan['awaited'] = new Map();
    for (const { replicate } of jobs) {
      const use = shelf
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
        .catch((error: unknown) => brake.crash(error));
    }
    return this.#out.get(scenario);
  }

  #giveBack(scenario: string, { awaited }: Loan, replicates: readonly number[]): void {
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
