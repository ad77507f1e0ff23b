import { resolve } from 'node:path';
import { declareEnvironmentSecrets } from '../../redact/secrets.ts';
import { AgentError, InfrastructureError, OutageError, outageIn } from '../../tools/infrastructure.ts';
import { onAbort, settlesWithin, untilAborted } from '../../util/async.ts';
import { Fault } from '../../util/fault.ts';
import { Gate } from '../../util/gate.ts';
import type { AdapterContext, AdapterHost, AgentAdapter } from '../adapter.ts';
import type { AnyAnswer } from '../answer.ts';
import { withCase } from '../case.ts';
import { wrapTurns } from '../wrap-turns.ts';
import { Child, type ChildOptions } from './child.ts';
import type { ProcessConfig } from './config.ts';

const MIN_START_UP_SECONDS = 15;
/** Fewer could all be the doing of one scenario. */
const FAILED_STARTS_TO_HALT = 3;
/** A connection breaks before its process is seen to exit, and a server logs its error after it has answered. */
const AFTER_ERROR_MS = 500;
const NOT_A_COMMAND = [126, 127];
const KILLED = [137, 143];

export type ProcessContext = Pick<AdapterContext, 'root' | 'timeout' | 'variables' | 'onWarning'>;

interface SupervisorOptions extends Pick<ChildOptions, 'takeLine'> {
  beforeStart?(): Promise<void>;
  /** Asked until it is true. */
  isReady?(): Promise<boolean>;
}

/** One start of the process. */
interface Instance {
  child: Child;
  /** Resolves once it has answered, or has had the time to. */
  warmUp?: Promise<unknown>;
  markWarm?(): void;
  isWarm: boolean;
  failure?: Error;
}

interface Reservation {
  scenario: string;
  instance?: Instance;
  host?: AdapterHost;
  hasSentTurn?: boolean;
}

/** Keeps the agent's process running, and says whose fault it is when that dies or falls silent. */
export class Supervisor {
  readonly #config: ProcessConfig;
  readonly #context: ProcessContext;
  readonly #options: SupervisorOptions;
  readonly #reservations = new WeakMap<AbortSignal, Reservation>();
  /** Scenarios that were open when the process died. Only alone can each show whether it was the cause. */
  readonly #suspects = new Set<string>();
  readonly #gate = new Gate<Reservation>(
    (a, b) => this.#mayBeStuck || this.#suspects.has(a.scenario) || this.#suspects.has(b.scenario),
  );
  #current: Promise<Instance> | undefined;
  /** The latest process, also while it is starting. */
  #latest: Instance | undefined;
  #hasAnswered = false;
  #failedStarts = 0;
  /** Turns by number: the latest that was sent, and the latest of those that were answered, or given up. */
  readonly #turns = { sent: 0, answered: 0, givenUp: 0 };

  constructor(config: ProcessConfig, context: ProcessContext, options: SupervisorOptions) {
    this.#config = config;
    this.#context = context;
    this.#options = options;
    declareEnvironmentSecrets(config.env ?? {});
  }

  /** The process that a conversation began with. */
  childOf({ signal }: AdapterHost): Child | undefined {
    return this.#reservations.get(signal)?.instance?.child;
  }

  wrap(adapter: AgentAdapter, context: AdapterContext): AgentAdapter {
    return wrapTurns(adapter, context, {
      reserve: (scenario, signal) => this.#reserve(scenario, signal),
      open: (_start, host) => {
        const reservation = this.#reservations.get(host.signal);
        const instance = reservation?.instance;
        if (!instance) throw new Error('The conversation was opened without a reservation.');
        if (instance.failure) throw instance.failure;
        reservation.host = host;
        return {
          turn: (_, send) => {
            reservation.hasSentTurn = true;
            return this.#takeTurn(instance, host, send);
          },
          close: () => (reservation.host = undefined),
        };
      },
      close: () => this.stop(),
    });
  }

  get #mayBeStuck(): boolean {
    return this.#turns.givenUp > this.#turns.answered;
  }

  get #startUpSeconds(): number {
    return Math.max(this.#context.timeout.seconds, MIN_START_UP_SECONDS);
  }

  async #reserve(scenario: string, signal: AbortSignal): Promise<() => void> {
    const reservation: Reservation = { scenario };
    const release = (): void => this.#gate.leave(reservation);
    try {
      await this.#gate.enter(reservation, signal);
      if (this.#mayBeStuck && this.#gate.inside.size === 1) {
        await this.stop();
        this.#turns.givenUp = 0;
        this.#gate.admitWaiting();
      }
      reservation.instance = await untilAborted(signal, () => this.ensureRunning());
      this.#reservations.set(signal, reservation);
      return release;
    } catch (error) {
      release();
      throw error;
    }
  }

  async ensureRunning(): Promise<Instance> {
    this.#current ??= withCase(undefined, () => this.#start());
    const starting = this.#current;
    const instance = await starting;
    if (!instance.failure) return instance;
    if (instance.failure instanceof Fault && instance.failure.halts) throw instance.failure;
    if (this.#current === starting) this.#current = instance.child.stop().then(() => this.#start());
    return this.#current;
  }

  async #start(): Promise<Instance> {
    const { run, cwd = '.', env } = this.#config;
    const { beforeStart, isReady, takeLine } = this.#options;
    const variables = { ...env, ...(await this.#context.variables()) };
    await beforeStart?.();
    const child = new Child(run, { cwd: resolve(this.#context.root, cwd), env: variables, takeLine });
    const instance: Instance = { child, isWarm: false };
    this.#latest = instance;
    const deadline = performance.now() + this.#startUpSeconds * 1000;
    while (isReady && !(await isReady())) {
      const hasExited = await settlesWithin(child.exited, 25);
      if (!hasExited && performance.now() < deadline) continue;
      const problem = hasExited
        ? `${(await child.exited).description} before it was ready`
        : `was not ready within ${this.#startUpSeconds} s (system.timeout_seconds). Check that it listens at the agent's address`;
      const message = this.#describe(instance, problem);
      await child.stop();
      throw new Fault('infrastructure_error', message, { halts: 'bad_input' });
    }
    void child.exited.then(({ code, description }) => this.#fail(instance, description, code));
    return instance;
  }

  async stop(): Promise<void> {
    const starting = this.#current;
    this.#current = undefined;
    const stopLatest = async (): Promise<void> => {
      if (this.#latest) this.#latest.failure ??= new InfrastructureError("The agent's process was stopped.");
      await this.#latest?.child.stop();
    };
    // Stopping a process ends the wait for it to be ready. One that had yet to be started is stopped afterwards.
    await stopLatest();
    await starting?.catch(() => undefined);
    await stopLatest();
  }

  async #takeTurn(instance: Instance, host: AdapterHost, send: () => Promise<AnyAnswer>): Promise<AnyAnswer> {
    const number = ++this.#turns.sent;
    const addOutput = (error: unknown): void => {
      if (error instanceof AgentError && error !== instance.failure)
        error.message += `\n${instance.child.lastOutput()}`;
    };
    const stopListening = onAbort(host.signal, () => {
      if (!instance.failure) this.#turns.givenUp = Math.max(this.#turns.givenUp, number);
      addOutput(host.signal.reason);
    });
    const noteAnswer = (): void => {
      if (instance.failure || host.signal.aborted) return;
      this.#turns.answered = Math.max(this.#turns.answered, number);
      this.#hasAnswered = true;
      instance.markWarm?.();
    };
    try {
      const answering = send();
      if (!instance.isWarm) {
        host.omitTime();
        await host.untimed(Promise.race([answering, this.#warmUp(instance)]));
      }
      const answer = await answering;
      noteAnswer();
      return answer;
    } catch (error) {
      host.signal.throwIfAborted();
      await host.untimed(settlesWithin(instance.child.exited, AFTER_ERROR_MS));
      noteAnswer();
      addOutput(error);
      throw instance.failure ?? error;
    } finally {
      stopListening();
    }
  }

  /** A process loads its code during its first turns, so their time limit starts with its first answer. */
  #warmUp(instance: Instance): Promise<unknown> {
    instance.warmUp ??= (async () => {
      const answered = new Promise<void>((markWarm) => Object.assign(instance, { markWarm }));
      const settled = Promise.race([answered, instance.child.exited]);
      const isPrompt = await settlesWithin(settled, MIN_START_UP_SECONDS * 1000);
      const moreMs = (this.#startUpSeconds - MIN_START_UP_SECONDS) * 1000;
      if (!isPrompt && !this.#hasAnswered) {
        if (moreMs > 0) this.#context.onWarning(this.#describe(instance, 'has given no answer yet'));
        if (!(await settlesWithin(settled, moreMs)))
          this.#fail(instance, `gave no answer within ${this.#startUpSeconds} s`);
      }
      instance.isWarm = true;
    })();
    return instance.warmUp;
  }

  #fail(instance: Instance, problem: string, exitCode?: number): void {
    if (instance.failure) return;
    const open = [...this.#gate.inside].filter((reservation) => reservation.instance === instance);
    instance.failure = this.#attribute(instance, problem, open, exitCode);
    for (const { host } of open) host?.fail(instance.failure);
    void instance.child.stop();
  }

  #attribute(instance: Instance, problem: string, open: readonly Reservation[], exitCode = -1): Error {
    const message = this.#describe(
      instance,
      exitCode === 0 ? `${problem}, but has to run until it is stopped` : problem,
    );
    const neverWorks =
      !this.#hasAnswered && (++this.#failedStarts >= FAILED_STARTS_TO_HALT || NOT_A_COMMAND.includes(exitCode));
    if (neverWorks || exitCode === 0) return new Fault('infrastructure_error', message, { halts: 'bad_input' });
    if (open.length > 1) {
      for (const { scenario } of open) this.#suspects.add(scenario);
      if (this.#hasAnswered)
        this.#context.onWarning(`${message}\nIts ${open.length} conversations start again, one at a time.`);
      return new InfrastructureError(message);
    }
    if (this.#hasAnswered && !open[0]?.hasSentTurn) return new InfrastructureError(message);
    const outage = KILLED.includes(exitCode) ? 'transient' : outageIn(new Error(instance.child.lastLine));
    if (outage) return new OutageError(outage, message);
    return this.#hasAnswered ? new AgentError(message) : new Fault('infrastructure_error', message);
  }

  #describe({ child }: Instance, problem: string): string {
    return `The agent's process (${this.#config.run}) ${problem}. ${child.lastOutput()}`;
  }
}
