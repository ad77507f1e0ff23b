interface Turn {
  timeout: NodeJS.Timeout;
}

/** Stops a turn's clock. `answered` is false when the turn was given up. */
export type StopClock = (answered: boolean) => void;

/**
 * Times out the agent's turns across a run. A turn's time starts again whenever an earlier turn is answered, since it
 * may have been queued behind that one: our concurrency must never make the agent fail.
 */
export class TurnTimer {
  readonly seconds: number;
  /** Oldest first. */
  readonly #open = new Set<Turn>();

  constructor(seconds: number) {
    this.seconds = seconds;
  }

  start(onTimeout: () => void): StopClock {
    const turn = { timeout: setTimeout(onTimeout, this.seconds * 1000) };
    this.#open.add(turn);
    return (answered) => {
      clearTimeout(turn.timeout);
      let isLater = false;
      for (const other of answered ? this.#open : []) {
        if (isLater) other.timeout.refresh();
        isLater ||= other === turn;
      }
      this.#open.delete(turn);
    };
  }
}
