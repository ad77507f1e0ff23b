import type { Cassette } from '../../cassette/cassette.ts';
import type { UsageTracker } from '../../cassette/usage-tracker.ts';
import type { DroppedAttempts } from '../../engine/dropped-attempts.ts';
import type { Job, JobOutcome } from '../../engine/run-job.ts';
import type { Slot } from '../../engine/slot.ts';
import type { TimeLimitError } from '../../engine/turn-timer.ts';
import type { JobBatch } from '../executor.ts';

/** A conversation that has yet to be stored, through all its attempts. */
export interface Task {
  job: Job;
  work: JobBatch;
  /** Called once it is stored, or will never start. */
  done(): void;
  /** From its first attempt. */
  opened?: { cassette: Cassette; usageTracker: UsageTracker; dropped: DroppedAttempts; release(): void };
  /** Its first attempt that timed out among other conversations. */
  timedOut?: { error: TimeLimitError; outcome?: JobOutcome };
  /** A timeout while it ran alone. It is not stored yet, because the agent may have been busy with abandoned turns. */
  unconfirmed?: JobOutcome;
  /** Its next attempt, which runs alone, is stored whatever the outcome. */
  isLastAttempt?: boolean;
  /** How often it was alone, and was lost when other code was stopped. */
  losses?: number;
  /** It is not run again, but stored as unscored for this reason. */
  givenUp?: string;
}

/** One attempt that is under way. */
export interface RunningJob {
  task: Task;
  slot: Slot;
  signal: AbortSignal;
  startedAt: number;
  /** The size of its record. */
  characters: number;
  isRetry: boolean;
  /** Another conversation was under way at some time during it. */
  isCrowded: boolean;
  /** We cut it off, so its ending says nothing about the agent. */
  isVoid: boolean;
  hasBlocked: boolean;
}
