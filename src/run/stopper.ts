import type { JobOutcome } from '../engine/run-job.ts';
import { onAbort } from '../util/async.ts';
import { InputError, isSystemError, messageOf } from '../util/errors.ts';
import { Fault } from '../util/fault.ts';
import { isObject } from '../util/json.ts';
import type { Stop } from './options.ts';

/** This many in a row means that the agent is down, not that one scenario breaks it. */
const OUTAGES_BEFORE_HALT = 3;

/** Decides whether a run goes on. The first reason to stop stands. */
export class RunStopper {
  stop: Stop | undefined;
  /** To be thrown once the run is safely stored. */
  error: unknown;
  readonly release: () => void;
  readonly #controller = new AbortController();
  #outages = 0;

  constructor(signal?: AbortSignal) {
    const cutOff = (): void => {
      const reason: unknown = signal?.reason;
      const isStop = isObject(reason) && 'status' in reason && 'reason' in reason;
      this.#cutOff(
        isStop ? (reason as unknown as Stop) : { status: 'interrupted', reason: 'The run was interrupted.' },
      );
    };
    if (signal?.aborted) cutOff();
    this.release = onAbort(signal, cutOff);
  }

  /** Aborts the conversations under way. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  onResult({ record, fault }: JobOutcome): void {
    this.#outages = record.ending === 'infrastructure_error' && !fault ? this.#outages + 1 : 0;
    if (fault?.halts === 'bad_input') this.error ??= new InputError(fault.message, { cause: fault });
    if (fault?.halts && isSystemError(fault.cause)) this.error ??= fault.cause;
    if (fault?.halts) this.stop ??= { status: 'incomplete', reason: fault.message };
    if (this.#outages >= OUTAGES_BEFORE_HALT) {
      this.stop ??= {
        status: 'incomplete',
        reason: `The agent, or a service that it needs, is unavailable: ${record.error}`,
      };
    }
  }

  /** For what no conversation can survive, such as a full disk or a damaged cassette. */
  abort(error: unknown): void {
    this.error ??= error;
    this.#cutOff({ status: 'incomplete', reason: messageOf(error) });
  }

  #cutOff(stop: Stop): void {
    this.stop ??= stop;
    this.#controller.abort(new Fault('infrastructure_error', stop.reason, { errorCode: 'stopped' }));
  }
}
