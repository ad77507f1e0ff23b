/** Why a conversation failed or has no verdict. Programs branch on this, and never on the message. */
export type ErrorCode =
  | 'agent_failed'
  | 'timeout'
  | 'too_large'
  | 'outage'
  | 'broken_stream'
  | 'quota'
  | 'model_failed'
  | 'unusable_reply'
  | 'user_error'
  | 'no_recording'
  | 'hook_failed'
  | 'middleware_failed'
  | 'bad_setup'
  | 'budget'
  | 'stopped'
  | 'restarted'
  | 'late_acts'
  | 'withdrawn'
  | 'write_withheld'
  | 'unknown';

export interface FaultOptions extends ErrorOptions {
  /** Not named `code`, which is read on any error as a network's or a provider's. */
  errorCode?: ErrorCode;
  /** Every other conversation would meet the same fault, so the run stops and can be resumed. */
  halts?: 'bad_input' | 'unavailable';
}

/** A failure that is not the agent's. It leaves the conversation unscored, even if the agent catches it. */
export class Fault extends Error {
  override readonly name: string = 'Fault';
  readonly ending: 'simulator_error' | 'infrastructure_error';
  readonly halts: FaultOptions['halts'];
  readonly errorCode: ErrorCode;

  constructor(ending: Fault['ending'], message: string, options: FaultOptions = {}) {
    super(message, options);
    this.ending = ending;
    this.halts = options.halts;
    this.errorCode = options.errorCode ?? (options.halts === 'bad_input' ? 'bad_setup' : 'unknown');
  }
}

/** A tool that runs out of time is no failure of whoever called it. `tool` starts the message. */
export function toolTimeoutFault(tool: string, seconds: number): Fault {
  const message = `${tool} did not finish within ${seconds} s (system.timeout_seconds).`;
  return new Fault('infrastructure_error', message, { errorCode: 'timeout' });
}
