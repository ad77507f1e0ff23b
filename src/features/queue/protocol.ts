import type { CassetteMode, Recording } from '../../cassette/recording.ts';
import type { Job } from '../../engine/run-job.ts';
import type { RunPlan } from '../../run/plan.ts';
import type { RunSetup } from '../../run/setup.ts';
import type { OutcomeWithReads } from '../../run/sources/sources.ts';
import { digest } from '../../util/digest.ts';
import type { Fault } from '../../util/fault.ts';

/** Raised when a worker and a coordinator of different releases would misread each other. */
export const PROTOCOL = 1;

/** A coordinator's call for workers. */
export interface RunAnnouncement {
  protocol: number;
  /** New at every resumption. It names the BullMQ queue. */
  session: string;
  run: string;
  setup: RunSetup;
  /** From `settingsDigest`. */
  settings: string;
  /** Absent for the main one, whose name may be its folder's. */
  system?: string;
  user?: string;
  mode: CassetteMode;
  replicates: number;
  /** The most conversations at once, over all workers. */
  concurrency?: number;
}

/** One BullMQ job: a scenario's conversations, which share a cassette. */
export interface QueueJob {
  scenario: string;
  jobs: Omit<Job, 'scenario'>[];
  /** What the coordinator's cassette holds. */
  stored: readonly Recording[];
  recovered: readonly Recording[];
}

export interface SentOutcome extends Omit<OutcomeWithReads, 'fault'> {
  fault?: Pick<Fault, 'ending' | 'message' | 'halts'>;
}

export type JobProgress =
  | { type: 'recording'; scenario: string; recording: Recording }
  | { type: 'outcome'; scenario: string; outcome: SentOutcome };

/** What a worker tells the coordinator. */
export type WorkerMessage =
  JobProgress | { type: 'joined'; worker: string } | { type: 'refused'; worker: string; reason: string };

/** What no digest of a run covers, but would make a worker store or do what the coordinator would not. */
export function settingsDigest({ project: { settings }, timer }: RunPlan): string {
  const { folder: _folder, ...masks } = settings.cassettes ?? {};
  return digest([masks, settings.allow_live_writes ?? false, settings.patch_date ?? false, timer.seconds]);
}
