import type { Cassette } from '../../cassette/cassette.ts';
import type { UsageTracker } from '../../cassette/usage-tracker.ts';
import type { DroppedTries } from '../../engine/dropped-tries.ts';
import type { Job, JobOutcome } from '../../engine/run-job.ts';
import type { Slot } from '../../engine/slot.ts';
import type { TimeLimitError } from '../../engine/turn-timer.ts';
import type { JobBatch } from '../executor.ts';

/** A conversation that has yet to be stored, through all its tries. */
export interface Task {
  job: Job;
  work: JobBatch;
  /** Called once it is stored, or will never start. */
  done(): void;
  /** From its first try. */
  opened?: { cassette: Cassette; usageTracker: UsageTracker; dropped: DroppedTries; release(): void };
  /** Its first try that timed out among other conversations. */
  timedOut?: { error: TimeLimitError; outcome?: JobOutcome };
  /** A timeout alone that does not stand yet, because the agent may have been busy with abandoned turns. */
  unconfirmed?: JobOutcome;
  /** Whatever its next try alone gives, stands. */
  isLastTry?: boolean;
  /** How often it was alone, and was lost when other code was stopped. */
  losses?: number;
  /** It is not run again, but stored as unscored for this reason. */
  givenUp?: string;
}

/** One try that is under way. */
export interface Try {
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
