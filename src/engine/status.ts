import { type Ending, isUnscoredEnding } from '../record/ending.ts';
import { outageIn } from '../tools/infrastructure.ts';
import { messageOf } from '../util/errors.ts';
import type { ErrorCode } from '../util/fault.ts';
import { Fault } from '../util/fault.ts';
import { TimeLimitError } from './turn-timer.ts';

/** Far more calls than an agent makes while it shuts down. */
const MAX_LATE_CALLS = 200;

/** How a conversation ended, and whose failure that was. */
export class ConversationStatus {
  ending: Ending | undefined;
  failure: { error: unknown } | undefined;
  /** Resolves on a failure, so that the attempt need not wait for the agent to notice it. */
  readonly failed: Promise<void>;
  readonly #controller = new AbortController();
  #resolveFailed: () => void = () => {};
  #lateCalls = 0;

  constructor() {
    this.failed = new Promise((resolve) => {
      this.#resolveFailed = resolve;
    });
  }

  /** Aborts on a failure. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** False after a fault of ours, which the agent may be reacting to, and once it has made too many late calls. */
  get countsLateActs(): boolean {
    return !(this.ending && isUnscoredEnding(this.ending)) && this.#lateCalls < MAX_LATE_CALLS;
  }

  end(ending: Ending): void {
    this.ending ??= ending;
  }

  /**
   * Every call that comes after the end awaits this. An agent's loop that ignores the end would starve the event loop,
   * so past a limit the promise never resolves.
   */
  async lateCall(): Promise<null> {
    if (++this.#lateCalls <= MAX_LATE_CALLS) return null;
    this.fail(new Error('The agent went on after the conversation was over. Stop when reply() gives null.'));
    return new Promise(() => {});
  }

  /** Only the first failure is kept, so an agent that fails because of a fault of ours is not blamed for it. */
  fail(error: unknown): void {
    if (this.failure) return;
    this.failure = { error };
    this.ending = endingFor(error);
    this.#controller.abort(error);
    this.#resolveFailed();
  }

  /** For an error from our own side, which is never the agent's whatever it is. */
  failOurs(error: unknown): void {
    if (isUnscoredEnding(endingFor(error))) this.fail(error);
    else this.fail(new Fault('infrastructure_error', messageOf(error), { cause: error, halts: 'unavailable' }));
  }
}

export function errorCodeFor(error: unknown): ErrorCode {
  if (error instanceof Fault) return error.errorCode;
  if (error instanceof TimeLimitError) return 'timeout';
  const outage = outageIn(error);
  if (!outage) return 'agent_failed';
  return outage === 'quota' ? 'quota' : 'outage';
}

function endingFor(error: unknown): Ending {
  if (error instanceof Fault) return error.ending;
  return outageIn(error) ? 'infrastructure_error' : 'agent_error';
}
