import { AgentError } from '../world/infrastructure.ts';

/** The agent or a hook took too long. Among other conversations that proves nothing, so the scheduler looks for it. */
export class TimeLimitError extends AgentError {
  readonly startedAt: number;

  constructor(message: string, startedAt: number) {
    super(message);
    this.startedAt = startedAt;
  }
}
