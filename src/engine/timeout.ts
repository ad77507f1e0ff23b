import { AgentError } from '../tools/infrastructure.ts';

/** How long an overdue turn went unanswered although it was in no queue, and with how many turns it shared the agent. */
export interface UnqueuedWait {
  ms: number;
  openTurns: number;
}

/** The agent or a hook took too long. Among other conversations that proves nothing, so the scheduler looks for it. */
export class TimeLimitError extends AgentError {
  readonly startedAt: number;
  readonly unqueued: UnqueuedWait | undefined;

  constructor(message: string, startedAt: number, unqueued?: UnqueuedWait) {
    super(message);
    this.startedAt = startedAt;
    this.unqueued = unqueued;
  }
}
