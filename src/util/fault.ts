export interface FaultOptions extends ErrorOptions {
  /** Every other conversation would meet the same fault, so the run stops and can be resumed. */
  halts?: 'bad_input' | 'unavailable';
}

/** A failure that is not the agent's. It leaves the conversation unscored, even if the agent catches it. */
export class Fault extends Error {
  override readonly name: string = 'Fault';
  readonly ending: 'simulator_error' | 'infrastructure_error';
  readonly halts: FaultOptions['halts'];

  constructor(ending: Fault['ending'], message: string, options: FaultOptions = {}) {
    super(message, options);
    this.ending = ending;
    this.halts = options.halts;
  }
}
