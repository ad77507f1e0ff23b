/** The agent or a hook took too long. Among other conversations that proves nothing, so the scheduler looks for it. */
export class TimeoutError extends Error {
  readonly startedAt: number;

  constructor(message: string, startedAt: number) {
    super(message);
    this.startedAt = startedAt;
  }
}
