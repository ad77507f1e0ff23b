import { caseIfAny } from '../agent/case.ts';
import type { CassetteCache } from '../cassette/cache.ts';
import type { Recording } from '../cassette/recording.ts';
import { guardExit } from '../engine/guard-exit.ts';
import type { Job, JobOutcome } from '../engine/run-job.ts';
import { currentSlot, failCurrentConversation } from '../engine/slot.ts';
import { AdaptiveLimiter } from '../net/limiter.ts';
import type { JournalLine } from '../store/stored-run.ts';
import { patchDate } from '../tools/patch-date.ts';
import type { RunControls } from './options.ts';
import type { RunPlan } from './plan.ts';
import { Scheduler } from './scheduler/scheduler.ts';
import type { RunStopper } from './stopper.ts';

/** Conversations to run, and where their outcomes go. */
export interface JobBatch {
  /** A scenario's replicates are neighbours. */
  jobs: readonly Job[];
  cache: Pick<CassetteCache, 'use'>;
  stopper: RunStopper;
  controls: Pick<RunControls, 'onEvent' | 'onUsage' | 'onRestart'>;
  store(outcome: JobOutcome): void;
}

/** A run, from its start or its resumption until it stops. */
export interface RunContext extends JobBatch {
  id: string;
  /** By scenario: the replies that were paid for before the run was resumed. */
  recovered: ReadonlyMap<string, readonly Recording[]>;
  /** Adds to those, before the scenario's cassette is used. */
  recover(line: JournalLine): void;
}

/** Runs the conversations until all are stored or the stopper ends the run. */
export type Executor = (plan: RunPlan, context: RunContext) => Promise<void>;

/** A worker runs several batches at once. They share a limiter, and so a scheduler. */
const schedulers = new WeakMap<AdaptiveLimiter, Scheduler>();

export function runLocally(plan: RunPlan, batch: JobBatch, limiter = new AdaptiveLimiter()): Promise<void> {
  guardExit(refusesExit);
  if (plan.project.settings.patch_date) patchDate(() => caseIfAny()?.now.getTime());
  const scheduler = schedulers.get(limiter) ?? new Scheduler(plan, limiter);
  schedulers.set(limiter, scheduler);
  return scheduler.run(batch);
}

function refusesExit(error: Error): boolean {
  failCurrentConversation(error);
  return currentSlot() !== undefined;
}
