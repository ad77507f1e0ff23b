import { codeTimeoutSeconds } from '../../agent/config.ts';
import type { Recording } from '../../cassette/recording.ts';
import type { Job } from '../../engine/run-job.ts';
import type { BudgetLimits, CallCosts } from '../../run/budget/guard.ts';
import type { Pricing } from '../../run/budget/prices.ts';
import type { ResolvedRun } from '../../run/resolve.ts';
import type { OutcomeWithReads } from '../../run/sources/sources.ts';
import type { RunSetup, RunSpec } from '../../run/spec.ts';
import { digest } from '../../util/digest.ts';
import type { Fault } from '../../util/fault.ts';

/** Raised when a worker and a coordinator of different releases would misread each other. */
export const PROTOCOL = 2;

/** Tells workers of a run that they can join. */
export interface RunAnnouncement {
  protocol: number;
  /** New at every resumption. It names the BullMQ queue. */
  session: string;
  run: string;
  setup: RunSetup;
  /** From `settingsDigest`. */
  settings: string;
  spec: RunSpec;
  /** Workers charge each call to one total on the server. */
  budget?: { limits: BudgetLimits; prices: Pricing['prices'] };
  /** The most conversations at once, over all workers. */
  concurrency?: number;
}

/** One BullMQ job: conversations of one scenario, which share a cassette. */
export interface QueueJob {
  scenario: string;
  jobs: Omit<Job, 'scenario'>[];
  /** What the coordinator's cassette holds. */
  stored: readonly Recording[];
  /** What the run has recorded for the scenario, also before it was resumed. */
  recovered: readonly Recording[];
  callCosts?: CallCosts;
}

export interface SentOutcome extends Omit<OutcomeWithReads, 'fault'> {
  fault?: Pick<Fault, 'ending' | 'message' | 'halts'>;
}

export type JobProgress =
  | { type: 'recording'; scenario: string; recording: Recording }
  | { type: 'outcome'; scenario: string; outcome: SentOutcome; callCosts?: CallCosts };

/** What a worker tells the coordinator. */
export type WorkerMessage =
  JobProgress | { type: 'joined'; worker: string } | { type: 'refused'; worker: string; reason: string };

/** What no digest of a run covers, but would make a worker store or do what the coordinator would not. */
export function settingsDigest({ project: { settings }, system }: ResolvedRun): string {
  const { folder: _folder, ...masks } = settings.cassettes ?? {};
  return digest([masks, settings.allow_live_writes ?? false, settings.patch_date ?? false, codeTimeoutSeconds(system)]);
}
